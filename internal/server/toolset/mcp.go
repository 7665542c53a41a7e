package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"fruxon/internal/engine"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/media"
	"fruxon/internal/tool/mcp"
)

// mcpServer is a tool of the machine's catalog.
type mcpServer struct {
	functions []Function
	stop      func() // A run's servers start and stop together.
}

func (s mcpServer) Functions() []Function { return s.functions }
func (mcpServer) Instruct(*engine.Prompt) {}
func (s mcpServer) Close()                { s.stop() }

// NewHolder returns the holder of a process's tool servers.
func NewHolder() *mcp.Holder { return &mcp.Holder{Idle: 10 * time.Minute, MostIdle: 256} }

// HeldFor returns kinds whose servers outlast a run, and serve the next that has this key.
func (k Kinds) HeldFor(key string) Kinds {
	k.holdFor = key
	return k
}

// Reusing returns kinds whose runs share the server of a tool that is defined with reuse.
func (k Kinds) Reusing() Kinds {
	k.reuses = true
	return k
}

// sharedBy keeps reused servers within a run's workspace and project.
func (k Kinds) sharedBy(run *runner.Run) Kinds {
	if k.reuses {
		k.shareIn = run.Who.Workspace + "\x00" + cmp.Or(run.Input.Project, run.Input.Folder)
	}
	return k
}

func (k Kinds) takeServers(ctx context.Context, names []string) (sets map[string]*mcp.Set, release func()) {
	if k.holdFor != "" && len(names) > 0 {
		return k.Servers.Take(ctx, k.holdFor, k.Catalog, names)
	}
	var started *mcp.Set
	if k.shareIn != "" {
		started = k.Servers.Share(ctx, k.shareIn, k.Catalog, names)
	} else {
		started = mcp.Start(ctx, k.Catalog, names)
	}
	sets = map[string]*mcp.Set{}
	for _, name := range names {
		sets[name] = started
	}
	return sets, started.Close
}

func (k Kinds) startServers(ctx context.Context, names []string) map[string]Found {
	sets, release := k.takeServers(ctx, names)
	stop := sync.OnceFunc(release)
	found := map[string]Found{}
	for _, name := range names {
		server := mcpServer{stop: stop}
		for _, function := range sets[name].Functions() {
			if function.Tool == name {
				server.functions = append(server.functions, mcpFunction(sets[name], function))
			}
		}
		found[name] = Found{Tool: server, SlowStart: sets[name].WouldGainFromReuse(name)}
		for _, missing := range sets[name].Missing() {
			if missing.Tool == name {
				found[name] = Found{Tool: server, Missing: missing.Err}
			}
		}
	}
	return found
}

func mcpFunction(servers *mcp.Set, function mcp.Function) Function {
	tool := engine.Tool{
		Function:    engine.Function{Tool: function.Tool, Name: function.Name, DisplayName: function.Title, Type: "Mcp"},
		Description: function.Description, InputSchema: function.InputSchema, MayWrite: !function.ReadOnly,
		Call: func(ctx context.Context, arguments json.RawMessage) engine.Output {
			result := servers.Call(ctx, function.Tool, function.Name, arguments)
			return media.FitResult(engine.Output{
				Text: result.ForModel(), Structured: result.Structured, Images: result.Images, IsError: result.IsError, Unknown: result.Unknown,
			})
		},
	}
	return Function{
		Tool: tool, Recorded: true, Instructions: servers.Instructions(function.Tool),
		Ready: func(ctx context.Context) error { return servers.Ensure(ctx, function.Tool) },
	}
}
