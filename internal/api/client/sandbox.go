package client

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/ndjson"
)

// FollowTurn passes a sandbox's frames to show until its turn has an outcome.
// send, if not nil, starts or resumes that turn.
func FollowTurn(ctx context.Context, c *Client, session string, send func() error, show func(ndjson.Frame) error) (ndjson.TurnComplete, error) {
	var none ndjson.TurnComplete
	hosted, err := c.Hosted(ctx)
	if err != nil {
		return none, err
	}
	// Our engine replays the turn. The hosted service does not, so there the stream must be open first.
	if send != nil && !hosted {
		if err := send(); err != nil {
			return none, err
		}
		send = nil
	}
	for event, err := range stream(ctx, c, api.Route(api.StreamSandbox), api.SandboxStream{Session: session, Replay: !hosted}, send) {
		if err != nil {
			return none, err
		}
		if event.Name == (api.ErrorEvent{}).EventName() {
			return none, api.FailureOf(event)
		}
		frame, err := ndjson.DecodeSandbox(event.Name, event.Data)
		if err != nil {
			return none, c.unexpected(err)
		}
		if frame != nil {
			err = show(frame)
		}
		if complete, ended := frame.(ndjson.TurnComplete); ended || err != nil {
			return complete, err
		}
	}
	return none, BrokenStream()
}
