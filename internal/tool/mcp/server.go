package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/oauth"
)

// The reasons for which a defined tool cannot be used.
const (
	ReasonStartFailed  = "start_failed"
	ReasonUnauthorized = "tool_unauthorized" // A server with a URL refused the tool's headers.
)

// server is one tool of a run, running or held until it is needed.
type server struct {
	tool    catalog.Definition
	grant   catalog.Grant
	limits  timeouts
	secrets *redact.Masker
	cache   functionCache
	offered []Function // What the run was told. It never changes.
	// instructions came with the offered functions.
	instructions string
	slowStart    bool
	loginFailure atomic.Pointer[exitcode.Error]

	*instance
	giveBack func() // Set if the instance is a Holder's, which other runs share.
}

// instance is the started part of a server. It holds nothing that is one run's own.
type instance struct {
	tokens       *oauth.Tokens  // nil for a tool that cannot log in.
	tokenSecrets *redact.Masker // Learns each token that passes through.

	alive   context.Context // Ends at stop, and with it a start in progress.
	retire  context.CancelFunc
	scripts sync.WaitGroup  // The calls of a tool file's functions that are in flight.
	scratch confine.Scratch // Those calls share it, for as long as the run or the sandbox holds the tool.
	started atomic.Bool
	spent   atomic.Bool // No further run should be given it.

	turn    chan struct{} // A lock on the rest, for which the wait can be cancelled.
	link    *link
	current []Function // What the server last listed.
	lapsed  []*link    // Sessions that were replaced, on which calls may still be in flight.
	failure error      // Why it did not start. That is not tried twice.
}

func newServer(home string, tool catalog.Definition, given catalog.Grant, secrets *redact.Masker) (*server, error) {
	limits, err := readTimeouts()
	if err != nil {
		return nil, err
	}
	alive, retire := context.WithCancel(context.Background())
	return &server{
		tool: tool, grant: given, limits: limits, secrets: secrets,
		cache:    newFunctionCache(home, tool, given),
		instance: &instance{alive: alive, retire: retire, turn: make(chan struct{}, 1)},
	}, nil
}

// learnFunctions starts the server, unless it may be held and its functions are cached.
func (s *server) learnFunctions(ctx context.Context, mayHold bool) error {
	if s.isScripts() {
		s.offered = s.scriptFunctions()
		return nil
	}
	if mayHold && !s.started.Load() {
		cached := s.cache.read()
		s.offered, s.instructions, s.slowStart = cached.Functions, cached.Instructions, cached.SlowStart
	}
	if len(s.offered) > 0 {
		return nil
	}
	opened, functions, err := s.ready(ctx, nil)
	if err == nil {
		s.offered, s.instructions = functions, s.instructionsOf(opened)
		s.slowStart = opened.slowStart
	}
	return err
}

// ready starts the server if need be, and returns its session and present
// functions. A session that is given as lapsed is replaced.
func (s *server) ready(ctx context.Context, lapsed *link) (*link, []Function, error) {
	if err := s.takeTurn(ctx); err != nil {
		return nil, nil, err
	}
	defer func() { <-s.turn }()
	limited, cancel := context.WithTimeout(ctx, s.limits.start)
	defer cancel()
	defer context.AfterFunc(s.alive, cancel)()
	switch {
	case ctx.Err() != nil || s.alive.Err() != nil:
		return nil, nil, exitcode.From(cmp.Or(ctx.Err(), s.alive.Err()))
	case s.failure != nil:
		return nil, nil, s.failure
	}
	if s.isShared() && s.link != nil && s.link.stdio != nil && s.link.stdio.ended.Load() {
		s.link.close()
		s.link = nil
	}
	if s.link != nil && s.link != lapsed {
		err := s.followChanges(limited)
		if err == nil {
			return s.link, s.current, nil
		}
		if ctx.Err() != nil {
			return nil, nil, exitcode.From(ctx.Err()) // The session is sound, and may be other runs' too.
		}
		if s.tool.URL == "" {
			s.spent.Store(true)
			return nil, nil, exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s changed its functions, and then failed: %s.",
				s.tool.Name, s.secrets.Document(err.Error()))
		}
	}
	if s.link != nil {
		s.lapsed, s.link = append(s.lapsed, s.link), nil
	}
	if len(s.lapsed) >= mostLapsed {
		s.spent.Store(true)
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
	s.spent.Store(true)
	return nil, nil, s.failure
}

// takeTurn waits for a start by another call or run. That has a limit of its own, so only a queue of them outlasts this one.
func (s *server) takeTurn(ctx context.Context) error {
	limit := time.NewTimer(2 * s.limits.start)
	defer limit.Stop()
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return exitcode.From(ctx.Err())
	case <-limit.C:
		return exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s did not start: earlier attempts are still waiting for it.", s.tool.Name).
			AsRetryable().WithHint("See why with: fruxon tools list %s", s.tool.Name)
	}
}

func (s *server) start(ctx context.Context) (*link, error) {
	began := time.Now()
	opened, err := openLink(ctx, s.tool, s.grant, s.tokens)
	if err != nil {
		return opened, err
	}
	functions, err := s.listFunctions(ctx, opened)
	if err == nil {
		s.link, s.current = opened, functions
		opened.slowStart = time.Since(began) > slowStart
		s.started.Store(true)
		s.cache.write(cachedFunctions{Functions: functions, Instructions: s.instructionsOf(opened), SlowStart: opened.slowStart})
		if s.tokens != nil {
			s.tokens.Accepted(ctx)
		}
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
		return exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s did not start: %s.%s",
			s.tool.Name, s.secrets.Document(what), opened.lastOutput(s.secrets))
	}
	// A run's errors reach other people, so they do not repeat the arguments.
	redefine := fmt.Sprintf("fruxon tools add %s --replace --command <program>", s.tool.Name)
	if s.tool.File != nil {
		redefine = "fruxon tools install " + s.tool.Name + ", after editing " + s.tool.File.Path
	}
	what := cause.Error()
	switch {
	case exitcode.HasReason(cause, confine.ReasonInvalidPolicy):
		return cause
	case opened.stdio == nil:
		return failure(what).WithHint("Install the program, or define another with: %s", redefine)
	case !opened.stdio.answered.Load():
		return s.strangerFailure(opened, cause, redefine)
	case errors.Is(cause, context.DeadlineExceeded):
		return failure(fmt.Sprintf("no answer within %s", s.limits.start)).AsRetryable().
			WithHint("Check that the command in `fruxon tools list` speaks MCP on stdio. If it is only slow, raise %s.", startTimeoutVariable)
	case isDisconnection(cause):
		what = "it ended (" + opened.stdio.ending() + ")"
	}
	return failure(what).WithHint("%s", s.howToMend(redefine))
}

// howToMend is the next step for a command that failed by itself.
func (s *server) howToMend(redefine string) string {
	if s.tool.RunsConfined() {
		return "It is confined, and `fruxon tools get " + s.tool.Name + "` shows what it may reach. " +
			"If it needs more, add it again with --replace and --allow-read, --allow-write or --allow-network."
	}
	return "Try the command in `fruxon tools list` by hand. It gets only the variables declared with --env; correct it with: " + redefine
}

func (s *server) connectFailure(cause error) error {
	failure := func(code exitcode.Code, reason, what string) *exitcode.Error {
		return exitcode.New(code, reason, "The tool %s could not be reached: %s.", s.tool.Name, s.secrets.Document(what)).
			WithHint("Check that the address in `fruxon tools get %s` serves MCP over Streamable HTTP. If it has moved, add it again with --replace.", s.tool.Name)
	}
	var undelivered *deliveryError
	switch {
	case errors.As(cause, &undelivered) && undelivered.login != nil && !errors.Is(undelivered.login, context.DeadlineExceeded):
		return undelivered.login
	case errors.Is(cause, context.DeadlineExceeded):
		return failure(exitcode.Network, ReasonStartFailed, fmt.Sprintf("no answer within %s (%s)", s.limits.start, startTimeoutVariable)).AsRetryable()
	case !errors.As(cause, &undelivered):
		return failure(exitcode.Server, ReasonStartFailed, cause.Error())
	case undelivered.unauthorized():
		return failure(exitcode.Auth, ReasonUnauthorized, undelivered.Error()).WithHint("%s", howToAuthorize(s.tool))
	case undelivered.fault != nil:
		return failure(exitcode.Network, ReasonStartFailed, undelivered.Error()).AsRetryable()
	}
	return failure(exitcode.Server, ReasonStartFailed, undelivered.Error())
}

func howToAuthorize(d catalog.Definition) string {
	if len(d.Env) == 0 {
		return "It wants credentials. Add the tool again with --header Authorization and --replace, then store the header's value."
	}
	return "A header's value is sent whole, so it must include any scheme, such as Bearer. " +
		"Pipe a valid one to: fruxon tools secret set " + d.Name + " " + d.Env[0].Name + " --stdin"
}

func isDisconnection(err error) bool {
	var brokenPipe *fs.PathError
	return errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed) || errors.As(err, &brokenPipe)
}

func (s *server) stop() {
	if s.isShared() {
		s.giveBack()
		return
	}
	s.retire()
	defer s.scratch.Remove()
	defer s.scripts.Wait()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	for _, session := range append(s.lapsed, s.link) {
		if session != nil {
			session.close()
		}
	}
	if s.tokens != nil {
		s.tokens.Close()
	}
}
