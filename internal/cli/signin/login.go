package signin

import (
	"context"
	"regexp"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/machine/workspace"
)

type loginInput struct {
	Token      string `flag:"token,k" value:"KEY" help:"The workspace's key, or - to read it from standard input."`
	SetDefault bool   `flag:"set-default" help:"Make it the default workspace, even if there is one."`
	Preset     string `flag:"preset" value:"NAME" default:"developer" help:"The access that a browser login asks the hosted service for. On a team's server, the admin who approves it chooses."`
	NoBrowser  bool   `flag:"no-browser" help:"Show the address of a browser login without opening it."`
}

// Login is a workspace whose key has been stored.
type Login struct {
	Workspace   string           `json:"workspace"`
	BaseURL     string           `json:"base_url"`
	TokenSource workspace.Source `json:"token_source"`
	Default     bool             `json:"default"`
	Key         Key              `json:"current_key"`
}

func loginCommand() command.Command {
	return command.Spec[loginInput, Login]{
		Path: "login", Summary: "Check and store a workspace's key.", Effect: command.Write,
		Help:  "Name the workspace with --workspace, and a server of your own with --base-url; --token alone renews the default workspace's key. Other workspaces stay signed in. Without --token, a person approves the login in a browser.",
		Guard: &command.Guard{When: "--token is not given", Bypass: "--token"},
		Examples: []command.Example{{
			Command: `fruxon login --workspace team --base-url "$SERVER_URL" --token - < key.txt`, Description: "Sign in to your team's server",
		}},
		Run: login, IDs: func(done Login) []string { return []string{done.Workspace} },
		Text: func(p *render.Printer, done Login) {
			p.Line("Signed in to %s at %s. The key is in the %s store.", done.Workspace, done.BaseURL, done.TokenSource)
			if !done.Default {
				p.Line("To make it the default: fruxon workspaces use %s", done.Workspace)
			}
		},
	}
}

func login(c *command.Call, in loginInput) (Login, error) {
	home, config, err := loadSettings(c)
	if err != nil {
		return Login{}, err
	}
	target := config.Choose(choice(c), c.Getenv)
	// A browser says whose key it brings, and a key for another server is not the default workspace's.
	stored, signedIn := config.Workspaces[target.Name]
	if in.Token == "" || target.Name == workspace.Local || signedIn && strings.TrimRight(target.BaseURL, "/") != stored.BaseURL {
		config.DefaultWorkspace = ""
		target = config.Choose(choice(c), c.Getenv)
	}
	if target.Name == workspace.Local {
		return Login{}, localHasNoLogin()
	}
	if in.Token == "" {
		return loginInBrowser(c, in, home, config, target)
	}
	if target.Name == "" {
		return Login{}, exitcode.New(exitcode.Validation, "workspace_required", "A key belongs to one workspace, and none is named.").WithHint("Pass --workspace NAME.")
	}
	if target.Token = in.Token; in.Token == "-" {
		data, err := c.ReadStdin()
		if err != nil {
			return Login{}, err
		}
		target.Token = string(data)
	}
	target.Token = strings.TrimSpace(target.Token)
	return checkAndStore(c, home, target, "", in.SetDefault)
}

func checkAndStore(c *command.Call, home string, target workspace.Target, cell string, setDefault bool) (Login, error) {
	if err := checkForm(target); err != nil {
		return Login{}, err
	}
	key, err := describeKey(c.Ctx, target)
	if exitcode.Is(err, exitcode.Auth) || exitcode.Is(err, exitcode.NotFound) {
		err = exitcode.From(err).WithHint("Nothing was stored. Check that the key is one of the workspace %s, and that %s is its server.", target.Name, target.BaseURL)
	}
	if err != nil {
		return Login{}, err
	}
	entry := workspace.Entry{BaseURL: strings.TrimRight(target.BaseURL, "/"), CellID: cell}
	config, err := workspace.SaveKey(c.Ctx, home, target.Name, target.Token, entry, setDefault)
	if err != nil {
		return Login{}, err
	}
	if entry = config.Workspaces[target.Name]; entry.Store == workspace.PlainFile {
		notice := command.Notice{
			Reason: "key_in_file", Message: "There is no keychain, so the key is unencrypted in " + workspace.KeyPath(home, target.Name) + ", with mode 0600.",
			Hint: "To encrypt it, set FRUXON_KEYRING=file and FRUXON_KEYRING_PASSWORD, and log in again.",
		}
		if keychain.Open(home).LacksCgo() {
			notice.Hint = keychain.NoCgoMessage + " " + keychain.NoCgoHint + " Then log in again."
		}
		c.Notice(notice)
	}
	if exported := strings.TrimSpace(c.Getenv("FRUXON_TOKEN")); exported != "" && exported != target.Token {
		c.Notice(command.Notice{Reason: "token_overrides", Message: "FRUXON_TOKEN holds another key, which commands use in place of this one.", Hint: "Unset it."})
	}
	return Login{
		Workspace: target.Name, BaseURL: entry.BaseURL, TokenSource: workspace.StoreSource(entry.Store),
		Default: config.DefaultWorkspace == target.Name, Key: key,
	}, nil
}

// checkForm refuses what could not be sent, or could not be used once stored.
func checkForm(target workspace.Target) error {
	switch {
	case target.Name == workspace.Local:
		return localHasNoLogin()
	case !regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,127}$`).MatchString(target.Name):
		return exitcode.New(exitcode.Validation, "invalid_workspace", "%q cannot be the name of a workspace.", target.Name).
			WithHint("Use its id: letters and digits, with dots, hyphens or underscores.")
	case target.Token == "" || strings.ContainsFunc(target.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return exitcode.New(exitcode.Validation, "invalid_token", "The key is empty, or holds a space or a character that no key has.").
			WithHint("Pass the key alone, on one line.")
	}
	return workspace.CheckBaseURL(target.BaseURL)
}

// Key is what a server says of a key.
type Key struct {
	Name      string      `json:"name"`
	User      string      `json:"user"`
	Scopes    []api.Scope `json:"scopes"`
	ExpiresAt *int64      `json:"expiresAt"`
}

// describeKey fails unless the server accepts the key for the workspace.
func describeKey(ctx context.Context, target workspace.Target) (Key, error) {
	const answerLimit = 30 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, answerLimit,
		exitcode.New(exitcode.Network, "unreachable", "%s did not answer within %s.", target.BaseURL, answerLimit).WithHint("Check the base URL and the network.").AsRetryable())
	defer cancel()
	server := client.Remote(target.Name, target.BaseURL, target.Token)
	defer server.Close()
	health, err := client.Do(ctx, server, api.AuthHealth, api.None{})
	if err == nil && health.TenantID == "" {
		err = exitcode.New(exitcode.Server, "unexpected_response", "%s did not say whose key this is.", target.BaseURL).WithHint("Check the base URL, and any proxy in between.")
	}
	return Key{Name: health.TokenName, User: health.UserID, Scopes: append([]api.Scope{}, health.Scopes...), ExpiresAt: health.TokenExpiresAt}, err
}
