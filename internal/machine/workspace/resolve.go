package workspace

import (
	"context"
	"strings"

	"fruxon/internal/exitcode"
)

// Local is the name of the embedded workspace.
const Local = "local"

// Source says where a value came from: a flag, a variable, a store of keys, or one of these.
type Source string

const (
	FromSettings Source = "settings"
	BuiltIn      Source = "built-in"
)

const tokenVariable = "FRUXON_TOKEN"

// Choice is what the command line says; the environment and the config fill in the rest.
type Choice struct {
	Name, BaseURL string
}

// Target is a workspace that can be called. BaseURL and Token are empty for Local.
type Target struct {
	Name, BaseURL, Token                   string
	NameSource, BaseURLSource, TokenSource Source
}

// Choose picks the workspace and its address. It checks neither, and reads no key.
func (c Config) Choose(choice Choice, getenv func(string) string) Target {
	var target Target
	target.Name, target.NameSource = first(
		candidate{choice.Name, "--workspace"}, variable("FRUXON_WORKSPACE", getenv), candidate{c.DefaultWorkspace, FromSettings})
	if target.Name != Local {
		target.BaseURL, target.BaseURLSource = first(
			candidate{choice.BaseURL, "--base-url"}, variable("FRUXON_BASE_URL", getenv),
			candidate{c.Workspaces[target.Name].BaseURL, FromSettings}, candidate{HostedURL, BuiltIn})
	}
	return target
}

type candidate struct {
	value  string
	source Source
}

func variable(name string, getenv func(string) string) candidate {
	return candidate{getenv(name), Source(name)}
}

func first(candidates ...candidate) (string, Source) {
	for _, c := range candidates {
		if c.value != "" {
			return c.value, c.source
		}
	}
	return "", ""
}

// ResolveContext never falls back to Local by itself: a CI job that lost its
// settings must not pass against an empty store. With an error, the Target has
// no key, and says how far the choice got.
func ResolveContext(ctx context.Context, home string, choice Choice, getenv func(string) string) (Target, error) {
	token := strings.TrimSpace(getenv(tokenVariable))
	var config Config
	target := config.Choose(choice, getenv)
	// What is spelled out in full works even with damaged settings.
	if spelledOut := target.Name == Local || target.Name != "" && token != "" && target.BaseURLSource != BuiltIn; !spelledOut {
		var err error
		if config, err = LoadConfig(home); err != nil {
			return target, err
		}
		target = config.Choose(choice, getenv)
	}
	entry, signedIn := config.Workspaces[target.Name]
	byDefault := target.NameSource == FromSettings
	switch {
	case target.Name == "":
		return target, config.NoneChosen()
	case target.Name == Local && (choice.BaseURL != "" || byDefault && getenv("FRUXON_BASE_URL") != ""):
		return target, exitcode.New(exitcode.Validation, "base_url_with_local", "A base URL is set, but the workspace is local, which has no address.").
			WithHint("Name the server's workspace with --workspace, or drop --base-url and pass --workspace local.")
	case target.Name == Local && byDefault && token != "":
		return target, exitcode.New(exitcode.Auth, "token_without_workspace", "%s is set, but no workspace is named, and the default is local, which takes no key.", tokenVariable).
			WithHint("Name the key's workspace with --workspace or FRUXON_WORKSPACE, or pass --workspace local.")
	case target.Name == Local:
		return target, nil
	case token == "" && !signedIn:
		return target, config.Unknown(target.Name)
	}
	if err := CheckBaseURL(target.BaseURL); err != nil {
		return target, err
	}
	if token != "" {
		target.Token, target.TokenSource = token, tokenVariable
		return target, nil
	}
	var err error
	target.TokenSource = StoreSource(entry.Store)
	target.Token, err = readKey(ctx, home, target, entry.Store)
	return target, err
}

// NoneChosen is the error for a command that has no workspace.
func (c Config) NoneChosen() error {
	if len(c.Workspaces) > 0 {
		return exitcode.New(exitcode.Auth, exitcode.ReasonNoWorkspace, "No workspace is named, and there is no default.").
			WithHint("Pass --workspace, or run fruxon workspaces use NAME. %s", c.known())
	}
	return exitcode.New(exitcode.Auth, exitcode.ReasonNoWorkspace, "No workspace is set up on this machine.").
		WithHint("Run fruxon init for one on this machine, which needs no account. For one on a server, run fruxon login --workspace NAME --token KEY, or set FRUXON_WORKSPACE and FRUXON_TOKEN.")
}
