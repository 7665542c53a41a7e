package runner

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/providers"
)

func (in input) replaysModel() bool {
	return in.Overrides.Replay != nil && !in.Overrides.Replay.LiveModel
}

// changesNothing reports whether the run can neither spend nor write outside its own record.
func (in input) changesNothing() bool {
	return in.replaysModel() && in.Sandbox != nil && !in.Sandbox.KeepMemory
}

// replayedModel gives a recording's turns in their order, whatever it is asked.
type replayedModel struct{ turns []api.RecordedTurn }

func (r *run) openModel(ctx context.Context) (providers.Opened, error) {
	if !r.input.replaysModel() {
		return r.runner.Providers.Open(ctx, r.who, r.body.Definition.Provider)
	}
	turns := r.input.Overrides.Replay.Turns
	for _, entry := range r.journal {
		if entry.Turn != nil && len(turns) > 0 {
			turns = turns[1:]
		}
	}
	return providers.Opened{Model: &replayedModel{turns}, Priced: true, Cost: func(model.Turn) model.Cost { return model.Cost{} }}, nil
}

func (m *replayedModel) Next(_ context.Context, _ model.Request, onText func(string)) (model.Turn, error) {
	if len(m.turns) == 0 {
		return model.Turn{}, exitcode.New(exitcode.Validation, "recording_exhausted", "The run needs more model turns than were recorded.").WithHint("Record it again, with --record.")
	}
	recorded := m.turns[0]
	if m.turns = m.turns[1:]; recorded.Failure != nil {
		failure := *recorded.Failure
		failure.Retryable = false
		return model.Turn{}, &failure
	}
	onText(recorded.Text)
	turn := model.Turn{Text: recorded.Text, Stop: recorded.Stop}
	for _, call := range recorded.ToolCalls {
		turn.ToolCalls = append(turn.ToolCalls, model.ToolCall{Name: call.Name, Arguments: objectOrEmpty(call.Arguments), Malformed: call.Malformed})
	}
	return turn, nil
}

func objectOrEmpty(arguments json.RawMessage) json.RawMessage {
	if arguments == nil {
		return json.RawMessage("{}")
	}
	return arguments
}

// frozenWorld answers each call with what the same call gave when it was recorded.
type frozenWorld struct {
	mu    sync.Mutex
	calls []api.RecordedCall
	used  []bool
}

// frozenSources stands in for every tool, so that no server is defined or started.
func (r *run) frozenSources(names []string) map[string]source {
	replay, world := r.input.Overrides.Replay, &frozenWorld{}
	for _, turn := range replay.Turns {
		world.calls = append(world.calls, slices.DeleteFunc(slices.Clone(turn.ToolCalls), func(call api.RecordedCall) bool { return call.Result == nil && call.Error == nil })...)
	}
	world.used = make([]bool, len(world.calls))
	for _, entry := range r.journal {
		if entry.Intent != nil {
			world.answer(entry.Intent.Function, entry.Intent.Arguments, false)
		}
	}
	sources := map[string]source{}
	for _, recorded := range replay.Tools {
		function := engine.Function{Tool: recorded.Tool, Name: recorded.Name, Type: "Recorded"}
		sources[recorded.Tool] = source{functions: append(sources[recorded.Tool].functions, engine.Tool{
			Function: function, Description: recorded.Description, InputSchema: recorded.InputSchema, MayWrite: recorded.MayWrite,
			Call: func(_ context.Context, arguments json.RawMessage) engine.Output {
				return world.answer(function, arguments, recorded.MayWrite)
			},
		})}
	}
	for _, name := range names {
		if sources[name].functions == nil {
			sources[name] = source{missing: exitcode.New(exitcode.NotFound, "not_recorded", "The recording does not know the tool %s.", name).WithHint("Record it again, with --record.")}
		}
	}
	return sources
}

// answer gives the first result of that call that is unused or, for a read, the last.
func (w *frozenWorld) answer(function engine.Function, arguments json.RawMessage, writes bool) engine.Output {
	w.mu.Lock()
	defer w.mu.Unlock()
	found := -1
	for i, call := range w.calls {
		same := call.Name == toolKey(function) && jsontext.Includes(arguments, objectOrEmpty(call.Arguments)) && jsontext.Includes(objectOrEmpty(call.Arguments), arguments)
		if same && (found < 0 || w.used[found]) {
			found = i
		}
	}
	if found < 0 || writes && w.used[found] {
		return withEffect(engine.Output{Text: "The call was not made: nothing was recorded for these arguments.", IsError: true}, api.UnrecordedCall, function)
	}
	call := w.calls[found]
	if w.used[found] = true; call.Error != nil {
		return engine.Output{Text: *call.Error, IsError: true}
	}
	return engine.Output{Text: *call.Result, Structured: call.Structured}
}
