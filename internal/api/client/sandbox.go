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
		if complete, over, err := c.showEvent(event, show); over {
			return complete, err
		}
	}
	return none, BrokenStream()
}

// TellTurn is FollowTurn for a turn whose events have come already.
func TellTurn(c *Client, ending api.TurnEnding, show func(ndjson.Frame) error) (ndjson.TurnComplete, error) {
	for _, data := range ending.Events {
		if complete, over, err := c.showEvent(api.Event{Data: data}, show); over {
			return complete, err
		}
	}
	return ndjson.TurnComplete{}, BrokenStream()
}

// showEvent reports over at the turn's outcome, and at a failure.
func (c *Client) showEvent(event api.Event, show func(ndjson.Frame) error) (complete ndjson.TurnComplete, over bool, err error) {
	frame, err := ndjson.DecodeSandbox(event.Name, event.Data)
	if err != nil {
		return complete, true, c.unexpected(err)
	}
	if frame != nil {
		err = show(frame)
	}
	complete, over = frame.(ndjson.TurnComplete)
	return complete, over || err != nil, err
}
