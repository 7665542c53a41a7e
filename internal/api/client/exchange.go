package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/exitcode"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"
	// Given its usual capitals, net/http would resend the write by itself, to any server.
	idempotencyHeader = "idempotency-key"
)

// exchange is one request, through all of its attempts.
type exchange struct {
	method, path, query string // The path starts at the base URL, and is escaped.
	header              http.Header
	body                []byte
	accept              string
	works               time.Duration // The route's.
	// key lets our server tell a repeat of this write from a new one.
	key string
	// run is the run that a stream tells of, as far as that is known.
	run api.FollowRequest
	// identified, if not nil, is closed once the run that this starts could be cancelled.
	identified chan struct{}
	// sent is false for as long as no attempt has had a connection.
	sent atomic.Bool
}

func (x *exchange) writes() bool { return x.method != http.MethodGet }

func (c *Client) workspacePath() string { return api.TenantPrefix + api.EscapeSegment(c.workspace) }

func (c *Client) prepare(ctx context.Context, route api.Route, request any, accept string) (*exchange, error) {
	if route.Feature != "" {
		if err := c.RequireEngine(ctx, route.Feature); err != nil {
			return nil, err
		}
	}
	wire, err := api.Encode(request)
	if err != nil {
		return nil, err
	}
	x := &exchange{method: route.Method, path: c.workspacePath() + route.Expand(wire.Path), query: wire.Query.Encode(), header: wire.Header, body: wire.Body, accept: accept}
	x.works = route.Works
	if x.run, _ = request.(api.FollowRequest); x.run.Agent == "" {
		x.run.Agent = wire.Path["agent"]
	}
	if x.writes() && !c.embedded {
		x.key = rand.Text()
	}
	return x, nil
}

func (c *Client) newRequest(ctx context.Context, x *exchange) (*http.Request, error) {
	address, content := c.baseURL+x.path, x.body
	if x.query != "" {
		address += "?" + x.query
	}
	if content == nil && x.method == http.MethodPost {
		content = []byte("{}")
	}
	if !c.embedded {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { x.sent.Store(true) }})
	}
	request, err := http.NewRequestWithContext(ctx, x.method, address, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header = x.header.Clone()
	request.Header.Set("Accept", x.accept)
	if content != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", jsonType)
	}
	for name, value := range tracecontext.From(ctx).Fields {
		request.Header.Set(name, value)
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if x.key != "" {
		request.Header[idempotencyHeader] = []string{x.key}
	}
	return request, nil
}

// attempt sends the request once. It follows no redirect, so the key goes to
// the base URL and nowhere else. answered says that a failure is our server's own word.
func (c *Client) attempt(ctx context.Context, x *exchange) (_ *responseBody, answered bool, err error) {
	body := c.watch(ctx, x)
	began := time.Now()
	defer func() {
		c.logResponse(x, body, time.Since(began), err)
		if err != nil {
			body.Close()
		}
	}()
	request, err := c.newRequest(body.ctx, x)
	if err != nil {
		return nil, false, err
	}
	if x.writes() {
		c.written.Store(true)
	}
	c.logRequest(x, request)
	response, err := c.transport.RoundTrip(request) //nolint:bodyclose // responseBody closes it.
	if err != nil {
		return nil, false, body.explain(err)
	}
	body.source, body.status = response.Body, response.StatusCode
	answered = c.recognise(response)
	if response.StatusCode/100 != 2 {
		failure := c.refusal(response.StatusCode, body)
		failure.RetryAfter = retryAfter(response.Header)
		return nil, answered, failure
	}
	contentType := response.Header.Get("Content-Type")
	if strings.HasPrefix(contentType, "text/html") {
		return nil, false, c.unexpected(errors.New("it sent a web page"))
	}
	if body.streams = x.accept == eventsType || x.accept == anyType && strings.HasPrefix(contentType, eventsType); body.streams {
		return body, answered, nil
	}
	if err := body.readWhole(); err != nil {
		return nil, false, err
	}
	return body, answered, nil
}

// recognise notes whose server this is. A failure may be a proxy's, and so proves nothing.
func (c *Client) recognise(response *http.Response) (ours bool) {
	if ours = response.Header.Get(api.EngineHeader) != ""; ours {
		c.ownEngine.Store(true)
	}
	if ours || response.StatusCode/100 == 2 || exitcode.FromHTTPStatus(response.StatusCode) != exitcode.Server {
		c.reached.Store(true)
	}
	return ours
}
