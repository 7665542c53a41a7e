package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// responseBody ends its request when a remote server goes silent.
type responseBody struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
	baseURL string
	isRead  bool
	source  io.ReadCloser
	status  int
}

func (c *Client) watch(ctx context.Context, route api.Route) *responseBody {
	body := &responseBody{baseURL: c.baseURL, isRead: route.Method == http.MethodGet}
	body.ctx, body.cancel = context.WithCancelCause(ctx)
	if !c.embedded {
		body.silence = time.AfterFunc(silenceLimit, func() {
			body.cancel(body.networkError("%s sent nothing for %s.", c.baseURL, silenceLimit))
		})
	}
	return body
}

func (b *responseBody) Read(buffer []byte) (int, error) {
	if b.silence != nil {
		b.silence.Reset(silenceLimit)
		defer b.silence.Stop()
	}
	return b.source.Read(buffer)
}

func (b *responseBody) Close() {
	if b.silence != nil {
		b.silence.Stop()
	}
	b.cancel(nil)
	if b.source != nil {
		b.source.Close()
	}
}

// explain classifies a failure to send or read.
func (b *responseBody) explain(err error) error {
	if b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	if typed := new(exitcode.Error); errors.As(err, &typed) {
		return typed
	}
	return b.networkError("Cannot reach %s: %w.", b.baseURL, err)
}

func (b *responseBody) networkError(format string, args ...any) error {
	err := exitcode.New(exitcode.Network, "unreachable", format, args...)
	if b.isRead {
		return err.WithHint("Check the base URL and the network.").AsRetryable()
	}
	return err.WithHint("Check the base URL and the network. The change may have been made, so look before you repeat it.")
}

// refusal turns a failed response, in JSON or not, into an error.
func (c *Client) refusal(status int, body io.Reader) error {
	const maxProblemBytes = 4 << 20
	data, _ := io.ReadAll(io.LimitReader(body, maxProblemBytes)) // The status alone is enough.
	var problem struct {
		api.Problem
		Errors map[string][]string `json:"errors"`
	}
	_ = json.Unmarshal(data, &problem)
	if problem.Code.Known() && problem.Message != "" {
		return &problem.Error
	}
	parts := []string{cmp.Or(problem.Detail, problem.Message, problem.Title, http.StatusText(status))}
	for _, field := range slices.Sorted(maps.Keys(problem.Errors)) {
		parts = append(parts, field+": "+strings.Join(problem.Errors[field], " "))
	}
	message := strings.Join(parts, "; ")
	if c.token != "" {
		message = strings.ReplaceAll(message, c.token, "[token]")
	}
	code := exitcode.FromHTTPStatus(status)
	err := exitcode.New(code, code.Slug(), "The server answered %d: %s", status, message)
	switch {
	case status/100 == 3:
		return err.WithHint("Redirects are not followed. Use the address that it leads to as the base URL.")
	case code == exitcode.Auth:
		return err.WithHint("Check that FRUXON_TOKEN is a key of the workspace %s, with the scope that this needs.", c.workspace)
	case code == exitcode.Server:
		return err.AsRetryable()
	}
	return err
}
