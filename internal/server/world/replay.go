package world

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/toolset"
	"fruxon/internal/tool/skills"
)

const recordAgain = "Record it again, with --record."

// freeze makes the world's tools, and unless it is to stay live its model, those of a recording.
func (w *world) freeze(replay api.Replay) {
	w.traits.ReachesTools, w.traits.Free, w.traits.TakesLabels = false, !replay.LiveModel, true
	if !replay.LiveModel {
		w.shortenings = recordedShortenings(replay.Turns)
		w.models = func(_ context.Context, run *runner.Run, _ func(api.StatusEvent)) ([]engine.Model, error) {
			return []engine.Model{replayModel(run, replay.Turns)}, nil
		}
	}
	var calls *recordedCalls
	w.stage.Declared = func(_ context.Context, run *runner.Run) (map[string]toolset.Found, error) {
		calls = newRecordedCalls(run, replay.Turns)
		return recordedTools(run.Body.Definition.ToolNames(), replay.Tools), nil
	}
	w.stage.FindSkill = func(ref api.SkillRef) (skills.Skill, *exitcode.Error) { return recordedSkill(replay, ref.Name) }
	w.stage.FindAssets = func(context.Context, *runner.Run) (toolset.Attached, error) { return toolset.Attached{}, nil }
	w.stage.Wrap = func(_ *runner.Run, function toolset.Function) toolset.Function {
		recorded := function.Tool
		// The turns after a call that failed answer that failure, so it must fail again.
		function.KeepsSpelling = func(written json.RawMessage) bool { return calls.failed(recorded.Function, written) }
		if function.Recorded {
			function.Call = func(_ context.Context, arguments json.RawMessage) engine.Output {
				return calls.answer(recorded.Function, arguments, recorded.MayWrite)
			}
		}
		return function
	}
}

// recordedTools stands in for every tool, so that no server is defined or started.
func recordedTools(names []string, described []api.RecordedTool) map[string]toolset.Found {
	functions := map[string]toolset.Functions{}
	instructions := map[string]string{}
	for _, recorded := range described {
		instructions[recorded.Tool] = cmp.Or(instructions[recorded.Tool], recorded.Instructions)
	}
	for _, recorded := range described {
		tool := engine.Tool{
			Function:    engine.Function{Tool: recorded.Tool, Name: recorded.Name, Type: "Recorded"},
			Description: recorded.Description, InputSchema: recorded.InputSchema, MayWrite: recorded.MayWrite,
		}
		function := toolset.Function{Tool: tool, Recorded: true, Instructions: instructions[recorded.Tool]}
		functions[recorded.Tool] = append(functions[recorded.Tool], function)
	}
	found := map[string]toolset.Found{}
	for _, name := range names {
		found[name] = toolset.Found{Tool: functions[name]}
		if functions[name] == nil {
			found[name] = toolset.Absent(notRecorded("the tool " + name))
		}
	}
	return found
}

func recordedSkill(replay api.Replay, name string) (skills.Skill, *exitcode.Error) {
	for _, known := range replay.Skills() {
		if known.Name == name {
			return skills.Skill{Name: name, Description: known.Description, Digest: known.Digest}, nil
		}
	}
	return skills.Skill{}, notRecorded(fmt.Sprintf("the skill %q", name))
}

func notRecorded(what string) *exitcode.Error {
	return exitcode.New(exitcode.NotFound, "not_recorded", "The recording does not know %s.", what).WithHint(recordAgain)
}

// recordedCalls answers each call with what the same call gave when it was recorded.
type recordedCalls struct {
	masker *redact.Masker // A recording holds no secrets, so calls are compared without them.
	mu     sync.Mutex
	calls  []api.RecordedCall
	used   []bool
}

func newRecordedCalls(run *runner.Run, turns []api.RecordedTurn) *recordedCalls {
	recorded := &recordedCalls{masker: run.Masker()}
	for _, turn := range turns {
		for _, call := range turn.ToolCalls {
			if call.Result != nil || call.Error != nil {
				recorded.calls, recorded.used = append(recorded.calls, call), append(recorded.used, false)
			}
		}
	}
	for _, entry := range run.Journal {
		if entry.Intent != nil {
			recorded.answer(entry.Intent.Function, entry.Intent.Arguments, false)
		}
	}
	return recorded
}

func (r *recordedCalls) failed(function engine.Function, arguments json.RawMessage) bool {
	return slices.ContainsFunc(r.calls, func(call api.RecordedCall) bool {
		return call.Error != nil && call.Name == function.Key() && jsontext.Equal(call.Arguments, arguments)
	})
}

func (r *recordedCalls) answer(function engine.Function, arguments json.RawMessage, writes bool) engine.Output {
	if output, found := r.take(function, arguments, writes); found {
		return output
	}
	refusal := engine.Output{Text: "The call was not made: nothing was recorded for these arguments.", IsError: true}
	return withEffect(refusal, api.UnrecordedCall, function)
}

// take gives the first result of that call that is unused or, for a read, the last.
func (r *recordedCalls) take(function engine.Function, arguments json.RawMessage, writes bool) (engine.Output, bool) {
	arguments = r.masker.JSON(arguments)
	r.mu.Lock()
	defer r.mu.Unlock()
	found := -1
	for i, call := range r.calls {
		recorded := r.masker.JSON(objectOrEmpty(call.Arguments))
		same := call.Name == function.Key() && jsontext.Includes(arguments, recorded) && jsontext.Includes(recorded, arguments)
		if same && (found < 0 || r.used[found]) {
			found = i
		}
	}
	if found < 0 || writes && r.used[found] {
		return engine.Output{}, false
	}
	r.used[found] = true
	call := r.calls[found]
	if call.Error != nil {
		return engine.Output{Text: *call.Error, IsError: true}, true
	}
	return engine.Output{Text: *call.Result, Structured: call.Structured}, true
}

func objectOrEmpty(arguments json.RawMessage) json.RawMessage {
	if arguments == nil {
		return json.RawMessage("{}")
	}
	return arguments
}
