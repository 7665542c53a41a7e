package toolbox

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// handshakeProtocol is the last revision that opens with initialize. Later
	// ones open with server/discover, on which older servers exit or fall silent.
	handshakeProtocol = "2025-11-25"
	newestProtocol    = "" // The SDK's choice.
)

// link is one MCP session with a server.
type link struct {
	stdio    *stdioConnection // Either this or remote is nil.
	remote   *httpConnection
	verbatim *verbatimConnection
	session  *mcp.ClientSession
}

// openLink returns what it got as far as, even on failure. The caller closes it.
func openLink(ctx context.Context, tool Definition, given grant) (*link, error) {
	l := &link{}
	err := l.connect(ctx, tool, given, handshakeProtocol)
	if refusesHandshake(err) {
		l.close()
		l = &link{}
		err = l.connect(ctx, tool, given, newestProtocol)
	}
	return l, err
}

func (l *link) connect(ctx context.Context, tool Definition, given grant, protocol string) (err error) {
	if tool.URL != "" {
		remote, err := dial(ctx, tool.URL, given.headers)
		if err != nil {
			return err
		}
		l.remote, l.verbatim = remote, newVerbatimConnection(remote)
	} else {
		child, err := spawn(tool.Stdio, given.env)
		if err != nil {
			return err
		}
		l.stdio, l.verbatim = child, newVerbatimConnection(child)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "fruxon", Version: "1"}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},                  // The default offers roots, which servers then wait for.
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // It would send a call again.
		// Having a handler subscribes to changes. The connection notes them, in order with results.
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {},
	})
	l.session, err = client.Connect(ctx, l.verbatim, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	// The SDK reports a refused POST to both its writer and its reader, and only the writer's error has the status.
	if err != nil && l.remote != nil && ctx.Err() == nil && !errors.As(err, new(*deliveryError)) {
		if refused := l.remote.lastFailure.Load(); refused != nil {
			return errors.Join(refused, err)
		}
	}
	return err
}

func refusesHandshake(err error) bool {
	var refusal *jsonrpc.Error
	return errors.As(err, &refusal) &&
		(refusal.Code == jsonrpc.CodeMethodNotFound || refusal.Code == mcp.CodeUnsupportedProtocolVersion)
}

// lastOutput is ready to end a message.
func (l *link) lastOutput(secrets *masker) string {
	if l.stdio == nil {
		return ""
	}
	return l.stdio.output.sentence(secrets)
}

// close ends the connection first, as the session would wait for calls in flight.
func (l *link) close() {
	if l.remote != nil {
		l.remote.abandon()
	}
	if l.verbatim != nil {
		_ = l.verbatim.Close()
	}
	if l.session != nil {
		_ = l.session.Close() // It reports only that the server has gone.
	}
}
