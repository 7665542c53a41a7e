package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

// pendingLife is how long a login waits for its browser.
const pendingLife = 30 * time.Minute

// Login is the making and ending of one tool's login.
type Login struct {
	Catalog *catalog.Catalog
	Tool    catalog.Definition
}

// Options are what a person may say of a login. Each is optional.
type Options struct {
	ClientID    string
	Secret      string // Without it, the tool's ClientSecretVariable is read.
	MetadataURL string // The address of a Client ID Metadata Document.
	Issuer      string // The only authorization server that may be used.
	Scopes      []string
	Port        int
}

// Pending is a login that waits for the browser's redirect.
type Pending struct {
	Address   string    `json:"-"` // What the browser opens. Only Begin gives it.
	Grant     grant     `json:"grant"`
	Redirect  string    `json:"redirect"`
	State     string    `json:"state"`
	Verifier  string    `json:"verifier"`
	NamesSelf bool      `json:"namesSelf"` // The authorization server promises an iss parameter (RFC 9207).
	ExpiresAt time.Time `json:"expiresAt"`
}

// prepare finds the authorization server, and the last grant if that came from the same one.
func (l Login) prepare(ctx context.Context, challenge Challenge, options Options) (found authority, last grant, err error) {
	if found, err = discover(ctx, l.Tool, challenge); err != nil {
		return found, last, err
	}
	if options.Issuer != "" && strings.TrimSuffix(options.Issuer, "/") != strings.TrimSuffix(found.Issuer, "/") {
		return found, last, l.otherIssuer(found.Issuer, options.Issuer)
	}
	if l.Tool.Login.Machine != nil {
		last.Client = *l.Tool.Login.Machine
	}
	if l.Tool.Login.Stored {
		err = l.Catalog.ReadLogin(ctx, l.Tool, catalog.LoginGrant, &last)
	}
	if last.Client.ID == "" || last.Client.Issuer == found.Issuer {
		return found, last, err
	}
	if options.ClientID == last.Client.ID && options.Issuer == "" {
		return found, grant{}, l.otherIssuer(found.Issuer, last.Client.Issuer)
	}
	return found, grant{}, err
}

func (l Login) otherIssuer(named, expected string) error {
	return exitcode.New(exitcode.Auth, "issuer_changed",
		"The tool %s names the authorization server %q, and not %q.", l.Tool.Name, brief(named), expected).
		WithHint("Nothing was sent to it. If you trust it with this client, give its address to --issuer.")
}

// scopes keeps those of the last login, so that asking for one more loses none.
func (l Login) scopes(found authority, last grant, options Options) []string {
	if len(options.Scopes) > 0 {
		return union(strings.Fields(strings.Join(options.Scopes, " ")))
	}
	return union(last.Client.Scopes, found.scopes, l.Tool.Login.Scopes)
}

func (l Login) exportedSecret() string {
	return strings.TrimSpace(os.Getenv(l.Tool.ClientSecretVariable()))
}

// Begin stores a login for Finish, in place of any that was waiting. Tokens that are stored stay in use until then.
func (l Login) Begin(ctx context.Context, challenge Challenge, options Options) (Pending, error) {
	found, last, err := l.prepare(ctx, challenge, options)
	if err != nil {
		return Pending{}, err
	}
	page, err := url.Parse(found.AuthorizationEndpoint)
	if err == nil {
		err = transportFor(l.Tool).check(page)
	}
	if err == nil && !slices.Contains(found.CodeChallengeMethodsSupported, "S256") {
		err = errors.New("it does not offer PKCE with S256")
	}
	if err != nil {
		return Pending{}, loginFailure(l.Tool, "its authorization server cannot be used", err)
	}
	if last.Given && cmp.Or(options.ClientID, last.Client.ID) == last.Client.ID && options.MetadataURL == "" {
		options.ClientID, options.Port = last.Client.ID, cmp.Or(options.Port, last.Port)
		options.Secret = cmp.Or(options.Secret, l.exportedSecret(), last.Secret)
	}
	pending := Pending{
		State: rand.Text(), Verifier: oauth2.GenerateVerifier(), NamesSelf: found.AuthorizationResponseIssParameterSupported,
		ExpiresAt: time.Now().Add(pendingLife),
	}
	if pending.Redirect, err = chooseRedirect(options.Port); err != nil {
		return Pending{}, err
	}
	scopes := l.scopes(found, last, options)
	if len(scopes) > 0 && slices.Contains(found.ScopesSupported, "offline_access") { // Alone, it would replace the default scopes.
		scopes = union(scopes, []string{"offline_access"})
	}
	if pending.Grant, err = l.identify(ctx, found, options, pending.Redirect, scopes); err != nil {
		return Pending{}, err
	}
	config := oauth2.Config{
		ClientID: pending.Grant.Client.ID, Endpoint: oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint},
		RedirectURL: pending.Redirect, Scopes: scopes,
	}
	pending.Address = config.AuthCodeURL(pending.State, oauth2.S256ChallengeOption(pending.Verifier),
		oauth2.SetAuthURLParam("resource", found.resource))
	markStored := func(login *catalog.Login) { login.Stored = true }
	return pending, l.Catalog.ChangeLogin(ctx, l.Tool, markStored, catalog.LoginItems{catalog.LoginPending: pending})
}

// identify chooses the client in the order of the specification: given, by its metadata, or registered now.
func (l Login) identify(ctx context.Context, found authority, options Options, redirect string, scopes []string) (grant, error) {
	switch {
	case options.ClientID != "":
		client := found.client(options.ClientID, "", scopes)
		return grant{Client: client, Secret: cmp.Or(options.Secret, l.exportedSecret()), Given: true, Port: options.Port}, nil
	case options.MetadataURL != "" && found.ClientIDMetadataDocumentSupported:
		return grant{Client: found.client(options.MetadataURL, "none", scopes), Given: true, Port: options.Port}, nil
	case found.RegistrationEndpoint == "":
		return grant{}, l.needsClient("does not let clients register themselves")
	}
	method := "none"
	if offered := found.TokenEndpointAuthMethodsSupported; !slices.Contains(offered, method) {
		if method = "client_secret_basic"; slices.Contains(offered, "client_secret_post") {
			method = "client_secret_post"
		}
	}
	registered, err := oauthex.RegisterClient(ctx, found.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "fruxon", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: method,
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Scope: strings.Join(scopes, " "),
	}, newHTTPClient(l.Tool))
	if errors.As(err, new(*url.Error)) {
		return grant{}, loginFailure(l.Tool, "its authorization server did not answer", err)
	} else if err != nil {
		said, _, _ := strings.Cut(err.Error(), "{") // The SDK adds the body, which may hold a secret.
		return grant{}, l.needsClient(fmt.Sprintf("did not register this client (%s)", brief(strings.TrimRight(said, " :("))))
	}
	client := found.client(registered.ClientID, cmp.Or(registered.TokenEndpointAuthMethod, method), scopes)
	return grant{Client: client, Secret: registered.ClientSecret}, nil
}

func (l Login) needsClient(why string) error {
	return exitcode.New(exitcode.Auth, "needs_client_id", "The authorization server of the tool %s %s.", l.Tool.Name, why).
		WithHint("Register a client there, with the redirect address http://127.0.0.1:PORT%s. Export any secret as %s, then run: "+
			"fruxon tools login %s --client-id ID --port PORT", callbackPath, l.Tool.ClientSecretVariable(), l.Tool.Name)
}

// Waiting returns the login that was begun last.
func (l Login) Waiting(ctx context.Context) (pending Pending, err error) {
	if l.Tool.Login.Stored {
		err = l.Catalog.ReadLogin(ctx, l.Tool, catalog.LoginPending, &pending)
	}
	if err == nil && time.Now().After(pending.ExpiresAt) {
		err = exitcode.New(exitcode.NotFound, "no_pending_login",
			"No login to the tool %s is waiting. One waits for %s.", l.Tool.Name, pendingLife).
			WithHint("Begin one with: fruxon tools login %s", l.Tool.Name)
	}
	return pending, err
}

// Finish takes the query of the browser's redirect, and stores the tokens that it is good for.
func (l Login) Finish(ctx context.Context, pending Pending, answer url.Values) (catalog.Client, error) {
	if err := l.checkAnswer(pending, answer); err != nil {
		return catalog.Client{}, err
	}
	unlock, err := l.Catalog.LockLogin(ctx, l.Tool)
	if err != nil {
		return catalog.Client{}, err
	}
	defer unlock()
	// A server that sees a code twice withdraws its tokens, so the login must still be waiting.
	if now, err := l.Waiting(ctx); err != nil {
		return catalog.Client{}, err
	} else if err := l.checkAnswer(now, answer); err != nil {
		return catalog.Client{}, err
	}
	granted := pending.Grant
	token, err := granted.request(ctx, l.Tool, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")},
		"code_verifier": {pending.Verifier}, "redirect_uri": {pending.Redirect},
	})
	if err != nil {
		return catalog.Client{}, loginFailure(l.Tool, "its authorization server gave no token", err).
			WithHint("Begin again with: fruxon tools login %s", l.Tool.Name)
	}
	items := catalog.LoginItems{catalog.LoginGrant: granted, catalog.LoginAccess: token, catalog.LoginPending: nil}
	return granted.Client, l.record(context.WithoutCancel(ctx), catalog.Login{Stored: true}, items)
}

func (l Login) checkAnswer(pending Pending, answer url.Values) error {
	failure := func(code exitcode.Code, reason, what string) *exitcode.Error {
		return exitcode.New(code, reason, "The login to the tool %s failed: %s.", l.Tool.Name, what).
			WithHint("Begin again with: fruxon tools login %s", l.Tool.Name)
	}
	switch issuer := answer.Get("iss"); {
	case answer.Get("state") != pending.State:
		return failure(exitcode.Validation, "invalid_redirect", "that address does not answer the login that was begun last").
			WithHint("Give the whole address at which the browser ended, in quotes. It begins with %s?", pending.Redirect)
	case (answer.Has("iss") || pending.NamesSelf) && issuer != pending.Grant.Client.Issuer:
		return failure(exitcode.Auth, reasonFailed,
			fmt.Sprintf("the answer names the issuer %q, and not %q", brief(issuer), pending.Grant.Client.Issuer))
	case answer.Has("error"):
		return failure(exitcode.Auth, "login_denied", brief(strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description"))))
	case answer.Get("code") == "":
		return failure(exitcode.Validation, "invalid_redirect", "the answer holds no code")
	}
	return nil
}

// AsMachine logs in by client credentials. It uses the keychain only for a secret that the options give.
func (l Login) AsMachine(ctx context.Context, challenge Challenge, options Options) (catalog.Client, error) {
	if before := l.Tool.Login.Machine; before != nil {
		options.ClientID = cmp.Or(options.ClientID, before.ID)
	}
	if options.ClientID == "" {
		return catalog.Client{}, exitcode.New(exitcode.Usage, "missing_flag", "--client-credentials needs --client-id.").
			WithHint("Add --client-id ID.")
	}
	found, last, err := l.prepare(ctx, challenge, options)
	if err != nil {
		return catalog.Client{}, err
	}
	if l.Tool.Login.Machine == nil || last.Client.ID != options.ClientID {
		last = grant{}
	}
	if l.exportedSecret() == "" {
		options.Secret = cmp.Or(options.Secret, last.Secret)
	}
	granted := grant{
		Client: found.client(options.ClientID, "", l.scopes(found, last, options)), Secret: cmp.Or(options.Secret, l.exportedSecret()),
	}
	if granted.Secret == "" {
		return catalog.Client{}, exitcode.New(exitcode.Auth, catalog.ReasonNeedsSecret,
			"The client of the tool %s has no secret.", l.Tool.Name).
			WithHint("Export %s, or pipe the secret to this command with --stdin.", l.Tool.ClientSecretVariable())
	}
	if _, err := granted.requestAsMachine(ctx, l.Tool); err != nil {
		return catalog.Client{}, loginFailure(l.Tool, "its authorization server gave no token", err).
			WithHint("Check the client's id, secret and scopes.")
	}
	unlock, err := l.Catalog.LockLogin(ctx, l.Tool)
	if err != nil {
		return catalog.Client{}, err
	}
	defer unlock()
	items := l.Tool.NoLogin()
	if options.Secret != "" {
		items[catalog.LoginGrant] = granted
	}
	return granted.Client, l.record(ctx, catalog.Login{Machine: &granted.Client, Stored: options.Secret != ""}, items)
}

// End deletes the login, and reports whether the authorization server has also withdrawn its token.
func (l Login) End(ctx context.Context) (revoked bool, err error) {
	unlock, err := l.Catalog.LockLogin(ctx, l.Tool)
	if err != nil {
		return false, err
	}
	defer unlock()
	var last grant
	var token access
	if l.Tool.Login.Stored { // What cannot be read can still be deleted.
		_ = l.Catalog.ReadLogin(ctx, l.Tool, catalog.LoginGrant, &last)
		_ = l.Catalog.ReadLogin(ctx, l.Tool, catalog.LoginAccess, &token)
	}
	if err := l.record(ctx, catalog.Login{Needed: true}, l.Tool.NoLogin()); err != nil {
		return false, err
	}
	return last.revoke(ctx, l.Tool, cmp.Or(last.RefreshToken, token.AccessToken)), nil
}

func (l Login) record(ctx context.Context, state catalog.Login, items catalog.LoginItems) error {
	return l.Catalog.ChangeLogin(ctx, l.Tool, func(login *catalog.Login) { *login = state }, items)
}
