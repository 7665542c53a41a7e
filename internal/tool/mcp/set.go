// Package mcp is the MCP client: it starts or reaches the catalog's servers, and calls their functions.
package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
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
func Start(ctx context.Context, tools *catalog.Catalog, names []string) *Set {
	return start(ctx, tools, names, true, nil)
}

// StartNow runs the named tools in parallel. It never fails as a whole: a tool
// that cannot be used is in Missing. ctx bounds only the start; the servers run
// until Close.
func StartNow(ctx context.Context, tools *catalog.Catalog, names []string) *Set {
	return start(ctx, tools, names, false, nil)
}

// start takes each reused tool from shared, unless that is nil.
func start(ctx context.Context, tools *catalog.Catalog, names []string, mayHold bool, shared *sharing) *Set {
	set := &Set{}
	if len(names) == 0 {
		return set
	}
	grants := make([]catalog.Grant, len(names))
	definitions := make([]catalog.Definition, len(names))
	failures := make([]error, len(names))
	forEachOnce(names, func(i int) { definitions[i], grants[i], failures[i] = lookUp(ctx, tools, names[i]) })

	// One masker serves all, as one tool can read a file that holds another's key.
	secrets := catalog.OwnSecrets()
	for _, given := range grants {
		secrets = append(secrets, given.Secrets...)
	}
	masker := redact.New(secrets...)

	servers := make([]*server, len(names))
	forEachOnce(names, func(i int) {
		if failures[i] == nil {
			servers[i], failures[i] = newServer(tools.Home(), definitions[i], grants[i], masker)
		}
		if failures[i] == nil && definitions[i].CanLogIn() {
			failures[i] = servers[i].openLogin(ctx, tools)
		}
		if shared != nil {
			shared.settle(names[i], servers[i], failures[i])
		}
	})
	forEachOnce(names, func(i int) {
		if failures[i] == nil {
			failures[i] = servers[i].learnFunctions(ctx, mayHold)
		}
		if servers[i] == nil || !servers[i].isShared() {
			return
		}
		servers[i].maskOffered()
		if failures[i] != nil {
			servers[i].giveBack()
		}
	})
	for i, name := range names {
		if failures[i] != nil {
			set.missing = append(set.missing, Missing{Tool: name, Err: exitcode.From(failures[i])})
		} else if servers[i] != nil {
			set.servers = append(set.servers, servers[i])
		}
	}
	return set
}

// forEachOnce does work in parallel for the first place of each name, and waits for it.
func forEachOnce(names []string, work func(i int)) {
	var working sync.WaitGroup
	defer working.Wait()
	for i, name := range names {
		if i > 0 && slices.Index(names, name) == i {
			working.Go(func() { work(i) })
		}
	}
	work(0) // Most runs have one tool, which then needs no other goroutine.
}

func lookUp(ctx context.Context, tools *catalog.Catalog, name string) (tool catalog.Definition, given catalog.Grant, err error) {
	if err := ctx.Err(); err != nil {
		return tool, given, err
	}
	tool, err = tools.Get(name)
	if err == nil {
		given, err = tools.Grant(ctx, tool)
	}
	return tool, given, err
}

// Ensure starts a tool that is being held, and fails if the tool cannot be used.
func (s *Set) Ensure(ctx context.Context, tool string) error {
	if held := s.server(tool); held != nil && held.isScripts() {
		return nil
	} else if held != nil {
		_, _, err := held.ready(ctx, nil)
		return err
	}
	for _, missing := range s.missing {
		if missing.Tool == tool {
			return missing.Err
		}
	}
	return exitcode.New(exitcode.NotFound, catalog.ReasonNoDefinition, "The tool %s is not one of this run's.", tool).
		WithHint("Declare it in the agent's mcpServers.")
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

// Close stops every server, and all that they started, before it returns. One that is shared is only given back.
// Calling it again is harmless.
func (s *Set) Close() {
	var stopping sync.WaitGroup
	for _, running := range s.servers {
		stopping.Go(running.stop)
	}
	stopping.Wait()
}
