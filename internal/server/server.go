// Package server answers the operations of package api over HTTP.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
)

// maxRequestBytes leaves room for the largest file that the CLI reads, once escaped.
const maxRequestBytes = 64 << 20

// lookAheadMs is well under a second, the shortest life of a gate, so one that opens after a look cannot expire before the next.
const lookAheadMs = 100

// Server routes requests. Whoever wraps it says who is calling, with WithPrincipal.
type Server struct {
	version   string
	app       *App
	endpoints []endpoint
	// quietUntil is a time before which no gate expires.
	quietUntil atomic.Int64
}

type endpoint struct {
	api.Route
	shape Shape
	serve func(ctx context.Context, w http.ResponseWriter, call call) error
}

// call is one request that has been routed.
type call struct {
	who     api.Principal
	route   api.Route
	wire    api.Wire
	request *http.Request // Its body has been read.
}

type principalKey struct{}

// WithPrincipal names the caller. No header can.
func WithPrincipal(ctx context.Context, who api.Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, who)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set(api.EngineHeader, s.version)
	if err := s.serve(w, request); err != nil {
		refuse(w, request, orKeyEnded(request.Context(), orStopping(request.Context(), err)))
	}
}

// orStopping keeps a read that the server's stop cut short from looking like a cancelled run, which nobody would follow further.
func orStopping(ctx context.Context, err error) error {
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), runner.ErrShutdown) {
		return runner.ErrShutdown
	}
	return err
}

func (s *Server) serve(w http.ResponseWriter, request *http.Request) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = exitcode.Panicked(fault, debug.Stack())
		}
	}()
	who, known := request.Context().Value(principalKey{}).(api.Principal)
	if !known {
		return exitcode.New(exitcode.Auth, api.ReasonNoKey, "The request names no caller.")
	}
	found, wire, err := s.route(request, who)
	if err != nil {
		return err
	}
	if found.Scope != api.AnyKey && !who.Can(found.Scope) {
		return missingScope(found.Scope, who)
	}
	wire.Body, err = io.ReadAll(http.MaxBytesReader(w, request.Body, maxRequestBytes))
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return exitcode.New(exitcode.Validation, "request_too_large", "The request is larger than %d MiB.", maxRequestBytes>>20).WithHint("Send less.")
	} else if err != nil {
		return err
	}
	if excess := jsontext.MessageExtent.Check(wire.Body); excess != nil && !found.Upload {
		return exitcode.New(exitcode.Validation, excess.Reason, "The request holds %s.", excess.Problem).WithHint("Flatten it, or send bulk data as text.")
	}
	ctx := request.Context()
	if err := s.app.Door.MayChange(ctx, who, found.Route, wire.Path); err != nil {
		return err
	}
	if err := s.catchUpWithClock(ctx, found.Route); err != nil {
		return err
	}
	return found.serve(ctx, w, call{who: who, route: found.Route, wire: wire, request: request})
}

// catchUpWithClock expires gates before a request about runs, where no server does that each second.
func (s *Server) catchUpWithClock(ctx context.Context, route api.Route) error {
	if s.app.Runner.Background || route.Scope != api.ReadTraces && route.Scope != api.ExecuteAgents {
		return nil
	}
	now := db.Now()
	if now < s.quietUntil.Load() {
		return nil
	}
	due, err := s.app.Stores.Gates.AnyDueBy(ctx, now+lookAheadMs)
	if err != nil {
		return err
	}
	if due {
		return s.app.Runner.ExpireGates(ctx)
	}
	s.quietUntil.Store(now + lookAheadMs)
	return nil
}

func (s *Server) route(request *http.Request, who api.Principal) (endpoint, api.Wire, error) {
	rest, prefixed := strings.CutPrefix(request.URL.EscapedPath(), api.TenantPrefix)
	tenant, path, _ := strings.Cut(rest, "/")
	if name, _ := url.PathUnescape(tenant); prefixed && name != cmp.Or(who.Name, who.Workspace) {
		return endpoint{}, api.Wire{}, exitcode.New(exitcode.Auth, "wrong_workspace", "This key belongs to the workspace %s.", cmp.Or(who.Name, who.Workspace))
	}
	path = "/" + path
	for _, candidate := range s.endpoints {
		fixed, _, _ := strings.Cut(candidate.Path, "{")
		if !prefixed || candidate.Method != request.Method || !strings.HasPrefix(path, fixed) {
			continue
		}
		if values, matches := candidate.Match(path); matches {
			// URL.Query would drop what it cannot read, and a filter that is lost looks like an answer.
			query, err := url.ParseQuery(request.URL.RawQuery)
			if err != nil {
				return endpoint{}, api.Wire{}, exitcode.New(exitcode.Validation, "invalid_query", "The request's query cannot be read: %w.", err).WithHint("Escape its values, and send at most 10,000.")
			}
			return candidate, api.Wire{Path: values, Query: query, Header: request.Header}, nil
		}
	}
	return endpoint{}, api.Wire{}, exitcode.New(exitcode.NotFound, "route_not_found", "This server has no route %s %s.", request.Method, request.URL.Path).
		WithHint("It may be older than the client.")
}

func refuse(w http.ResponseWriter, request *http.Request, err error) {
	failure := exitcode.From(err)
	status := statusOf(failure)
	AskToWait(w, failure)
	if RefuseAsOpenAI(w, request, status, failure) {
		return
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	problem := api.Problem{Title: http.StatusText(status), Status: status, Detail: failure.Message, Error: *failure, RunNotes: notesOf(err)}
	_, _ = w.Write(jsontext.Of(problem)) // The caller may have gone.
}

// AskToWait tells the caller how long to wait, if the failure says.
func AskToWait(w http.ResponseWriter, failure *exitcode.Error) {
	if seconds := int(failure.RetryAfter.Seconds()); seconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
}

func missingScope(needed api.Scope, who api.Principal) error {
	refusal := exitcode.New(exitcode.Auth, api.ReasonMissingScope, "This needs the scope %s.", needed)
	if slices.Equal(who.Scopes, []api.Scope{api.ExecuteAgents}) {
		// A narrower preset may hold the scope, but would run no agent.
		preset := "builder"
		if scopes, _ := api.PresetScopes(preset); !slices.Contains(scopes, needed) {
			preset = api.PresetFor(needed)
		}
		return refusal.WithHint("This key only runs agents: fruxon agents run AGENT. For more, ask an admin for a key of the preset %s.", preset)
	}
	return refusal.WithHint("Ask an admin for a key of the preset %s.", api.PresetFor(needed))
}
