package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/keys"
)

const (
	loginPagePath = "/login"
	maxLoginBytes = 4 << 10
	loginPage     = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Sign in to fruxon</title>
<h1>Ask an admin to let you in</h1>
<p>Check that the code below is the one in your terminal. Then have an admin of the workspace run:</p>
<pre>fruxon keys approve %s --user YOUR_NAME --preset PRESET</pre>
<p>PRESET is runner, builder, read-only, approver or admin. The code lasts ten minutes, and your terminal goes on by itself.</p>
</html>
`
)

// logins serves the routes by which a client that has no key gets one.
type logins struct {
	store  keys.Store
	nameOf func(stored string) string
}

// route returns nil for a request that is no part of a login.
func (l logins) route(request *http.Request) func(http.ResponseWriter, *http.Request) error {
	switch path := request.URL.Path; {
	case request.Method == http.MethodPost && path == api.LoginPath:
		return l.start
	case request.Method == http.MethodGet && strings.HasPrefix(path, api.LoginPath+"/"):
		return l.poll
	case request.Method == http.MethodGet && path == loginPagePath:
		return showLoginPage
	}
	return nil
}

func (l logins) start(w http.ResponseWriter, request *http.Request) error {
	var asked api.LoginRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxLoginBytes)).Decode(&asked); err != nil && !errors.Is(err, io.EOF) {
		return exitcode.New(exitcode.Validation, "invalid_request", "The request body is invalid: %w.", err)
	}
	login, err := l.store.StartLogin(request.Context(), asked)
	if err != nil {
		return err
	}
	page := url.URL{Scheme: "http", Host: request.Host, Path: loginPagePath}
	if request.TLS != nil || request.Header.Get("X-Forwarded-Proto") == "https" {
		page.Scheme = "https"
	}
	login.VerificationURI, login.VerificationURIComplete = page.String(), page.String()+"?code="+login.UserCode
	answerLogin(w, login)
	return nil
}

func (l logins) poll(w http.ResponseWriter, request *http.Request) error {
	workspace, key, err := l.store.Collect(request.Context(), strings.TrimPrefix(request.URL.Path, api.LoginPath+"/"))
	switch {
	case err != nil:
		return err
	case workspace == "":
		w.WriteHeader(http.StatusAccepted)
	default:
		name := l.nameOf(workspace)
		answerLogin(w, api.FinishedLogin{APIKey: key.Token, TenantID: name, TenantSlug: name, TenantName: name})
	}
	return nil
}

func answerLogin(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(jsontext.Of(body)) // The caller may have gone.
}

func showLoginPage(w http.ResponseWriter, request *http.Request) error {
	// Only a well-formed code is shown, as an admin will paste the line into a shell.
	code, valid := keys.UserCode(request.URL.Query().Get("code"))
	if !valid {
		code = "CODE"
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	_, _ = fmt.Fprintf(w, loginPage, code) // The caller may have gone.
	return nil
}
