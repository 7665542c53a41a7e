package sandbox

import (
	"context"
	"encoding/json"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

// The next turn may come from another process, so only the database can tell of it.
const sandboxPoll = 100 * time.Millisecond

// streamLive serves a caller who subscribes before sending a turn, and listens
// through its gates. It sends each part of a turn that no live stream has sent
// to its end, so a quick turn is not missed and an old one is not taken for
// the next. It ends when the sandbox is closed.
func (s Service) streamLive(ctx context.Context, who api.Principal, session sandbox, emit runner.Emit) error {
	// The caller sends nothing until the response has begun.
	err := emit(api.Event{Name: "status", Data: json.RawMessage(`{"kind":"STATUS","text":"listening"}`)})
	sent := session.Settings.Told
	for err == nil {
		sent, err = s.sendNewEvents(ctx, who, session, sent, emit)
		if err != nil || session.Closed {
			break
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(sandboxPoll):
			session, err = s.sessions().Get(ctx, who, session.ID)
		}
	}
	return err
}

// sendNewEvents sends the current turn's events, unless its state is unchanged since the last call. It returns that state.
func (s Service) sendNewEvents(ctx context.Context, who api.Principal, session sandbox, sent string, emit runner.Emit) (string, error) {
	if session.Run == "" {
		return sent, nil
	}
	record, err := s.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	if err != nil || record.Status != api.InProgress && restingPlace(session.Run, record.WaitingFor) == sent {
		return sent, err
	}
	err = s.sendTurnEvents(ctx, who, session, emit, func(waiting *api.WaitingFor) error {
		sent = restingPlace(session.Run, waiting)
		session.Settings.Told = sent
		return s.sessions().SaveSettings(ctx, who, session)
	})
	return sent, err
}

// restingPlace names a run's end, or the gate at which it waits.
func restingPlace(run string, waiting *api.WaitingFor) string {
	if waiting == nil || waiting.Gate == nil {
		return run
	}
	return run + "/" + waiting.Gate.ID
}
