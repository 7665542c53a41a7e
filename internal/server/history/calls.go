package history

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/store/runs"
)

// madeCall is a call that a run made itself, without its arguments or its result.
type madeCall struct {
	id       string
	function engine.Function
	status   string // As its step in the trace.
	tookMs   *int64 // Nil if it has no result.
}

func (c madeCall) failed() bool { return c.status == api.StepFailed }

// calls reads them from the journal, so that runs of every release have them, and a run stores nothing more.
func (s Service) calls(ctx context.Context, who api.Principal, record api.Record) ([]madeCall, error) {
	entries, err := runs.CallEntries[engine.Entry](ctx, s.Stores.Runs, who.Workspace, record.ID)
	if err != nil {
		return nil, err
	}
	calls := callsIn(entries, record.Error != nil)
	for i, call := range calls {
		if call.function.Tool != "" {
			continue
		}
		// The model made this name up, so it may hold a secret.
		run, err := s.reader(who).Run(ctx, record.ID)
		if err != nil {
			return nil, err
		}
		calls[i].function = engine.Function{Name: run.Masker().Text(call.function.Name)}
	}
	return calls, nil
}

func callsIn(entries []engine.Entry, stopped bool) (made []madeCall) {
	var calls []*madeCall
	open := map[string]*madeCall{} // A model may use an id again in a later turn.
	for _, entry := range entries {
		switch {
		case entry.Intent != nil:
			id := entry.Intent.CallID
			if open[id] == nil {
				open[id] = &madeCall{id: id, function: entry.Intent.Function}
				calls = append(calls, open[id])
			}
			open[id].status = api.TraceInProgress
		case entry.Gate != nil && open[entry.Gate.CallID] != nil:
			open[entry.Gate.CallID].status = api.TraceWaiting
		case entry.Result != nil && open[entry.Result.CallID] != nil:
			call := open[entry.Result.CallID]
			call.status, call.tookMs = frames.ResultStatus(*entry.Result), new(entry.At-entry.Result.StartedAt)
			if entry.Result.Refused {
				call.status = ""
			}
			delete(open, call.id)
		}
	}
	for _, call := range calls {
		if stopped && call.status == api.TraceInProgress {
			call.status = api.StepFailed // It was cut off.
		}
		if call.status != "" {
			made = append(made, *call)
		}
	}
	return made
}
