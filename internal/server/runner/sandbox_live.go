package runner

import (
	"context"
	"encoding/json"
	"time"

	"fruxon/internal/api"
)

// The next turn may come from another process, so only the database can tell of it.
const sandboxPoll = 100 * time.Millisecond

// streamLive serves a caller who subscribes before sending a turn, and listens
// through its gates. It tells each part of a turn that no live stream has told
// to its end, so a quick turn is not missed and an old one is not taken for
// the next. It ends when the sandbox is closed.
func (r *Runner) streamLive(ctx context.Context, who api.Principal, session sandbox, emit Emit) error {
	// The caller sends nothing until the response has begun.
	err := emit(api.Event{Name: "status", Data: json.RawMessage(`{"kind":"STATUS","text":"listening"}`)})
	told := session.Settings.Told
	for err == nil {
		if told, err = r.tellNews(ctx, who, session, told, emit); err != nil || session.Closed {
			break
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(sandboxPoll):
			session, err = r.sandboxes.Get(ctx, who, session.ID)
		}
	}
	return err
}

// tellNews tells the current turn unless it still rests where told says, and returns where it rests then.
func (r *Runner) tellNews(ctx context.Context, who api.Principal, session sandbox, told string, emit Emit) (string, error) {
	if session.Run == "" {
		return told, nil
	}
	record, err := r.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	if err != nil || record.Status != api.InProgress && restingPlace(session.Run, record.WaitingFor) == told {
		return told, err
	}
	err = r.tellTurn(ctx, who, session, emit, func(waiting *api.WaitingFor) error {
		told = restingPlace(session.Run, waiting)
		session.Settings.Told = told
		return r.sandboxes.SaveSettings(ctx, who, session)
	})
	return told, err
}

// restingPlace names a run's end, or the gate at which it waits.
func restingPlace(run string, waiting *api.WaitingFor) string {
	if waiting == nil || waiting.Gate == nil {
		return run
	}
	return run + "/" + waiting.Gate.ID
}
