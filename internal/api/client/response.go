package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const proxyHint = "Put the proxy's user and password in HTTPS_PROXY or HTTP_PROXY."

const responseTooLarge = "response_too_large"

// responseBody ends its request when a remote server goes silent.
type responseBody struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
	// patience is the silence that is borne just now. The timer reads it too.
	patience atomic.Int64
	// betweenReads is that, once the answer has begun.
	betweenReads time.Duration
	baseURL      string
	source       io.ReadCloser
	status       int
	// whole is the content of a response that is not a stream.
	whole   []byte
	streams bool
}

func (c *Client) watch(ctx context.Context, x *exchange) *responseBody {
	body := &responseBody{baseURL: c.baseURL, betweenReads: silenceLimit}
	body.patience.Store(int64(silenceLimit + x.works))
	if x.identified == nil {
		body.ctx, body.cancel = context.WithCancelCause(ctx)
	} else {
		body.ctx, body.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
		stop := context.AfterFunc(ctx, func() {
			x.awaitIdentity()
			body.cancel(context.Cause(ctx))
		})
		context.AfterFunc(body.ctx, func() { stop() })
	}
	if !c.embedded {
		body.silence = time.AfterFunc(silenceLimit+x.works, func() {
			body.cancel(networkError("%s sent nothing for %s.", c.baseURL, time.Duration(body.patience.Load())))
		})
	}
	return body
}

func (b *responseBody) Read(buffer []byte) (int, error) {
	if b.silence != nil {
		b.patience.Store(int64(b.betweenReads))
		b.silence.Reset(b.betweenReads)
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

func (b *responseBody) readWhole() (err error) {
	if b.whole, err = io.ReadAll(io.LimitReader(b, maxResponseBytes+1)); err != nil {
		return b.explain(err)
	}
	if len(b.whole) > maxResponseBytes {
		return b.tooLong()
	}
	if excess := jsontext.MessageExtent.Check(b.whole); excess != nil {
		return b.tooLarge(excess.Problem)
	}
	return nil
}

func (b *responseBody) tooLong() error {
	return b.tooLarge(fmt.Sprintf("more than %d MiB", maxResponseBytes>>20))
}

func (b *responseBody) tooLarge(what string) error {
	return exitcode.New(exitcode.Server, responseTooLarge, "%s sent %s in one piece.", b.baseURL, what).
		WithHint("Ask for less, as with -n. If the command changes or runs something, that may have happened.")
}

// explain classifies a failure to send or read.
func (b *responseBody) explain(err error) error {
	if b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	if typed := new(exitcode.Error); errors.As(err, &typed) {
		return typed
	}
	failure := networkError("Cannot reach %s: %w.", b.baseURL, err)
	if untrusted := new(tls.CertificateVerificationError); errors.As(err, &untrusted) {
		failure.Retryable = false
		return failure.WithHint("Check the base URL. To trust a private authority, name its certificate in SSL_CERT_FILE.")
	}
	return failure
}

func networkError(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Network, "unreachable", format, args...).WithHint("Check the base URL and the network.").AsRetryable()
}

// refusal turns a failed response, in JSON or not, into an error.
func (c *Client) refusal(status int, body io.Reader) *exitcode.Error {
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
	case status == http.StatusProxyAuthRequired:
		return err.WithHint(proxyHint)
	case code == exitcode.Auth:
		return err.WithHint("fruxon whoami shows which key is used. It must be one of the workspace %s, with the scope that this needs; fruxon login or FRUXON_TOKEN gives another.", c.workspace)
	case code == exitcode.Server:
		return err.AsRetryable()
	}
	return err
}
