package client

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/exitcode"
)

const (
	maxAttempts  = 4
	firstBackoff = 200 * time.Millisecond
	maxBackoff   = 3 * time.Second
	// retryWindow is how long after the first attempt another may begin.
	retryWindow = 30 * time.Second
	// inProgress is our server's reason while an earlier attempt at a write is still running.
	inProgress = "request_in_progress"
)

// send returns a successful response, after as many attempts as are safe and useful.
func (c *Client) send(ctx context.Context, x *exchange) (*responseBody, error) {
	deadline := time.Now().Add(retryWindow)
	// inDoubt is set once an attempt at a write has arrived, for all we know, and had no answer.
	inDoubt := false
	for attempts := 1; ; attempts++ {
		if ctx.Err() != nil && !c.embedded {
			return nil, context.Cause(ctx)
		}
		body, answered, err := c.attempt(ctx, x)
		if err == nil || c.embedded {
			return body, err
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		failure := exitcode.From(err)
		if !failure.Retryable {
			return nil, failure
		}
		inDoubt = inDoubt || x.writes() && x.sent.Load() && !answered
		wait := max(backoff(attempts), failure.RetryAfter)
		spent := attempts >= maxAttempts && failure.Reason != inProgress || wait > time.Until(deadline)
		if spent || !c.mayRepeat(ctx, x) {
			return nil, giveUp(failure, inDoubt)
		}
		if err := pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// mayRepeat reports whether another attempt cannot make a change twice.
func (c *Client) mayRepeat(ctx context.Context, x *exchange) bool {
	if !x.writes() || !x.sent.Load() {
		return true
	}
	if x.key == "" {
		return false
	}
	hosted, err := c.Hosted(ctx)
	return err == nil && !hosted
}

// giveUp words the last failure. Running the command again would use a new
// key, so a write in doubt is not retryable.
func giveUp(failure *exitcode.Error, inDoubt bool) error {
	final := *failure
	if final.RetryAfter > 0 {
		final.Hint += " The server asks for a wait of " + final.RetryAfter.Round(time.Second).String() + "."
	}
	if inDoubt {
		final.Retryable = false
		final.Hint += " The change may have been made, so look before you repeat it."
	}
	final.Hint = strings.TrimSpace(final.Hint)
	return &final
}

func backoff(attempts int) time.Duration {
	longest := min(firstBackoff<<min(attempts-1, 8), maxBackoff)
	return longest/2 + rand.N(longest/2)
}

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		return nil
	}
}

// retryAfter reads a number of seconds or a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
