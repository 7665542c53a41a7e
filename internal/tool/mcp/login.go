package mcp

import (
	"context"
	"errors"
	"net/http"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/oauth"
)

// sendWithToken sends a request again only after a 401, with which the server says that it did not run it.
// It leaves in post why a login stands in the way, if one does.
func (c *httpConnection) sendWithToken(request *http.Request, post *delivery) (*http.Response, error) {
	if c.tokens == nil || request.Method == http.MethodDelete { // A farewell is not worth a refresh.
		return sendBearing(post.traced(request), c.lastToken.Load())
	}
	ctx := request.Context()
	token, err := c.tokens.Current(ctx)
	if post.login = err; err != nil {
		return nil, err
	}
	c.lastToken.Store(&token)
	response, err := sendBearing(post.traced(request), &token)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		var renewed string
		if renewed, post.login = c.tokens.Replace(ctx, token); post.login != nil {
			return response, nil //nolint:nilerr // The caller reads post.login beside the 401.
		}
		if renewed != "" {
			_ = response.Body.Close()
			post.connected.Store(false)
			c.lastToken.Store(&renewed)
			response, err = sendAgain(post.traced(request), renewed)
		}
	}
	if err != nil {
		return nil, err
	}
	challenge := oauth.ChallengeIn(response.Header)
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden && challenge.LacksScope {
		post.login = c.tokens.Refused(ctx, challenge)
	}
	return response, nil
}

func sendAgain(request *http.Request, token string) (_ *http.Response, err error) {
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return sendBearing(request, &token)
}

func sendBearing(request *http.Request, token *string) (*http.Response, error) {
	if token != nil && *token != "" {
		request.Header.Set("Authorization", "Bearer "+*token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// Challenge asks a tool's server for its functions with no token, and returns what it refuses that with.
// It is empty for a server that wants a token only for calls.
func Challenge(ctx context.Context, tools *catalog.Catalog, tool catalog.Definition) (oauth.Challenge, error) {
	given, err := tools.Grant(ctx, tool)
	if err != nil {
		return oauth.Challenge{}, err
	}
	probe, err := newServer(tools.Home(), tool, given, redact.New(given.Secrets...))
	if err != nil {
		return oauth.Challenge{}, err
	}
	defer probe.retire()
	limited, cancel := context.WithTimeout(ctx, probe.limits.start)
	defer cancel()
	opened, err := probe.start(limited)
	defer opened.close()
	var refused *deliveryError
	switch {
	case err == nil:
		return oauth.Challenge{}, nil
	case ctx.Err() != nil:
		return oauth.Challenge{}, exitcode.From(ctx.Err())
	case errors.As(err, &refused) && refused.unauthorized():
		return refused.challenge, nil
	}
	return oauth.Challenge{}, probe.connectFailure(err)
}

func (s *server) loginResult(cause error) Result {
	failure := exitcode.From(cause)
	s.loginFailure.Store(failure)
	return failedResult("%s The call did not run (%s). %s", failure.Message, failure.Reason, failure.Hint)
}

// LoginFailure is why a call of the tool lacked a token that its server takes, or nil.
func (s *Set) LoginFailure(tool string) *exitcode.Error {
	if running := s.server(tool); running != nil {
		return running.loginFailure.Load()
	}
	return nil
}
