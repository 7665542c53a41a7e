package engine

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

const (
	maxAttempts  = 4
	firstBackoff = 250 * time.Millisecond
	// longestWait is the most of a Retry-After that is worth sitting out; a
	// driver would have given up on the command by then.
	longestWait = time.Minute
)

// nextTurn asks the model, and tries again for as long as no text would be repeated.
func (l *Loop) nextTurn(ctx context.Context) error {
	if l.BeforeTurn != nil {
		if err := l.BeforeTurn(ctx); err != nil {
			return err
		}
	}
	request := model.Request{System: l.state.system, Messages: l.state.messages, Tools: l.offered}
	startedAt := now()
	for attempt := 1; ; attempt++ {
		var heard strings.Builder
		turn, err := l.Model.Next(ctx, request, func(delta string) {
			if separator := l.state.separator(); l.Review == nil && delta != "" {
				if heard.Len() == 0 && separator != "" {
					l.Sink.Text(separator)
				}
				l.Sink.Text(delta)
			}
			heard.WriteString(delta)
		})
		if err == nil {
			l.state.nameCalls(turn.ToolCalls)
			return l.record(ctx, Entry{Turn: &Turn{Turn: turn, StartedAt: startedAt, Attempts: attempt, Cost: l.Price(turn)}})
		}
		streamed := heard.Len() > 0 && l.Review == nil
		if ctx.Err() == nil && !streamed && l.waitToRetry(ctx, exitcode.From(err), attempt) {
			continue
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		failure := &Failure{StartedAt: startedAt, Attempts: attempt, Text: heard.String(), Error: exitcode.From(err)}
		if err := l.record(ctx, Entry{Failure: failure}); err != nil {
			return err
		}
		return failure.Error
	}
}

func (l *Loop) waitToRetry(ctx context.Context, cause *exitcode.Error, attempt int) bool {
	backoff := firstBackoff << (attempt - 1)
	wait := max(cause.RetryAfter, backoff+rand.N(backoff/2))
	deadline, limited := ctx.Deadline()
	if !cause.Retryable || attempt == maxAttempts || wait > longestWait || limited && time.Until(deadline) < wait {
		return false
	}
	l.Sink.Retrying(cause, wait)
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
