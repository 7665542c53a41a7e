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
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// maxRequestBytes leaves room for the largest file that the CLI reads, once escaped.
const maxRequestBytes = 64 << 20

// Server routes requests. Whoever wraps it says who is calling, with WithPrincipal.
type Server struct {
	version   string
	endpoints []endpoint
}

type endpoint struct {
	api.Route
	shape Shape
	serve func(ctx context.Context, w http.ResponseWriter, who api.Principal, wire api.Wire) error
}

type principalKey struct{}

// WithPrincipal names the caller. No header can.
func WithPrincipal(ctx context.Context, who api.Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, who)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set(api.EngineHeader, s.version)
	if err := s.serve(w, request); err != nil {
		refuse(w, exitcode.From(err))
	}
}

func (s *Server) serve(w http.ResponseWriter, request *http.Request) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = exitcode.Panicked(fault, debug.Stack())
		}
	}()
	who, known := request.Context().Value(principalKey{}).(api.Principal)
	if !known {
		return exitcode.New(exitcode.Auth, "no_key", "The request names no caller.")
	}
	found, wire, err := s.route(request, who)
	if err != nil {
		return err
	}
	if !who.Admin && found.Scope != api.AnyKey && !slices.Contains(who.Scopes, found.Scope) {
		return missingScope(found.Scope, who)
	}
	wire.Body, err = io.ReadAll(http.MaxBytesReader(w, request.Body, maxRequestBytes))
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return exitcode.New(exitcode.Validation, "request_too_large", "The request is larger than %d MiB.", maxRequestBytes>>20).WithHint("Send less.")
	} else if err != nil {
		return err
	}
	if excess := jsontext.MessageExtent.Check(wire.Body); excess != nil {
		return exitcode.New(exitcode.Validation, excess.Reason, "The request holds %s.", excess.Problem).WithHint("Flatten it, or send bulk data as text.")
	}
	return found.serve(request.Context(), w, who, wire)
}

func (s *Server) route(request *http.Request, who api.Principal) (endpoint, api.Wire, error) {
	rest, prefixed := strings.CutPrefix(request.URL.EscapedPath(), api.TenantPrefix)
	tenant, path, _ := strings.Cut(rest, "/")
	if name, _ := url.PathUnescape(tenant); prefixed && name != cmp.Or(who.Name, who.Workspace) {
		return endpoint{}, api.Wire{}, exitcode.New(exitcode.Auth, "wrong_workspace", "This key belongs to the workspace %s.", cmp.Or(who.Name, who.Workspace))
	}
	for _, candidate := range s.endpoints {
		if !prefixed || candidate.Method != request.Method {
			continue
		}
		if values, matches := candidate.Match("/" + path); matches {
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

func refuse(w http.ResponseWriter, failure *exitcode.Error) {
	status := statusOf(failure)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_, _ = w.Write(jsontext.Of(api.Problem{Title: http.StatusText(status), Status: status, Detail: failure.Message, Error: *failure})) // The caller may have gone.
}

func missingScope(needed api.Scope, who api.Principal) error {
	refusal := exitcode.New(exitcode.Auth, "missing_scope", "This needs the scope %s.", needed)
	if slices.Equal(who.Scopes, []api.Scope{api.ExecuteAgents}) {
		return refusal.WithHint(`This key only runs agents: echo '{"parameters": {}}' | fruxon api POST agents/AGENT:execute --file - --yes. For more, ask an admin for a key of the preset %s.`, api.PresetFor(needed))
	}
	return refusal.WithHint("Ask an admin for a key of the preset %s.", api.PresetFor(needed))
}
