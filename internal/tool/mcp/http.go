package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/tool/oauth"
)

const (
	versionHeader    = "Mcp-Protocol-Version"
	sessionHeader    = "Mcp-Session-Id"
	methodHeader     = "Mcp-Method"
	mostRedirects    = 5
	longestComplaint = 500
	// courtesyLimit bounds a cancellation or a farewell, whose answer nobody needs.
	courtesyLimit = time.Second
)

// httpConnection is the SDK's Streamable HTTP connection with a tool's secret
// headers, and with errors that say whether a request can have had an effect.
type httpConnection struct {
	sdk.Connection
	headers     http.Header
	protocol    atomic.Pointer[string] // Agreed in the handshake. The SDK tells only a connection that is not wrapped.
	tokens      *oauth.Tokens          // nil for a tool that cannot log in.
	lastToken   atomic.Pointer[string]
	greeted     atomic.Bool // It has sent initialize.
	lastFailure atomic.Pointer[deliveryError]
	lastRefusal atomic.Pointer[deliveryError] // The last failure for want of credentials.
	open        context.Context
	abandon     context.CancelFunc // Ends the requests in flight. Close does not, so each still learns its own fate.
}

// delivery is what became of one POST.
type delivery struct {
	tried, hadSession bool
	connected         atomic.Bool
	status            int
	complaint         string // What the server said with a 4xx, if that was short.
	fault             error  // Unlike the client's own error, it does not repeat the address.
	challenge         oauth.Challenge
	login             error // Why no token that the server takes could be had.
}

// traced is a copy of a request that notes when it gets a connection.
func (d *delivery) traced(request *http.Request) *http.Request {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { d.connected.Store(true) }}
	return request.Clone(httptrace.WithClientTrace(request.Context(), trace))
}

type deliveryKey struct{}

// deliveryError is a message that got no MCP answer.
type deliveryError struct {
	*delivery
	cause error
}

func dial(ctx context.Context, address string, headers http.Header, tokens *oauth.Tokens) (*httpConnection, error) {
	c := &httpConnection{headers: headers, tokens: tokens}
	transport := sdk.StreamableClientTransport{
		Endpoint: address, HTTPClient: &http.Client{Transport: c, CheckRedirect: stayOnOrigin},
		MaxEventSize: longestMessage, DisableStandaloneSSE: true,
	}
	var err error
	if c.Connection, err = transport.Connect(ctx); err != nil {
		return nil, err
	}
	c.open, c.abandon = context.WithCancel(context.Background())
	return c, nil
}

// stayOnOrigin keeps the headers, session and arguments for the approved address.
func stayOnOrigin(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if len(earlier) > mostRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || !strings.EqualFold(next.URL.Host, first.URL.Host) {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c *httpConnection) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if request.Method == http.MethodDelete {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, courtesyLimit)
		defer cancel()
	}
	post, tracked := ctx.Value(deliveryKey{}).(*delivery)
	if !tracked || request.Method != http.MethodPost {
		post = &delivery{}
	}
	request = request.Clone(ctx)
	maps.Copy(request.Header, c.headers)
	if mirrored, isCall := ctx.Value(paramHeadersKey{}).(http.Header); isCall && request.Header.Get(methodHeader) == "tools/call" {
		maps.Copy(request.Header, mirrored)
	}
	if protocol := c.protocol.Load(); protocol != nil && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, *protocol)
	}
	post.tried, post.hadSession, post.status = true, request.Header.Get(sessionHeader) != "", 0
	response, err := c.sendWithToken(request, post)
	if post.fault = err; err != nil {
		return nil, err
	}
	post.status, post.challenge = response.StatusCode, oauth.ChallengeIn(response.Header)
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, longestMessage)
	}
	if response.StatusCode/100 == 4 {
		body, _ := io.ReadAll(response.Body) // The status says enough without it.
		_ = response.Body.Close()
		response.Body, post.complaint = io.NopCloser(bytes.NewReader(body)), complaintIn(body)
	}
	return response, nil
}

// saysTooLong goes by the words, as the SDK keeps only those of a failed read.
func saysTooLong(err error) bool {
	return strings.Contains(err.Error(), new(http.MaxBytesError).Error()) || strings.Contains(err.Error(), "SSE event exceeded")
}

// complaintIn never cuts the text short, as half a secret would escape masking.
func complaintIn(body []byte) string {
	var refusal struct {
		Error jsonrpc.Error `json:"error"`
	}
	_ = json.Unmarshal(body, &refusal) // Other bodies are shown as they are.
	if text := cmp.Or(refusal.Error.Message, string(body)); len(text) <= longestComplaint {
		return strings.TrimSpace(strings.ToValidUTF8(text, ""))
	}
	return ""
}

func (c *httpConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	// The answer is read under this context after Write has returned.
	post := &delivery{}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, deliveryKey{}, post))
	release := context.AfterFunc(c.open, cancel)
	context.AfterFunc(ctx, func() { release() })
	if request, isRequest := message.(*jsonrpc.Request); isRequest {
		switch request.Method {
		case "notifications/cancelled":
			defer time.AfterFunc(courtesyLimit, cancel).Stop()
		case "initialize":
			c.lastFailure.Store(nil) // What became of server/discover no longer matters.
			c.greeted.Store(true)
		}
	}
	if err := c.Connection.Write(ctx, message); err != nil {
		failure := &deliveryError{post, err}
		if post.tried {
			c.lastFailure.Store(failure)
		}
		if failure.unauthorized() {
			c.lastRefusal.Store(failure)
		}
		return failure
	}
	return nil
}

func (c *httpConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if response, isResponse := message.(*jsonrpc.Response); isResponse && c.protocol.Load() == nil {
		var handshake struct {
			ProtocolVersion string `json:"protocolVersion"`
		}
		if json.Unmarshal(response.Result, &handshake) == nil && handshake.ProtocolVersion != "" {
			c.protocol.Store(&handshake.ProtocolVersion)
		}
	}
	return message, err
}

func (e *deliveryError) Unwrap() error { return e.cause }

func (e *deliveryError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("it answered HTTP %d %s", e.status, http.StatusText(e.status)))
	switch {
	case e.login != nil:
		return e.login.Error()
	case e.fault != nil:
		return "the connection failed: " + e.fault.Error()
	case !e.tried:
		return "its session has ended"
	case e.status/100 == 2:
		return "its answer is not MCP"
	case e.status/100 == 3:
		return status + ", a redirect that is not followed"
	case e.complaint != "":
		return status + " (" + e.complaint + ")"
	}
	return status
}

// mayHaveRun is false only if the request never left, or was turned away.
func (e *deliveryError) mayHaveRun() bool {
	turnedAway := e.status/100 == 4 && e.status != http.StatusRequestTimeout ||
		e.status == http.StatusTemporaryRedirect || e.status == http.StatusPermanentRedirect
	return e.connected.Load() && !turnedAway
}

// expired means that the server no longer knows the session. The specification
// says 404, but servers built on its examples answer 400.
func (e *deliveryError) expired() bool {
	return e.hadSession && (e.status == http.StatusNotFound ||
		e.status == http.StatusBadRequest && strings.Contains(strings.ToLower(e.complaint), "session"))
}

func (e *deliveryError) unauthorized() bool {
	return e.login != nil || e.status == http.StatusUnauthorized || e.status == http.StatusForbidden
}
