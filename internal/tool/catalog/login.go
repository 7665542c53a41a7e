package catalog

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
)

// ReasonNeedsLogin is the reason of a tool whose server wants an OAuth login that this machine lacks.
const ReasonNeedsLogin = "needs_login"

// Login is what is known of a tool's OAuth login without asking the keychain or the server. It holds no secret.
type Login struct {
	// Needed records that the server refused us, and that no token could be had.
	Needed bool `json:"needed,omitempty"`
	// Stored records that the keychain may hold a LoginItem, so that it is otherwise left alone.
	Stored bool `json:"stored,omitempty"`
	// Scopes are those that the server has asked for, and that the next login requests.
	Scopes []string `json:"scopes,omitempty"`
	// Machine is the client of a login by client credentials.
	Machine *Client `json:"machine,omitempty"`
}

// Client is how one authorization server is asked for one MCP server's tokens.
type Client struct {
	ID            string   `json:"id"`
	Issuer        string   `json:"issuer"`
	Resource      string   `json:"resource"`
	TokenURL      string   `json:"tokenUrl"`
	RevocationURL string   `json:"revocationUrl,omitempty"`
	Basic         bool     `json:"basic,omitempty"` // Its secret goes in a Basic header, and not in the form.
	Scopes        []string `json:"scopes,omitempty"`
}

// LoginItem names a part of a login in the keychain. They are apart because Windows allows an item few bytes.
type LoginItem string

const (
	LoginGrant   LoginItem = "oauth-grant"   // The client, its secret and the refresh token.
	LoginAccess  LoginItem = "oauth-access"  // The access token.
	LoginPending LoginItem = "oauth-pending" // A login that waits for the browser.
)

// LoginItems are values to store as JSON. A nil value deletes its item.
type LoginItems map[LoginItem]any

// loginItems is in the order of writing: a rotated refresh token must be saved first.
func loginItems() []LoginItem { return []LoginItem{LoginGrant, LoginAccess, LoginPending} }

// CanLogIn is true of an address whose Authorization header is not declared as a secret.
func (d Definition) CanLogIn() bool {
	return d.URL != "" && !slices.ContainsFunc(d.Env, func(v Variable) bool { return v.Header == "Authorization" })
}

// ClientSecretVariable may hold the secret of the tool's OAuth client.
func (d Definition) ClientSecretVariable() string { return prefixedVariable(d.Name, "CLIENT_SECRET") }

// NeedsLogin is the error of a tool that cannot be used until someone logs in.
func (d Definition) NeedsLogin(why string) *exitcode.Error {
	failure := exitcode.New(exitcode.Auth, ReasonNeedsLogin, "The tool %s needs a login: %s.", d.Name, why)
	if d.Login.Machine != nil {
		return failure.WithHint("Export a valid %s, and if that is not enough run: fruxon tools login %s --client-credentials",
			d.ClientSecretVariable(), d.Name)
	}
	return failure.WithHint("Run: fruxon tools login %s", d.Name)
}

// CheckLogin goes by the catalog's record, and asks neither the keychain nor the server.
func (d Definition) CheckLogin() error {
	switch {
	case d.Login.Machine != nil && !d.Login.Stored && os.Getenv(d.ClientSecretVariable()) == "":
		return d.NeedsLogin(d.ClientSecretVariable() + " is not set")
	case d.Login.Needed:
		return d.NeedsLogin("this machine has no token that its server takes")
	}
	return nil
}

// LockLogin makes processes take turns at changing a tool's tokens.
func (c *Catalog) LockLogin(ctx context.Context, tool Definition) (unlock func(), err error) {
	return filelock.Lock{
		Path: filepath.Join(c.Home(), "logins", tool.Fingerprint()+".lock"), Guards: "the login of the tool " + tool.Name,
		Patience: time.Minute, Code: exitcode.Conflict, Reason: "login_busy", Unusable: c.file.inaccessible,
	}.Take(ctx)
}

// ReadLogin decodes an item. One that is missing or is not ours leaves into as it is.
func (c *Catalog) ReadLogin(ctx context.Context, tool Definition, item LoginItem, into any) error {
	value, _, err := c.secrets.Get(ctx, tool.account(string(item)))
	_ = json.Unmarshal([]byte(value), into) // The next login replaces it.
	return err
}

// ChangeLogin changes the record and the keychain together. It fails if the tool has been replaced since it was read.
func (c *Catalog) ChangeLogin(ctx context.Context, tool Definition, change func(*Login), items LoginItems) error {
	return c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		all = c.scope.withLent(all, tool)
		current, err := all.unchanged(tool)
		if err == nil {
			change(&current.Login)
		}
		return all, err
	}, func() error { return c.writeLogin(ctx, tool, items) })
}

// Current reads a definition again, and fails if it has been replaced or removed.
func (c *Catalog) Current(tool Definition) (*Definition, error) {
	all, err := c.file.read()
	if err != nil {
		return nil, err
	}
	return c.scope.withLent(all, tool).unchanged(tool)
}

// RenewLogin stores new tokens, unless the login has been deleted meanwhile.
func (c *Catalog) RenewLogin(ctx context.Context, tool Definition, items LoginItems) error {
	unlock, err := c.file.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := c.Current(tool)
	if err != nil {
		return err
	}
	if !current.Login.Stored {
		return tool.NeedsLogin("its login has been deleted")
	}
	return c.writeLogin(ctx, tool, items)
}

// NoLogin gives the items that delete all of a login from the keychain, or none if it holds nothing.
func (d Definition) NoLogin() LoginItems {
	if !d.Login.Stored {
		return LoginItems{}
	}
	return LoginItems{LoginGrant: nil, LoginAccess: nil, LoginPending: nil}
}

func (c *Catalog) writeLogin(ctx context.Context, tool Definition, items LoginItems) error {
	for _, item := range loginItems() {
		value, given := items[item]
		if !given {
			continue
		}
		data, err := json.Marshal(value)
		switch {
		case value == nil:
			err = c.secrets.Delete(ctx, tool.account(string(item)))
		case err == nil:
			err = c.secrets.Set(ctx, tool.account(string(item)), string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// loginSecrets returns the tokens and the client's secret, for KnownSecrets.
func (c *Catalog) loginSecrets(ctx context.Context, tool Definition) ([]string, error) {
	var held struct{ Secret, RefreshToken, AccessToken string }
	for item := range tool.NoLogin() {
		if err := c.ReadLogin(ctx, tool, item, &held); err != nil {
			return nil, err
		}
	}
	return []string{held.Secret, held.RefreshToken, held.AccessToken}, nil
}

// unchanged finds the stored form of a definition that was read earlier.
func (all definitions) unchanged(tool Definition) (*Definition, error) {
	for i := range all {
		if all[i].account("") == tool.account("") {
			return &all[i], nil
		}
	}
	return nil, exitcode.New(exitcode.Conflict, "tool_changed", "The tool %s was replaced or removed meanwhile.", tool.Name).
		WithHint("Check its address with `fruxon tools list`, then try again.")
}
