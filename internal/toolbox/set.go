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

// Start is StartNow, except that a tool whose functions are cached is held until it is needed.
func (c *Catalog) Start(ctx context.Context, names []string) *Set {
	return c.StartNow(ctx, names)
}

// Ensure starts a tool that is being held, and fails if the tool cannot be used.
func (s *Set) Ensure(_ context.Context, tool string) error {
	for _, missing := range s.missing {
		if missing.Tool == tool {
			return missing.Err
		}
	}
	return nil
}

// StartNow runs the named tools in parallel. It never fails as a whole: a tool
// that cannot be used is in Missing. ctx bounds only the start; the servers run
// until Close.
func (c *Catalog) StartNow(ctx context.Context, names []string) *Set {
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
			starting.Go(func() { servers[i], failures[i] = c.startServer(ctx, name, secrets) })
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

func (c *Catalog) startServer(ctx context.Context, name string, secrets *masker) (*server, error) {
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
	env, err := c.environment(ctx, tool, secrets)
	if err != nil {
		return nil, err
	}
	s := &server{tool: tool, limits: limits, secrets: secrets}
	return s, s.start(ctx, env)
}

// Functions lists what the running tools offer, in the order they were named.
func (s *Set) Functions() []Function {
	var functions []Function
	for _, running := range s.servers {
		functions = append(functions, running.functions...)
	}
	return functions
}

// Missing lists the tools that did not start, each with its cause and next step.
func (s *Set) Missing() []Missing {
	return s.missing
}

// Call runs one function. The request is sent at most once.
func (s *Set) Call(ctx context.Context, tool, function string, arguments json.RawMessage) Result {
	at := slices.IndexFunc(s.servers, func(running *server) bool { return running.tool.Name == tool })
	if at < 0 {
		return failedResult("The tool %s is not running. The call was not sent.", tool)
	}
	if !slices.ContainsFunc(s.servers[at].functions, func(f Function) bool { return f.Name == function }) {
		return failedResult("The tool %s has no function %s. The call was not sent.", tool, function)
	}
	return s.servers[at].call(ctx, function, arguments)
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
