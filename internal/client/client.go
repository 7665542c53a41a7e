// Package client calls a workspace's API, over a network or inside this process.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

const (
	connectLimit = 10 * time.Second
	// silenceLimit is how long a remote server may send nothing at all.
	silenceLimit = 100 * time.Second
	// maxResponseBytes caps one response, or one event of a stream.
	maxResponseBytes = 128 << 20
)

// Client is bound to one workspace.
type Client struct {
	workspace, baseURL, token string
	transport                 http.RoundTripper
	embedded                  bool
	close                     func()

	reached, ownEngine, written atomic.Bool
}

// Remote returns a client for a workspace on a server.
func Remote(workspace, baseURL, token string) *Client {
	dialer := &net.Dialer{Timeout: connectLimit}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, TLSHandshakeTimeout: connectLimit, ForceAttemptHTTP2: true}
	return &Client{workspace: workspace, baseURL: strings.TrimRight(baseURL, "/"), token: token, transport: transport, close: transport.CloseIdleConnections}
}

// Workspace is the workspace's name.
func (c *Client) Workspace() string { return c.workspace }

// Embedded reports whether the server runs inside this process.
func (c *Client) Embedded() bool { return c.embedded }

// HasWritten reports whether a request that may change something was sent.
func (c *Client) HasWritten() bool { return c.written.Load() }

// Close waits for an embedded server to finish its work.
func (c *Client) Close() { c.close() }

// Hosted reports whether the server is the hosted service rather than our engine.
func (c *Client) Hosted(ctx context.Context) (bool, error) {
	if c.embedded {
		return false, nil
	}
	if !c.reached.Load() {
		if _, err := Do(ctx, c, api.GetEngine, api.None{}); err != nil && !exitcode.Is(err, exitcode.NotFound) {
			return false, err
		}
	}
	return !c.ownEngine.Load(), nil
}

// RequireEngine refuses, by name, a feature that the hosted service would drop.
func (c *Client) RequireEngine(ctx context.Context, feature string) error {
	hosted, err := c.Hosted(ctx)
	if err != nil || !hosted {
		return err
	}
	return exitcode.New(exitcode.Validation, "unsupported_capability", "The hosted workspace %s does not have %s.", c.workspace, feature).
		WithHint("Leave it out, or use --workspace local.")
}

// Do calls an operation.
func Do[Req, Resp any](ctx context.Context, c *Client, op api.Op[Req, Resp], request Req) (Resp, error) {
	var result Resp
	body, err := c.send(ctx, api.Route(op), request, "application/json")
	if err != nil {
		return result, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxResponseBytes))
	if err != nil {
		return result, body.explain(err)
	}
	if _, ignored := any(result).(api.None); ignored || body.status == http.StatusNoContent || body.status == http.StatusAccepted && len(data) == 0 {
		return result, nil
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return result, c.unexpected(err)
	}
	return result, nil
}

func (c *Client) unexpected(err error) error {
	return exitcode.New(exitcode.Server, "unexpected_response", "%s did not answer as the Fruxon API does: %w.", c.baseURL, err).
		WithHint("Check the base URL, and any proxy in between.")
}

// send returns the body of a successful response. It follows no redirect, so
// the key goes to the base URL and nowhere else.
func (c *Client) send(ctx context.Context, route api.Route, request any, accept string) (*responseBody, error) {
	if route.Feature != "" {
		if err := c.RequireEngine(ctx, route.Feature); err != nil {
			return nil, err
		}
	}
	wire, err := api.Encode(request)
	if err != nil {
		return nil, err
	}
	address := c.baseURL + api.TenantPrefix + api.EscapeSegment(c.workspace) + route.Expand(wire.Path)
	if len(wire.Query) > 0 {
		address += "?" + wire.Query.Encode()
	}
	if wire.Body == nil && route.Method == http.MethodPost {
		wire.Body = []byte("{}")
	}
	body := c.watch(ctx, route)
	outgoing, err := http.NewRequestWithContext(body.ctx, route.Method, address, bytes.NewReader(wire.Body))
	if err != nil {
		body.Close()
		return nil, err
	}
	outgoing.Header = wire.Header
	outgoing.Header.Set("Accept", accept)
	if wire.Body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.token)
	}
	if route.Method != http.MethodGet {
		c.written.Store(true)
	}
	response, err := c.transport.RoundTrip(outgoing) //nolint:bodyclose // responseBody closes it.
	if err != nil {
		defer body.Close()
		return nil, body.explain(err)
	}
	body.source, body.status = response.Body, response.StatusCode
	c.ownEngine.Store(response.Header.Get(api.EngineHeader) != "")
	c.reached.Store(true)
	if response.StatusCode/100 != 2 {
		defer body.Close()
		return nil, c.refusal(response.StatusCode, body)
	}
	return body, nil
}
