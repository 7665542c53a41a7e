package toolbox

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"fruxon/internal/exitcode"
)

// Set is the tools of one run. It is safe for parallel use.
type Set struct {
	servers []*server
	missing []Missing
}

// Missing is a declared tool that the run must do without.
type Missing struct {
	Tool string
	Err  *exitcode.Error
}

// Start is StartNow, except that a pinned tool whose functions are cached is
// held until it is needed.
func (c *Catalog) Start(ctx context.Context, names []string) *Set {
	return c.start(ctx, names, true)
}

// StartNow runs the named tools in parallel. It never fails as a whole: a tool
// that cannot be used is in Missing. ctx bounds only the start; the servers run
// until Close.
func (c *Catalog) StartNow(ctx context.Context, names []string) *Set {
	return c.start(ctx, names, false)
}

func (c *Catalog) start(ctx context.Context, names []string, mayHold bool) *Set {
	set := &Set{}
	if len(names) == 0 {
		return set
	}
	secrets := newMasker() // Shared, as one tool can read a file that holds another's key.
	servers := make([]*server, len(names))
	failures := make([]error, len(names))
	var starting sync.WaitGroup
	for i, name := range names {
		if slices.Index(names, name) == i {
			starting.Go(func() { servers[i], failures[i] = c.startServer(ctx, name, secrets, mayHold) })
		}
	}
	starting.Wait()
	for i, name := range names {
		if failures[i] != nil {
			set.missing = append(set.missing, Missing{Tool: name, Err: exitcode.From(failures[i])})
		} else if servers[i] != nil {
			set.servers = append(set.servers, servers[i])
		}
	}
	return set
}

func (c *Catalog) startServer(ctx context.Context, name string, secrets *masker, mayHold bool) (*server, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tool, err := c.Get(name)
	if err != nil {
		return nil, err
	}
	limits, err := readTimeouts()
	if err != nil {
		return nil, err
	}
	given, err := c.grant(ctx, tool, secrets)
	if err != nil {
		return nil, err
	}
	s := &server{tool: tool, grant: given, limits: limits, secrets: secrets, cache: newFunctionCache(c.file.home, tool, given)}
	s.alive, s.retire = context.WithCancel(context.Background())
	if mayHold {
		s.offered = s.cache.read()
	}
	if len(s.offered) == 0 {
		_, s.offered, err = s.ready(ctx, nil)
	}
	return s, err
}

// Ensure starts a tool that is being held, and fails if the tool cannot be used.
func (s *Set) Ensure(ctx context.Context, tool string) error {
	if held := s.server(tool); held != nil {
		_, _, err := held.ready(ctx, nil)
		return err
	}
	for _, missing := range s.missing {
		if missing.Tool == tool {
			return missing.Err
		}
	}
	return exitcode.New(exitcode.NotFound, ReasonNoDefinition, "The tool %s is not one of this run's.", tool).WithHint("Declare it in the agent's mcpServers.")
}

func (s *Set) server(tool string) *server {
	if at := slices.IndexFunc(s.servers, func(running *server) bool { return running.tool.Name == tool }); at >= 0 {
		return s.servers[at]
	}
	return nil
}

// Functions lists what the tools offered at the start, in the order they were named.
func (s *Set) Functions() []Function {
	var functions []Function
	for _, running := range s.servers {
		functions = append(functions, running.offered...)
	}
	return functions
}

// Missing lists the tools that did not start, each with its cause and next step.
func (s *Set) Missing() []Missing {
	return s.missing
}

// Call runs one function, at most once. It starts a tool that is being held.
func (s *Set) Call(ctx context.Context, tool, function string, arguments json.RawMessage) Result {
	running := s.server(tool)
	if running == nil {
		return failedResult("The tool %s is not running. %s", tool, notSent)
	}
	at := slices.IndexFunc(running.offered, func(f Function) bool { return f.Name == function })
	if at < 0 {
		return failedResult("The tool %s has no function %s. %s", tool, function, notSent)
	}
	return running.call(ctx, running.offered[at], arguments)
}

// Close stops every server, and all that they started, before it returns.
// Calling it again is harmless.
func (s *Set) Close() {
	var stopping sync.WaitGroup
	for _, running := range s.servers {
		stopping.Go(running.stop)
	}
	stopping.Wait()
}
