package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/exitcode"
)

const (
	// handshakeProtocol is the last revision that opens with initialize. Later
	// ones open with server/discover, on which older servers exit or fall silent.
	handshakeProtocol = "2025-11-25"
	newestProtocol    = "" // The SDK's choice.
)

// server is one running tool.
type server struct {
	tool      Definition
	limits    timeouts
	secrets   *masker
	stdio     *stdioConnection
	verbatim  *verbatimConnection
	session   *mcp.ClientSession
	functions []Function
}

// start runs the server and lists its functions. If it fails, nothing is left running.
func (s *server) start(ctx context.Context, env []string) error {
	limited, cancel := context.WithTimeout(ctx, s.limits.start)
	defer cancel()
	err := s.connect(limited, env, handshakeProtocol)
	if refusesHandshake(err) {
		s.stop()
		err = s.connect(limited, env, newestProtocol)
	}
	if err == nil {
		s.functions, err = s.listFunctions(limited)
	}
	if err == nil {
		return nil
	}
	defer s.stop()
	if ctx.Err() != nil {
		return exitcode.From(ctx.Err())
	}
	return s.startFailure(err)
}

func (s *server) connect(ctx context.Context, env []string, protocol string) error {
	s.stdio, s.session = nil, nil
	stdio, err := spawn(s.tool.Stdio, env)
	if err != nil {
		return err
	}
	s.stdio, s.verbatim = stdio, newVerbatimConnection(stdio)
	client := mcp.NewClient(&mcp.Implementation{Name: "fruxon", Version: "1"}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},                  // The default offers roots, which servers then wait for.
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // It would send a call again.
	})
	s.session, err = client.Connect(ctx, s.verbatim, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	return err
}

func refusesHandshake(err error) bool {
	var refusal *jsonrpc.Error
	return errors.As(err, &refusal) &&
		(refusal.Code == jsonrpc.CodeMethodNotFound || refusal.Code == mcp.CodeUnsupportedProtocolVersion)
}

func (s *server) startFailure(cause error) error {
	failure := func(what string) *exitcode.Error {
		what = s.secrets.text(what) + "."
		if s.stdio != nil {
			what += s.stdio.output.sentence(s.secrets)
		}
		return exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s did not start: %s", s.tool.Name, what)
	}
	// A run's errors reach other people, so they do not repeat the arguments.
	redefine := fmt.Sprintf("fruxon tools add %s --replace --command <program>", s.tool.Name)
	what := cause.Error()
	switch {
	case s.stdio == nil:
		return failure(what).WithHint("Install the program, or define another with: %s", redefine)
	case errors.Is(cause, context.DeadlineExceeded):
		return failure(fmt.Sprintf("no answer within %s", s.limits.start)).AsRetryable().
			WithHint("Check that the command in `fruxon tools list` speaks MCP on stdio. If it is only slow, raise %s.", startTimeoutVariable)
	case isDisconnection(cause):
		what = "it ended (" + s.stdio.ending() + ")"
	}
	return failure(what).WithHint("Try the command in `fruxon tools list` by hand. It gets only the variables declared with --env; correct it with: %s", redefine)
}

func isDisconnection(err error) bool {
	var brokenPipe *fs.PathError
	return errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) || errors.As(err, &brokenPipe)
}

// stop ends the process first, as the session would wait for calls in flight.
func (s *server) stop() {
	if s.stdio != nil {
		_ = s.stdio.Close()
	}
	if s.session != nil {
		_ = s.session.Close() // It reports only that the server has gone.
	}
}
