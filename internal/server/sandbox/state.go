package sandbox

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
)

// ReadState calls a read-only function of the last turn's tools, to see what the conversation has left behind.
func (s Service) ReadState(ctx context.Context, who api.Principal, request api.SandboxPayload[api.StateRequest]) (api.State, error) {
	session, err := s.sessions().Get(ctx, who, request.Session)
	if err != nil {
		return api.State{}, err
	}
	if err := s.Door.MayReadState(ctx, who, session.Agent); err != nil {
		return api.State{}, err
	}
	if session.Closed || session.Run == "" {
		return api.State{}, exitcode.New(exitcode.Conflict, "no_state", "The sandbox is closed, or has had no turn.").
			WithHint("Read its state after a turn, and before you close it.")
	}
	run, err := saved.Reader{Runs: s.Stores.Runs, Workspace: who.Workspace}.Run(ctx, session.Run)
	if err != nil {
		return api.State{}, err
	}
	return s.Tools.HeldFor(session.ID).ReadState(ctx, who, run, request.Body)
}
