// Package client calls a workspace's API, over a network or inside this process.
package client

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"reflect"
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
	// hostedRunSilence takes its place within a hosted run's stream. That may have no keep-alives, and names
	// its record only at the end, so to give up on a slow tool would be to lose the run.
	hostedRunSilence = 30 * time.Minute
	// maxResponseBytes caps one response, or one event of a stream.
	maxResponseBytes = 128 << 20
)

// Client is bound to one workspace.
type Client struct {
	workspace, baseURL, token string
	transport                 http.RoundTripper
	embedded                  bool
	close                     func()
	debug                     func(DebugLine)
	notify                    func(api.Notice)

	reached, ownEngine, written atomic.Bool
}

// Remote returns a client for a workspace on a server.
func Remote(workspace, baseURL, token string) *Client {
	dialer := &net.Dialer{Timeout: connectLimit}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, TLSHandshakeTimeout: connectLimit, ForceAttemptHTTP2: true}
	transport.OnProxyConnectResponse = checkTunnel
	return &Client{workspace: workspace, baseURL: strings.TrimRight(baseURL, "/"), token: token, transport: transport, close: transport.CloseIdleConnections}
}

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusProxyAuthRequired {
		return exitcode.New(exitcode.Auth, exitcode.Auth.Slug(), "The proxy answered %d.", response.StatusCode).WithHint(proxyHint)
	}
	return nil
}

// Workspace is the workspace's name.
func (c *Client) Workspace() string { return c.workspace }

// Address tells the workspace from one of the same name on another server.
func (c *Client) Address() string { return c.baseURL + c.workspacePath() }

// Embedded reports whether the server runs inside this process.
func (c *Client) Embedded() bool { return c.embedded }

// HasWritten reports whether a request that may change something was sent.
func (c *Client) HasWritten() bool { return c.written.Load() }

// NotifyTo names who hears an embedded server's notices.
func (c *Client) NotifyTo(hear func(api.Notice)) { c.notify = hear }

// Notify passes on an embedded server's notice.
func (c *Client) Notify(notice api.Notice) {
	if c.notify != nil {
		c.notify(notice)
	}
}

// Close waits for an embedded server to finish its work.
func (c *Client) Close() { c.close() }

// Hosted reports whether the server is the hosted service rather than our engine.
func (c *Client) Hosted(ctx context.Context) (bool, error) {
	if c.embedded {
		return false, nil
	}
	if !c.reached.Load() {
		if _, err := Do(ctx, c, api.GetEngine, api.None{}); err != nil && !c.ownEngine.Load() && !exitcode.Is(err, exitcode.NotFound) {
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
func Do[Req, Resp any](ctx context.Context, c *Client, op api.Op[Req, Resp], request Req) (result Resp, err error) {
	err = c.do(ctx, api.Route(op), request, &result)
	return result, err
}

func (c *Client) do(ctx context.Context, route api.Route, request, result any) error {
	x, err := c.prepare(ctx, route, request, jsonType)
	if err != nil {
		return err
	}
	body, err := c.send(ctx, x)
	if err != nil {
		return err
	}
	defer body.Close()
	data := body.whole
	if _, ignored := result.(*api.None); ignored || body.status == http.StatusNoContent || body.status == http.StatusAccepted && len(data) == 0 {
		return nil
	}
	if err := json.Unmarshal(data, result); err != nil {
		return c.unexpected(err)
	}
	if !c.embedded && !c.ownEngine.Load() {
		fillLists(reflect.ValueOf(result))
	}
	return nil
}

func (c *Client) unexpected(err error) error {
	return exitcode.New(exitcode.Server, "unexpected_response", "%s did not answer as the Fruxon API does: %w.", c.baseURL, err).
		WithHint("Check the base URL, and any proxy in between.")
}
