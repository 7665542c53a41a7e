package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/tmaxmax/go-sse"

	"fruxon/internal/api"
	"fruxon/internal/base/eventstream"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// Stream calls an operation and yields its events until the server ends the
// stream. Leaving the loop early ends the request.
func Stream[Req any](ctx context.Context, c *Client, op api.StreamOp[Req], request Req) iter.Seq2[api.Event, error] {
	return stream(ctx, c, api.Route(op), request, nil)
}

// stream calls opened, if that is not nil, once the server has begun to answer.
func stream(ctx context.Context, c *Client, route api.Route, request any, opened func() error) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		x, err := c.prepare(ctx, route, request, eventsType)
		if err != nil {
			yield(api.Event{}, err)
			return
		}
		if x.writes() && !c.embedded {
			x.identified = make(chan struct{})
		}
		body, err := c.send(ctx, x)
		if err == nil {
			defer body.Close()
			if x.writes() && !c.ownEngine.Load() {
				body.betweenReads = hostedRunSilence
			}
			if opened != nil {
				err = opened()
			}
		}
		switch {
		case err != nil:
			yield(api.Event{}, err)
		case x.writes() || route == api.Route(api.FollowRun):
			c.runEvents(ctx, x, body)(yield)
		default:
			body.events(yield)
		}
	}
}

// events yields what one connection delivers.
func (b *responseBody) events(yield func(api.Event, error) bool) {
	for event, err := range eventstream.Read(b, maxResponseBytes) {
		data := json.RawMessage(event.Data)
		switch excess := jsontext.MessageExtent.Check(data); {
		case errors.Is(err, eventstream.ErrTooLong):
			yield(api.Event{}, b.tooLong())
		case excess != nil:
			yield(api.Event{}, b.tooLarge(excess.Problem))
		case err != nil && b.ctx.Err() == nil && (errors.Is(err, sse.ErrUnexpectedEOF) || errors.Is(err, io.ErrUnexpectedEOF)):
			yield(api.Event{}, BrokenStream())
		case err != nil:
			yield(api.Event{}, b.explain(err))
		case event.Data == "" || yield(api.Event{ID: event.LastEventID, Name: event.Type, Data: data}, nil):
			continue
		}
		return
	}
	if b.ctx.Err() != nil {
		yield(api.Event{}, context.Cause(b.ctx))
	}
}

// BrokenStream is the failure of a stream that ends before its closing event.
func BrokenStream() error {
	return exitcode.New(exitcode.Server, api.ReasonStreamBroken, "The server's stream ended early.").
		WithHint("The work may have gone on, so look at its record before you repeat it.")
}

// mostItems ends a list whose pages never do.
const mostItems = 1_000_000

// Collect reads pages until it has limit items, or all of them if limit is 0.
func Collect[T any](limit int, fetch func(api.Paging) (api.Page[T], error)) (items []T, more bool, err error) {
	var pages [][]T // Joined once, as a long list that grows leaves several copies behind.
	seen, count := map[string]bool{}, 0
	for paging := (api.Paging{PageSize: api.MaxPageSize}); ; {
		if limit > 0 {
			paging.PageSize = min(limit-count, api.MaxPageSize)
		}
		page, err := fetch(paging)
		if err != nil {
			return nil, false, err
		}
		pages, count = append(pages, page.Items), count+len(page.Items)
		if limit > 0 && count >= limit {
			return slices.Concat(pages...)[:limit], count > limit || page.NextPageToken != "", nil
		}
		if page.NextPageToken == "" || len(page.Items) == 0 {
			return slices.Concat(pages...), false, nil
		}
		if count >= mostItems {
			return nil, false, exitcode.New(exitcode.Server, responseTooLarge, "The list has more than %d items.", mostItems).WithHint("Narrow it with a filter, or with -n.")
		}
		if seen[page.NextPageToken] {
			return nil, false, exitcode.New(exitcode.Server, "unexpected_response", "The server's pages go round in a circle.")
		}
		seen[page.NextPageToken], paging.PageToken = true, page.NextPageToken
	}
}
