package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"fruxon/internal/base/redact"
	"fruxon/internal/tool/catalog"
)

// grant is what gets access tokens. It, access and pending are formats of the keychain.
type grant struct {
	Client       catalog.Client `json:"client"`
	Secret       string         `json:"secret,omitempty"`
	RefreshToken string         `json:"refreshToken,omitempty"`
	// Given is set for a client that was registered by hand. The next login uses it again, with Port.
	Given bool `json:"given,omitempty"`
	Port  int  `json:"port,omitempty"`
}

type access struct {
	AccessToken string    `json:"accessToken"`
	RenewAt     time.Time `json:"renewAt,omitzero"` // Both are zero if the server named no lifetime.
	ExpiresAt   time.Time `json:"expiresAt,omitzero"`
}

// renewalMargin lets a request arrive before its token ends.
const renewalMargin = 30 * time.Second

func (a access) lastsUntil(end time.Time) bool {
	return a.AccessToken != "" && (end.IsZero() || time.Now().Before(end))
}

func (a access) fresh() bool { return a.lastsUntil(a.RenewAt) }

// refusal is an authorization server's "no", which asking again would not change.
type refusal struct {
	said  string
	spent bool // The code or refresh token is of no more use.
}

func (r refusal) Error() string { return r.said }

// request asks the token endpoint once, and takes over the refresh token and scopes of the answer.
// A cancellation does not stop it, as the answer may hold the only copy of a rotated token.
func (g *grant) request(ctx context.Context, tool catalog.Definition, form url.Values) (access, error) {
	form.Set("resource", g.Client.Resource)
	// oauth2.Config cannot send the resource with a refresh. This one sends any grant_type that it is given.
	config := clientcredentials.Config{
		ClientID: g.Client.ID, ClientSecret: g.Secret, TokenURL: g.Client.TokenURL, EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams,
	}
	if g.usesBasic() {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := config.Token(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, newHTTPClient(tool)))
	if err != nil {
		return access{}, g.explain(tool, err)
	}
	if !strings.EqualFold(token.Type(), "Bearer") {
		return access{}, refusal{said: fmt.Sprintf("it gave a token of the type %q, and only Bearer is supported", brief(token.Type()))}
	}
	if token.RefreshToken != "" {
		g.RefreshToken = token.RefreshToken
	}
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Client.Scopes = strings.Fields(granted)
	}
	got := access{AccessToken: token.AccessToken, ExpiresAt: token.Expiry}
	if !token.Expiry.IsZero() {
		got.RenewAt = token.Expiry.Add(-min(renewalMargin, time.Until(token.Expiry)/2))
	}
	return got, nil
}

func (g *grant) usesBasic() bool { return g.Client.Basic && g.Secret != "" }

func (g *grant) requestAsMachine(ctx context.Context, tool catalog.Definition) (access, error) {
	form := url.Values{"grant_type": {"client_credentials"}}
	if len(g.Client.Scopes) > 0 {
		form.Set("scope", strings.Join(g.Client.Scopes, " "))
	}
	return g.request(ctx, tool, form)
}

// explain leaves out the body of the answer, which may hold tokens.
func (g *grant) explain(tool catalog.Definition, err error) error {
	var answer *oauth2.RetrieveError
	if !errors.As(err, &answer) {
		return err
	}
	status := answer.Response.StatusCode
	said := strings.TrimSpace(fmt.Sprintf("it answered HTTP %d %s %s", status, answer.ErrorCode, answer.ErrorDescription))
	said = brief(redact.New(g.secrets(tool, access{})...).Text(said))
	busy := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || answer.ErrorCode == "temporarily_unavailable"
	fromProxy := answer.ErrorCode == "" && status != http.StatusBadRequest && status != http.StatusUnauthorized
	if busy || fromProxy {
		return errors.New(said)
	}
	return refusal{said: said, spent: answer.ErrorCode == "invalid_grant"}
}

func (g *grant) secrets(tool catalog.Definition, token access) []redact.Secret {
	label := "[secret token of " + tool.Name + "]"
	return []redact.Secret{
		{Label: label, Value: token.AccessToken}, {Label: label, Value: g.RefreshToken},
		{Label: "[secret " + tool.ClientSecretVariable() + "]", Value: g.Secret},
	}
}

// revoke reports whether the authorization server has withdrawn a token (RFC 7009).
func (g *grant) revoke(ctx context.Context, tool catalog.Definition, token string) bool {
	if token == "" || g.Client.RevocationURL == "" {
		return false
	}
	form := url.Values{"token": {token}}
	if !g.usesBasic() {
		form.Set("client_id", g.Client.ID)
		if g.Secret != "" {
			form.Set("client_secret", g.Secret)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.Client.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if g.usesBasic() {
		request.SetBasicAuth(url.QueryEscape(g.Client.ID), url.QueryEscape(g.Secret))
	}
	response, err := newHTTPClient(tool).Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
