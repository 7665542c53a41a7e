package client

import (
	"context"
	"encoding/json"
	"iter"
	"strconv"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

const (
	// maxReconnects bounds the connections in a row that bring no event.
	maxReconnects = 5
	// cancelLimit bounds each step of cancelling a run: learning its id, and asking.
	cancelLimit = 2 * time.Second
)

// runStream is one run's events, over as many connections as it takes.
type runStream struct {
	client *Client
	*exchange
	// lostPlace is set while the last event had no id to go on from.
	lostPlace bool
	ended     bool
}

// runEvents yields a run's events up to its last one, or else a failure.
func (c *Client) runEvents(ctx context.Context, x *exchange, body *responseBody) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		s := &runStream{client: c, exchange: x}
		left, err := s.relay(ctx, body, yield)
		if s.writes() && s.reachable() && !s.ended && (left || ctx.Err() != nil) {
			s.cancelRun(ctx)
		}
		if !left && err != nil {
			yield(api.Event{}, err)
		}
	}
}

// reachable reports whether the run outlives its connection, and can be found again.
func (s *runStream) reachable() bool {
	return !s.client.embedded && s.client.ownEngine.Load() && s.run.Record != ""
}

// relay reports left if the caller stopped reading.
func (s *runStream) relay(ctx context.Context, body *responseBody, yield func(api.Event, error) bool) (left bool, err error) {
	left, err = s.read(body, yield)
	for fruitless := 1; !left && !s.ended; fruitless++ {
		switch {
		case ctx.Err() != nil:
			return false, context.Cause(ctx)
		case !s.reachable(), exitcode.HasReason(err, responseTooLarge):
			return false, err
		case s.lostPlace, fruitless > maxReconnects, !exitcode.From(err).Retryable && !exitcode.HasReason(err, api.ReasonStreamBroken):
			return false, exitcode.New(exitcode.Server, api.ReasonStreamBroken, "The run's stream was lost: %w", err).
				WithHint("The run may have gone on. Follow it with fruxon agents executions wait %s %s.", s.run.Agent, s.run.Record)
		}
		if err := pause(ctx, backoff(fruitless)); err != nil {
			return false, err
		}
		place := s.run.After
		if left, err = s.reconnect(ctx, yield); s.run.After > place {
			fruitless = 0
		}
	}
	return left, nil
}

func (s *runStream) reconnect(ctx context.Context, yield func(api.Event, error) bool) (left bool, err error) {
	follow, err := s.client.prepare(ctx, api.Route(api.FollowRun), s.run, eventsType)
	if err != nil {
		return false, err
	}
	body, err := s.client.send(ctx, follow)
	if err != nil {
		return false, err
	}
	return s.read(body, yield)
}

func (s *runStream) read(body *responseBody, yield func(api.Event, error) bool) (left bool, err error) {
	defer body.Close()
	for event, err := range body.events {
		if err != nil {
			return false, err
		}
		// A replica that stops ends its stream, but the run may go on elsewhere.
		if event.Name == (api.ErrorEvent{}).EventName() && s.reachable() && exitcode.HasReason(api.FailureOf(event), api.ServerStopping) {
			break
		}
		s.note(event)
		if left = !yield(event, nil); left || s.ended {
			return left, nil
		}
	}
	return false, BrokenStream()
}

func (s *runStream) note(event api.Event) {
	s.ended = event.EndsRun()
	id, err := strconv.Atoi(event.ID)
	s.lostPlace = err != nil || id <= s.run.After
	s.run.After = max(s.run.After, id)
	if s.run.Record == "" && event.Name == (api.StatusEvent{}).EventName() {
		var status api.StatusEvent
		_ = json.Unmarshal(event.Data, &status) // Whoever reads the event reports a bad one.
		s.run.Record = status.ExecutionRecordID
	}
	if s.identified != nil && (s.run.Record != "" || !s.client.ownEngine.Load()) {
		select {
		case <-s.identified:
		default:
			close(s.identified)
		}
	}
}

// awaitIdentity keeps a cancelled request open for a moment, as a run whose id
// never arrives cannot be stopped.
func (x *exchange) awaitIdentity() {
	if x.sent.Load() {
		select {
		case <-x.identified:
		case <-time.After(cancelLimit):
		}
	}
}

func (s *runStream) cancelRun(ctx context.Context) {
	ctx, release := context.WithTimeout(context.WithoutCancel(ctx), cancelLimit)
	defer release()
	_, _ = Do(ctx, s.client, api.CancelRun, s.run.RecordRef) // The caller is leaving, and its run may have ended.
}
