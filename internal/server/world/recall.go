package world

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/toolset"
)

// recall answers the calls that a recording has, in a world whose tools are otherwise real.
type recall struct {
	recording *api.Replay
	calls     *recordedCalls // Nil if there is nothing to recall.
}

// open lets the recording stand in for each tool that this machine lacks.
func (r *recall) open(run *runner.Run, found map[string]toolset.Found) {
	if r.recording == nil {
		return
	}
	r.calls = newRecordedCalls(run, r.recording.Turns)
	for name, recorded := range recordedTools(run.Body.Definition.ToolNames(), r.recording.Tools) {
		if found[name].Missing == nil || recorded.Missing != nil {
			continue
		}
		made := standIn{Tool: found[name].Tool}
		for _, function := range recorded.Tool.Functions() {
			function.Call = unanswered(function.Function).Call
			made.functions = append(made.functions, function)
		}
		found[name] = toolset.Found{Tool: made}
	}
}

// wrap leaves out the built-in functions, as documents and skills are part of the body that is being tried.
func (r *recall) wrap(function toolset.Function) toolset.Function {
	if r.calls == nil || function.BuiltIn() || function.Call == nil {
		return function
	}
	real := function.Tool
	function.Call = func(ctx context.Context, arguments json.RawMessage) engine.Output {
		if output, found := r.calls.take(real.Function, arguments, real.MayWrite); found {
			output.Stubbed = true
			return output
		}
		return real.Call(ctx, arguments)
	}
	return function
}
