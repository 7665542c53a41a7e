package scenario

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/ndjson"
)

// sandbox is where an attempt's turns run. One that is not opened takes a lone turn, which costs a third less.
type sandbox struct {
	workspace *client.Client
	agent     string
	id        string
	ending    *api.TurnEnding // Of a lone turn that ended within its request, which has closed the sandbox.
}

func (s *sandbox) open(ctx context.Context) error {
	request := api.NewSandbox{AgentID: s.agent, DeliveryMode: "SANDBOX"}
	opened, err := client.Do(ctx, s.workspace, api.OpenSandbox, api.Payload[api.NewSandbox]{Body: request})
	s.id = opened.SessionID
	return err
}

func (s *sandbox) send(ctx context.Context, turn api.SandboxTurn) (api.TurnStarted, error) {
	if s.id != "" {
		return client.Do(ctx, s.workspace, api.SendTurn, api.SandboxPayload[api.SandboxTurn]{Session: s.id, Body: turn})
	}
	request := api.LoneTurn{AgentID: s.agent, SandboxTurn: turn}
	lone, err := client.Do(ctx, s.workspace, api.SendLoneTurn, api.Payload[api.LoneTurn]{Body: request})
	s.id, s.ending = lone.SessionID, lone.Ending
	return lone.TurnStarted, err
}

// follow calls send, which starts or resumes a turn, and shows the turn's frames until it has an outcome.
func (s *sandbox) follow(ctx context.Context, send func() error, show func(ndjson.Frame) error) (ndjson.TurnComplete, error) {
	if s.id != "" {
		return client.FollowTurn(ctx, s.workspace, s.id, send, show)
	}
	if err := send(); err != nil {
		return ndjson.TurnComplete{}, err
	}
	if s.ending != nil {
		return client.TellTurn(s.workspace, *s.ending, show)
	}
	return client.FollowTurn(ctx, s.workspace, s.id, nil, show)
}

// record returns that of the turn that was just followed.
func (s *sandbox) record(ctx context.Context, run string) (api.Record, error) {
	if s.ending != nil {
		return s.ending.Record, nil
	}
	return client.Do(ctx, s.workspace, api.GetRecord, api.RecordRef{Agent: s.agent, Record: run})
}

// close cancels a turn that is still open, and with it any request that it left.
func (s *sandbox) close(ctx context.Context) error {
	if s.id == "" || s.ending != nil {
		return nil
	}
	_, err := client.Do(ctx, s.workspace, api.CloseSandbox, api.SandboxRef{Session: s.id})
	return err
}
