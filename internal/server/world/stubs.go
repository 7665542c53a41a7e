package world

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/toolset"
)

// stubsOf leaves out those that are for another agent of the same test.
func stubsOf(run *runner.Run) []api.Stub {
	return slices.DeleteFunc(slices.Clone(run.Input.Overrides.Stubs), func(stub api.Stub) bool {
		return stub.Agent != run.Record().AgentID && (stub.Agent != "" || run.Input.Depth > 0)
	})
}

func isFor(stub api.Stub, function engine.Function) bool {
	return stub.Name == function.Name || stub.Name == function.Key()
}

// withStubs lets the first stub that fits a call answer it.
func withStubs(function toolset.Function, stubs []api.Stub) toolset.Function {
	real := function.Tool
	answer := func(ctx context.Context, arguments json.RawMessage) (engine.Output, bool) {
		for _, stub := range stubs {
			if isFor(stub, real.Function) && (stub.Arguments == nil || jsontext.Includes(arguments, stub.Arguments)) {
				output, answered := play(ctx, stub)
				output.Stubbed = true
				return output, answered
			}
		}
		return engine.Output{}, false
	}
	if real.Await != nil {
		function.Await = func(ctx context.Context, call engine.Awaited) (engine.Output, json.RawMessage, error) {
			if output, answered := answer(ctx, call.Arguments); answered {
				return output, nil, nil
			}
			return real.Await(ctx, call)
		}
		return function
	}
	function.Call = func(ctx context.Context, arguments json.RawMessage) engine.Output {
		if output, answered := answer(ctx, arguments); answered {
			return output
		}
		return real.Call(ctx, arguments)
	}
	return function
}

func play(ctx context.Context, stub api.Stub) (output engine.Output, answered bool) {
	if stub.DelayMs > 0 && db.Pause(ctx, time.Duration(stub.DelayMs)*time.Millisecond) != nil {
		return engine.Output{Text: "The call was cancelled.", IsError: true}, true
	}
	if stub.Error != "" {
		return engine.Output{Text: stub.Error, IsError: true}, true
	}
	output.Text = jsontext.Text(stub.Result)
	if output.Text == string(stub.Result) {
		output.Structured = stub.Result
	}
	return output, stub.Result != nil
}

// standIn is a tool that this machine lacks, made out of the stubs that name it.
type standIn struct {
	toolset.Tool // The missing one, which may have something to close.
	functions    []toolset.Function
}

func (s standIn) Functions() []toolset.Function { return s.functions }

func addStandIns(found map[string]toolset.Found, stubs []api.Stub) {
	for tool, one := range found {
		if one.Missing == nil {
			continue
		}
		made := standIn{Tool: one.Tool}
		for _, stub := range stubs {
			name, named := strings.CutPrefix(stub.Name, tool+"__")
			if named && !slices.ContainsFunc(made.functions, func(known toolset.Function) bool { return known.Name == name }) {
				made.functions = append(made.functions, unanswered(engine.Function{Tool: tool, Name: name, Type: "Stub"}))
			}
		}
		if made.functions != nil {
			found[tool] = toolset.Found{Tool: made}
		}
	}
}

// unanswered is what lies behind the stubs of a stand-in's function.
func unanswered(function engine.Function) toolset.Function {
	call := func(context.Context, json.RawMessage) engine.Output {
		return withEffect(engine.Output{Text: "No stub answers these arguments.", IsError: true}, api.UnrecordedCall, function)
	}
	return toolset.Function{Tool: engine.Tool{Function: function, InputSchema: json.RawMessage(`{"type":"object"}`), Call: call}, Recorded: true}
}

// checkStubs refuses a stub that answers nothing, as the real function would run in its place.
func checkStubs(run *runner.Run, tools *runner.Toolset) error {
	if len(tools.Missing) > 0 {
		return nil // It may be for what is missing.
	}
	var names []string
	for _, function := range tools.Functions {
		names = append(names, function.Name, function.Key())
	}
	for _, stub := range stubsOf(run) {
		if !slices.Contains(names, stub.Name) {
			return exitcode.New(exitcode.Validation, "unknown_stub", "The stub %s answers none of the agent's functions.", stub.Name).
				WithHint("%sName a function of its tools, bare or as tool__function.", suggest.Sentence(stub.Name, names))
		}
	}
	return nil
}
