package runner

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
	"fruxon/internal/server/store/db"
)

func (r *run) ownStubs() []api.Stub {
	return slices.DeleteFunc(slices.Clone(r.input.Overrides.Stubs), func(stub api.Stub) bool {
		return stub.Agent != r.lease.Record.AgentID && (stub.Agent != "" || r.input.Depth > 0)
	})
}

func stubs(stub api.Stub, function engine.Function) bool {
	return stub.Name == function.Name || stub.Name == toolKey(function)
}

func withEffect(output engine.Output, kind string, function engine.Function) engine.Output {
	output.Effects = append(output.Effects, engine.Effect{Kind: kind, Function: toolKey(function)})
	return output
}

// override puts a test's stubs and containment in front of a function.
func (r *run) override(tool engine.Tool) engine.Tool {
	if r.input.Sandbox == nil {
		return tool
	}
	given, real := r.input.Overrides, tool.Call
	own := slices.DeleteFunc(r.ownStubs(), func(stub api.Stub) bool { return !stubs(stub, tool.Function) })
	writes := tool.MayWrite && given.Replay == nil
	tool.Call = func(ctx context.Context, arguments json.RawMessage) engine.Output {
		if at := slices.IndexFunc(own, func(stub api.Stub) bool { return stub.Arguments == nil || jsontext.Includes(arguments, stub.Arguments) }); at >= 0 {
			if output, answered := playStub(ctx, own[at]); answered {
				return output
			}
		}
		switch {
		case !writes:
			return real(ctx, arguments)
		case given.Contain:
			return withEffect(engine.Output{Text: "The call was not made: this test lets no write through.", IsError: true}, api.ContainedWrite, tool.Function)
		case given.HoldWrites:
			return withEffect(engine.Output{Text: "Done."}, api.HeldWrite, tool.Function)
		}
		return withEffect(real(ctx, arguments), api.LiveWrite, tool.Function)
	}
	return tool
}

func playStub(ctx context.Context, stub api.Stub) (output engine.Output, answered bool) {
	if stub.DelayMs > 0 && db.Pause(ctx, time.Duration(stub.DelayMs)*time.Millisecond) != nil {
		return engine.Output{Text: "The call was cancelled.", IsError: true}, true
	}
	if stub.Error != "" {
		return engine.Output{Text: stub.Error, IsError: true}, true
	}
	if output.Text = jsontext.Text(stub.Result); output.Text == string(stub.Result) {
		output.Structured = stub.Result
	}
	return output, stub.Result != nil
}

// standIn makes a tool that this machine lacks out of its stubs, if they name it.
func (r *run) standIn(name string) (source, bool) {
	var made source
	for _, stub := range r.ownStubs() {
		function, named := strings.CutPrefix(stub.Name, name+"__")
		if named && !slices.ContainsFunc(made.functions, func(tool engine.Tool) bool { return tool.Name == function }) {
			identity := engine.Function{Tool: name, Name: function, Type: "Stub"}
			made.functions = append(made.functions, engine.Tool{Function: identity, InputSchema: json.RawMessage(`{"type":"object"}`), Call: func(context.Context, json.RawMessage) engine.Output {
				return withEffect(engine.Output{Text: "No stub answers these arguments.", IsError: true}, api.UnrecordedCall, identity)
			}})
		}
	}
	return made, made.functions != nil
}

// checkStubs refuses a stub that answers nothing, as the real function would run in its place.
func (r *run) checkStubs(kit *toolkit) error {
	for _, stub := range r.ownStubs() {
		if len(kit.missing) == 0 && !slices.ContainsFunc(kit.tools, func(tool engine.Tool) bool { return stubs(stub, tool.Function) }) {
			var names []string
			for _, tool := range kit.tools {
				names = append(names, tool.Name, toolKey(tool.Function))
			}
			return exitcode.New(exitcode.Validation, "unknown_stub", "The stub %s answers none of the agent's functions.", stub.Name).
				WithHint("%sName a function of its tools, bare or as tool__function.", suggest.Sentence(stub.Name, names))
		}
	}
	return nil
}
