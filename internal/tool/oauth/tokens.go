package oauth

import (
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

// Tokens supplies one tool's access token for the length of a run. It never asks a person. It is safe for parallel use.
type Tokens struct {
	catalog *catalog.Catalog
	secrets *redact.Masker // It learns every token that passes through.

	mutex   sync.Mutex
	tool    catalog.Definition
	grant   grant
	access  access
	unsaved string // The refresh token that the keychain still holds, if it failed to take the new one.
}

// Open reads the tool's login, if it has one, so that its secrets are masked from the start.
func Open(ctx context.Context, tools *catalog.Catalog, tool catalog.Definition, secrets *redact.Masker) (*Tokens, error) {
	t := &Tokens{catalog: tools, tool: tool, secrets: secrets}
	return t, t.load(ctx)
}

func (t *Tokens) load(ctx context.Context) error {
	var stored grant
	var token access
	if t.tool.Login.Stored {
		if err := t.catalog.ReadLogin(ctx, t.tool, catalog.LoginGrant, &stored); err != nil {
			return err
		}
		if err := t.catalog.ReadLogin(ctx, t.tool, catalog.LoginAccess, &token); err != nil {
			return err
		}
	}
	if machine := t.tool.Login.Machine; machine != nil && stored.Secret == "" {
		stored = grant{Client: *machine, Secret: strings.TrimSpace(os.Getenv(t.tool.ClientSecretVariable()))}
	}
	if t.unsaved == "" || t.unsaved != stored.RefreshToken {
		t.grant, t.access, t.unsaved = stored, token, ""
	}
	t.secrets.Add(t.grant.secrets(t.tool, t.access)...)
	return nil
}

// SameLogin reports whether a login that has just been opened is the one that t is using.
func (t *Tokens) SameLogin(opened *Tokens) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case t.tool.Login.Machine != nil:
		return t.grant.Secret == opened.grant.Secret
	case t.unsaved != "":
		return t.unsaved == opened.grant.RefreshToken
	}
	return t.access.AccessToken == opened.access.AccessToken
}

// Current returns the token to send, or "" if there is no login.
func (t *Tokens) Current(ctx context.Context) (string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.access.fresh() || t.grant.Client.ID == "" {
		return t.access.AccessToken, nil
	}
	err := t.renew(ctx, "")
	if err != nil && !t.access.lastsUntil(t.access.ExpiresAt) {
		return "", err
	}
	return t.access.AccessToken, nil
}

// Replace returns a token other than the one that the server refused, or "" if there is no login.
func (t *Tokens) Replace(ctx context.Context, refused string) (string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.access.fresh() && t.access.AccessToken != refused {
		return t.access.AccessToken, nil
	}
	err := t.renew(ctx, refused)
	return t.access.AccessToken, err
}

// renew first reads what another process may have stored, so that a refresh token is spent only once.
func (t *Tokens) renew(ctx context.Context, refused string) error {
	now, err := t.catalog.Current(t.tool)
	if err != nil {
		return err
	}
	t.tool.Login = now.Login
	if t.tool.Login.Stored {
		unlock, err := t.catalog.LockLogin(ctx, t.tool)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := t.load(ctx); err != nil {
		return err
	}
	if t.grant.Client.ID == "" || t.access.fresh() && t.access.AccessToken != refused {
		return nil
	}
	if t.tool.Login.Machine != nil {
		err = t.renewAsMachine(ctx)
	} else {
		err = t.refresh(ctx)
	}
	switch {
	case errors.As(err, new(refusal)):
		t.note(ctx, true, nil)
		return t.tool.NeedsLogin("its token cannot be renewed (" + err.Error() + ")")
	case err != nil && !errors.As(err, new(*exitcode.Error)):
		return exitcode.New(exitcode.Network, "token_refresh_failed", "The authorization server of the tool %s gave no new token: %s.",
			t.tool.Name, t.secrets.Text(err.Error())).AsRetryable().WithHint("The login is kept. Try again later.")
	}
	return err
}

func (t *Tokens) renewAsMachine(ctx context.Context) error {
	if t.grant.Secret == "" {
		return t.tool.NeedsLogin(t.tool.ClientSecretVariable() + " is not set")
	}
	token, err := t.grant.requestAsMachine(ctx, t.tool)
	if err == nil {
		t.access = token
		t.secrets.Add(t.grant.secrets(t.tool, token)...)
	}
	return err
}

func (t *Tokens) refresh(ctx context.Context) error {
	spent := t.grant.RefreshToken
	if spent == "" {
		return refusal{said: "there is no refresh token"}
	}
	token, err := t.grant.request(ctx, t.tool, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {spent}})
	ctx = context.WithoutCancel(ctx)
	var refused refusal
	if errors.As(err, &refused) && refused.spent {
		t.grant.RefreshToken = "" // So that no later run presents it again.
		_ = t.catalog.RenewLogin(ctx, t.tool, catalog.LoginItems{catalog.LoginGrant: t.grant})
	}
	if err != nil {
		return err
	}
	t.access = token
	t.secrets.Add(t.grant.secrets(t.tool, token)...)
	if t.unsaved == "" {
		t.unsaved = spent
	}
	return t.save(ctx)
}

func (t *Tokens) save(ctx context.Context) error {
	err := t.catalog.RenewLogin(ctx, t.tool, catalog.LoginItems{catalog.LoginGrant: t.grant, catalog.LoginAccess: t.access})
	if err == nil {
		t.unsaved = ""
	}
	return err
}

// Close tries once more to store a refresh token that the keychain did not take.
func (t *Tokens) Close() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.unsaved == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	if unlock, err := t.catalog.LockLogin(ctx, t.tool); err == nil {
		defer unlock()
		if t.load(ctx) == nil && t.unsaved != "" {
			_ = t.save(ctx) // If it fails again, the next run says that a login is needed.
		}
	}
}

// Refused explains a 401, or a challenge for more scopes, and records it for the commands that call no server.
// It returns nil if a login is not what the server wants.
func (t *Tokens) Refused(ctx context.Context, challenge Challenge) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	hasLogin := t.grant.Client.ID != ""
	if challenge.LacksScope && hasLogin {
		t.note(ctx, false, challenge.Scopes)
		return t.tool.NeedsLogin("its token lacks the scope " + brief(t.secrets.Text(strings.Join(challenge.Scopes, " "))))
	}
	if hasLogin {
		t.note(ctx, true, challenge.Scopes)
		return t.tool.NeedsLogin("its server refused a new token")
	}
	if !t.tool.Login.Needed && !t.offersLogin(ctx, challenge) {
		return nil
	}
	t.note(ctx, true, challenge.Scopes)
	return t.tool.NeedsLogin("its server wants an OAuth token")
}

func (t *Tokens) offersLogin(ctx context.Context, challenge Challenge) bool {
	if len(t.tool.Env) > 0 { // A wrong value in a header is more likely.
		return false
	}
	if challenge.MetadataURL != "" {
		return true
	}
	_, err := discover(ctx, t.tool, challenge)
	return err == nil
}

// Accepted records that the server has let us in.
func (t *Tokens) Accepted(ctx context.Context) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.note(ctx, false, nil)
}

func (t *Tokens) note(ctx context.Context, needed bool, scopes []string) {
	change := func(login *catalog.Login) { login.Needed, login.Scopes = needed, union(login.Scopes, scopes) }
	before := t.tool.Login
	if change(&t.tool.Login); before.Needed == needed && len(before.Scopes) == len(t.tool.Login.Scopes) {
		return
	}
	limited, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = t.catalog.ChangeLogin(limited, t.tool, change, nil) // A catalog that is busy or read-only still works.
}
