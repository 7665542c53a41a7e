package client

import (
	"context"
	"iter"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// Subscribe is Stream for an operation that has no end of its own. Servers and
// proxies cut such a stream now and then, so it connects again. It ends only
// with a failure, or when the caller leaves.
func Subscribe[Req any](ctx context.Context, c *Client, op api.StreamOp[Req], request Req) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for brief := 1; ; brief++ {
			opened, heard, failure := time.Now(), false, BrokenStream()
			for event, err := range Stream(ctx, c, op, request) {
				if err == nil && event.EndsRun() {
					err = api.FailureOf(event)
				}
				if err != nil {
					failure = err
					break
				}
				if heard = true; !yield(event, nil) {
					return
				}
			}
			if time.Since(opened) > retryWindow {
				brief = 1
			}
			if cut := exitcode.From(failure); !heard || c.embedded || !cut.Retryable && cut.Reason != api.ReasonStreamBroken && cut.Reason != api.ServerStopping {
				yield(api.Event{}, failure)
				return
			}
			if err := pause(ctx, backoff(brief)); err != nil {
				yield(api.Event{}, err)
				return
			}
		}
	}
}
