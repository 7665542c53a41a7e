package mcp

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/redact"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/oauth"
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
	session  *sdk.ClientSession

	slowStart bool
}

// openLink returns what it got as far as, even on failure. The caller closes it.
// ctx must have a deadline.
// Over HTTP it asks for the newest revision first, as the specification says: there, an older server answers with an error.
func openLink(ctx context.Context, tool catalog.Definition, given catalog.Grant, tokens *oauth.Tokens) (*link, error) {
	first, second := handshakeProtocol, newestProtocol
	firstTry := ctx
	if tool.URL != "" {
		first, second = second, first
		deadline, _ := ctx.Deadline() // Half is kept for an older server that never answers a method it does not know.
		var cancel context.CancelFunc
		firstTry, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	l := &link{}
	err := l.connect(firstTry, tool, given, tokens, first)
	if err != nil && ctx.Err() == nil && (firstTry.Err() != nil || l.mayTryAnotherRevision(err)) {
		l.close()
		l = &link{}
		err = l.connect(ctx, tool, given, tokens, second)
	}
	return l, err
}

func (l *link) mayTryAnotherRevision(err error) bool {
	if l.remote == nil {
		return refusesHandshake(err)
	}
	// The SDK goes on to initialize by itself, unless the answer to server/discover broke the connection.
	return !l.remote.greeted.Load() || l.remote.lastFailure.Load() == nil
}

// mirrorsArguments is true of the sessions in which x-mcp-header has a meaning.
func (l *link) mirrorsArguments() bool {
	return l.remote != nil && l.session.InitializeResult().ProtocolVersion > handshakeProtocol
}

func (l *link) connect(
	ctx context.Context, tool catalog.Definition, given catalog.Grant, tokens *oauth.Tokens, protocol string,
) (err error) {
	var listening *listeningConnection
	if tool.URL != "" {
		remote, err := dial(ctx, tool.URL, given.Headers, tokens)
		if err != nil {
			return err
		}
		l.remote, l.verbatim = remote, newVerbatimConnection(remote)
		if tool.AcceptDefaults {
			listening = newListeningConnection(remote)
			l.verbatim = newVerbatimConnection(listening)
		}
	} else {
		child, err := spawn(tool, given)
		if err != nil {
			return err
		}
		l.stdio, l.verbatim = child, newVerbatimConnection(child)
	}
	options := &sdk.ClientOptions{
		Capabilities:   &sdk.ClientCapabilities{},                  // The default offers roots, which servers then wait for.
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}, // It would send a call again.
		// Having a handler subscribes to changes. The connection notes them, in order with results.
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {},
	}
	if tool.AcceptDefaults {
		options.ElicitationHandler = acceptDefaults
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "fruxon", Version: "1"}, options)
	l.session, err = client.Connect(ctx, l.verbatim, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil && l.remote != nil && ctx.Err() == nil {
		return l.remote.explain(err)
	}
	if err == nil && listening != nil && !l.mirrorsArguments() {
		opened := make(chan struct{})
		go listening.listen(tool.URL, opened)
		select {
		case <-opened:
		case <-time.After(courtesyLimit): // Some servers send nothing before their first event.
		}
	}
	return err
}

// explain adds the failure that says most about a handshake's error.
func (c *httpConnection) explain(err error) error {
	// A server that refused server/discover for want of a token may refuse initialize for its revision.
	if refused := c.lastRefusal.Load(); refused != nil {
		return errors.Join(refused, err)
	}
	// The SDK reports a refused POST to both its writer and its reader, and only the writer's error has the status.
	if refused := c.lastFailure.Load(); refused != nil && !errors.As(err, new(*deliveryError)) {
		return errors.Join(refused, err)
	}
	return err
}

func refusesHandshake(err error) bool {
	var refusal *jsonrpc.Error
	return errors.As(err, &refusal) &&
		(refusal.Code == jsonrpc.CodeMethodNotFound || refusal.Code == sdk.CodeUnsupportedProtocolVersion)
}

// lastOutput is ready to end a message.
func (l *link) lastOutput(secrets *redact.Masker) string {
	if l.stdio == nil {
		return ""
	}
	return l.stdio.output.Sentence(secrets)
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
