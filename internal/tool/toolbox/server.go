package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/exitcode"
)

// server is one tool of a run, running or held until it is needed.
type server struct {
	tool    Definition
	grant   grant
	limits  timeouts
	secrets *masker
	cache   functionCache
	offered []Function // What the run was told. It never changes.

	alive   context.Context // Ends at stop, and with it a start in progress.
	retire  context.CancelFunc
	mutex   sync.Mutex
	link    *link
	current []Function // What the server last listed.
	lapsed  []*link    // Sessions that were replaced, on which calls may still be in flight.
	failure error      // Why it did not start. That is not tried twice.
}

// ready starts the server if need be, and returns its session and present
// functions. A session that is given as lapsed is replaced.
func (s *server) ready(ctx context.Context, lapsed *link) (*link, []Function, error) {
	limited, cancel := context.WithTimeout(ctx, s.limits.start)
	defer cancel()
	defer context.AfterFunc(s.alive, cancel)()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case ctx.Err() != nil || s.alive.Err() != nil:
		return nil, nil, exitcode.From(cmp.Or(ctx.Err(), s.alive.Err()))
	case s.failure != nil:
		return nil, nil, s.failure
	}
	if s.link != nil && s.link != lapsed {
		err := s.followChanges(limited)
		if err == nil {
			return s.link, s.current, nil
		}
		if s.tool.URL == "" {
			return nil, nil, exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s changed its functions, and then failed: %s.", s.tool.Name, s.secrets.text(err.Error()))
		}
	}
	if s.link != nil {
		s.lapsed, s.link = append(s.lapsed, s.link), nil
	}
	opened, err := s.start(limited)
	if err == nil {
		return s.link, s.current, nil
	}
	defer opened.close()
	if interrupted := cmp.Or(ctx.Err(), s.alive.Err()); interrupted != nil {
		return nil, nil, exitcode.From(interrupted)
	}
	s.cache.forget() // So that the next run learns of it at its start.
	if s.tool.URL != "" {
		return nil, nil, s.connectFailure(err)
	}
	s.failure = s.startFailure(opened, err)
	return nil, nil, s.failure
}

func (s *server) start(ctx context.Context) (*link, error) {
	opened, err := openLink(ctx, s.tool, s.grant)
	if err != nil {
		return opened, err
	}
	functions, err := s.listFunctions(ctx, opened)
	if err == nil {
		s.link, s.current = opened, functions
		s.cache.write(functions)
	}
	return opened, err
}

// followChanges lists the functions again if the server has announced a change.
func (s *server) followChanges(ctx context.Context) error {
	if !s.link.verbatim.listChanged.Load() {
		return nil
	}
	functions, err := s.listFunctions(ctx, s.link)
	if err != nil {
		s.link.verbatim.listChanged.Store(true)
		return err
	}
	s.current = functions
	return nil
}

func (s *server) startFailure(opened *link, cause error) error {
	failure := func(what string) *exitcode.Error {
		return exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s did not start: %s.%s", s.tool.Name, s.secrets.text(what), opened.lastOutput(s.secrets))
	}
	// A run's errors reach other people, so they do not repeat the arguments.
	redefine := fmt.Sprintf("fruxon tools add %s --replace --command <program>", s.tool.Name)
	what := cause.Error()
	switch {
	case opened.stdio == nil:
		return failure(what).WithHint("Install the program, or define another with: %s", redefine)
	case errors.Is(cause, context.DeadlineExceeded):
		return failure(fmt.Sprintf("no answer within %s", s.limits.start)).AsRetryable().
			WithHint("Check that the command in `fruxon tools list` speaks MCP on stdio. If it is only slow, raise %s.", startTimeoutVariable)
	case isDisconnection(cause):
		what = "it ended (" + opened.stdio.ending() + ")"
	}
	return failure(what).WithHint("Try the command in `fruxon tools list` by hand. It gets only the variables declared with --env; correct it with: %s", redefine)
}

func (s *server) connectFailure(cause error) error {
	failure := func(code exitcode.Code, reason, what string) *exitcode.Error {
		return exitcode.New(code, reason, "The tool %s could not be reached: %s.", s.tool.Name, s.secrets.text(what)).
			WithHint("Check that the address in `fruxon tools get %s` serves MCP over Streamable HTTP. If it has moved, add it again with --replace.", s.tool.Name)
	}
	var undelivered *deliveryError
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		return failure(exitcode.Network, ReasonStartFailed, fmt.Sprintf("no answer within %s (%s)", s.limits.start, startTimeoutVariable)).AsRetryable()
	case !errors.As(cause, &undelivered):
		return failure(exitcode.Server, ReasonStartFailed, cause.Error())
	case undelivered.unauthorized():
		return failure(exitcode.Auth, ReasonUnauthorized, undelivered.Error()).WithHint("%s", s.tool.howToAuthorize())
	case undelivered.fault != nil:
		return failure(exitcode.Network, ReasonStartFailed, undelivered.Error()).AsRetryable()
	}
	return failure(exitcode.Server, ReasonStartFailed, undelivered.Error())
}

// ReasonUnauthorized means that a server with a URL refused the tool's headers.
const ReasonUnauthorized = "tool_unauthorized"

func (d Definition) howToAuthorize() string {
	if len(d.Env) == 0 {
		return "It wants credentials. Add the tool again with --header Authorization and --replace, then store the header's value."
	}
	return "A header's value is sent whole, so it must include any scheme, such as Bearer. Pipe a valid one to: fruxon tools secret set " + d.Name + " " + d.Env[0].Name + " --stdin"
}

func isDisconnection(err error) bool {
	var brokenPipe *fs.PathError
	return errors.Is(err, io.EOF) || errors.Is(err, mcp.ErrConnectionClosed) || errors.As(err, &brokenPipe)
}

func (s *server) stop() {
	s.retire()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, session := range append(s.lapsed, s.link) {
		if session != nil {
			session.close()
		}
	}
}
