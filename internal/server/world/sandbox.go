package world

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/toolset"
)

const confirmWrite = "It may write, and the sandbox does not simulate that: if approved, the call reaches production, " +
	"or whatever else the tool is set up for."

// contain makes the world a sandbox.
func (w *world) contain(held saved.Containment, overrides api.Overrides) {
	w.traits.Sandboxed, w.traits.Repeatable = true, w.traits.Free && !held.KeepMemory
	w.announces = false
	w.stage.BlockSends, w.stage.HoldConsults, w.stage.DropMemories = true, true, !held.KeepMemory
	if held.KeepMemory {
		w.stage.Realm = api.SandboxRealm
	}
	inner, realTools := w.stage, w.traits.ReachesTools
	recalled := &recall{recording: overrides.Recall}
	w.stage.Declared = func(ctx context.Context, run *runner.Run) (map[string]toolset.Found, error) {
		found, err := inner.Declared(ctx, run)
		recalled.open(run, found)
		addStandIns(found, stubsOf(run))
		return found, err
	}
	w.stage.Wrap = func(run *runner.Run, function toolset.Function) toolset.Function {
		function = inner.Wrap(run, function)
		function.Start = nil // A stub or a recording may answer in its tool's place.
		writes := function.MayWrite && !function.BuiltIn()
		if writes && held.ConfirmWrites {
			function.Approval = confirmWrite
		} else if function.Writes() && overrides.HoldWrites && !overrides.KeepGates {
			function.Approval = "" // It will not be made.
		}
		if writes && realTools {
			function.Call = containWrite(function.Tool, overrides)
		}
		return withStubs(recalled.wrap(function), stubsOf(run))
	}
	w.stage.Check = checkStubs
}

// containWrite holds a write back as the test asks, and notes what became of it.
func containWrite(tool engine.Tool, overrides api.Overrides) func(context.Context, json.RawMessage) engine.Output {
	return func(ctx context.Context, arguments json.RawMessage) engine.Output {
		switch {
		case overrides.Contain:
			refusal := engine.Output{Text: "The call was not made: this test lets no write through.", IsError: true}
			return withEffect(refusal, api.ContainedWrite, tool.Function)
		case overrides.HoldWrites:
			return withEffect(engine.Output{Text: "Done."}, api.HeldWrite, tool.Function)
		}
		return withEffect(tool.Call(ctx, arguments), api.LiveWrite, tool.Function)
	}
}

func withEffect(output engine.Output, kind string, function engine.Function) engine.Output {
	output.Effects = append(output.Effects, engine.Effect{Kind: kind, Function: function.Key()})
	return output
}
