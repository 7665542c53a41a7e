package server

import (
	"net/http"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/keys"
)

// Public puts routes behind keys, and adds the login routes, which need none.
// nameOf gives the name under which a stored workspace is served.
func Public(routes *Server, store keys.Store, nameOf func(stored string) string) http.Handler {
	logins := logins{store, nameOf}
	watch := &keyWatch{store: store, inUse: map[string]*watchedKey{}}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set(api.EngineHeader, routes.version)
		if answer := logins.route(request); answer != nil {
			w.Header().Set("Cache-Control", "no-store")
			if err := answer(w, request); err != nil {
				refuse(w, request, exitcode.From(err))
			}
			return
		}
		if request.Method == http.MethodGet && request.URL.Path == MetricsPath && routes.app.Runner.Metrics != nil {
			if err := routes.scrape(w, request); err != nil {
				refuse(w, request, err)
			}
			return
		}
		who, err := authenticate(store, request)
		if err == nil {
			who.Name = nameOf(who.Workspace)
			who.Scopes, err = routes.scopesFor(request, who, store)
		}
		if err != nil {
			refuse(w, request, exitcode.From(err))
			return
		}
		ctx, release := watch.hold(request.Context(), tokenOf(request))
		defer release()
		routes.ServeHTTP(w, request.WithContext(WithPrincipal(ctx, who)))
	})
}

// tokenOf is empty for a request that has no key.
func tokenOf(request *http.Request) string {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func authenticate(store keys.Store, request *http.Request) (api.Principal, error) {
	token := tokenOf(request)
	if token == "" {
		return api.Principal{}, exitcode.New(exitcode.Auth, "no_key", "The request has no key.").WithHint("Run `fruxon login`, or send the header Authorization: Bearer KEY.")
	}
	return store.Authenticate(request.Context(), token)
}

// scopesFor lends a key that may run agents the scope of one request, if it
// needs that to learn how a run of its own user went. Traces are not lent, as
// they hold the prompt and what tools returned.
func (s *Server) scopesFor(request *http.Request, who api.Principal, store keys.Store) ([]api.Scope, error) {
	if !slices.Contains(who.Scopes, api.ExecuteAgents) || slices.Contains(who.Scopes, api.ReadTraces) {
		return who.Scopes, nil
	}
	found, wire, err := s.route(request, who)
	if err != nil || found.Method != http.MethodGet {
		return who.Scopes, err
	}
	lend := false
	switch found.Path {
	case api.GetEngine.Path:
		lend = true
	case api.GetRecord.Path, api.GetResult.Path, api.FollowRun.Path:
		var run api.RecordRef
		if err = api.Decode(wire, &run); err == nil {
			lend, err = store.Started(request.Context(), who, run)
		}
	}
	if lend {
		return append(who.Scopes, found.Scope), nil
	}
	return who.Scopes, err
}

// statusOf tells a key that is no good (401) from one that may not do this (403).
func statusOf(failure *exitcode.Error) int {
	switch failure.Reason {
	case api.ReasonLoginExpired:
		return http.StatusGone
	case api.ReasonTooManyLogins, api.ReasonQueueFull:
		return http.StatusTooManyRequests
	case api.ReasonNoKey, api.ReasonUnknownKey, api.ReasonKeyRevoked, api.ReasonKeyExpired:
	default:
		if failure.Code == exitcode.Auth {
			return http.StatusForbidden
		}
	}
	return failure.Code.HTTPStatus()
}
