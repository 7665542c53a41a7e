package sandbox

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/ndjson"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/sandboxes"
)

// SendLoneTurn does the work of five requests, for a sandbox that has one turn: it opens it, sends
// the turn and, if that ends here, tells its events, gives its record and closes the sandbox.
func (s Service) SendLoneTurn(ctx context.Context, who api.Principal, request api.Payload[api.LoneTurn]) (api.LoneTurnResult, error) {
	session, err := sandboxes.New(request.Body.AgentID, sandboxSettings{})
	if err != nil {
		return api.LoneTurnResult{}, err
	}
	run, err := s.messageTurn(ctx, who, session, request.Body.SandboxTurn)
	if err != nil {
		return api.LoneTurnResult{}, err
	}
	// The sandbox is stored with its run, and as closed, since no turn may follow.
	run.Also = func(tx db.Querier, started api.Record) error {
		stored := session
		stored.Run, stored.Closed = started.ID, true
		return stored.Insert(ctx, tx, who)
	}
	var seen witness
	run.Witness = seen.see
	started, err := s.runTurn(ctx, who, run, request.Body.Detach)
	result := api.LoneTurnResult{SessionID: session.ID, TurnStarted: started}
	if seen.ended {
		result.Ending = &seen.ending
	}
	// After a failure, the caller has no id with which to close it.
	if seen.ended || err != nil {
		s.Tools.Servers.Drop(session.ID)
	}
	return result, err
}

// witness keeps what a turn stores, so that nobody has to read it back.
type witness struct {
	ending api.TurnEnding
	ended  bool
}

func (w *witness) see(started api.Record, step runs.Step) {
	framer := framerOf(api.RecordRef{Agent: started.AgentID, Record: started.ID})
	for _, event := range step.Frames {
		for _, frame := range framer.framesOf(event) {
			w.ending.Events = append(w.ending.Events, ndjson.EncodeSandbox(frame))
		}
	}
	if step.End != nil && step.End.Status != api.Waiting {
		w.ending.Record, w.ended = runs.RecordAfter(started, step), true
	}
}
