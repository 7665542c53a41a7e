package workspace

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"fruxon/internal/exitcode"
)

// Local is the name of the embedded workspace.
const Local = "local"

const hostedURL = "https://api.fruxon.com"

// Choice is what the command line says; the environment and the config fill in the rest.
type Choice struct {
	Name, BaseURL string
}

// Target is a workspace that can be called. BaseURL and Token are empty for Local.
type Target struct {
	Name, BaseURL, Token string
}

// Resolve never falls back to Local by itself: a CI job that lost its settings
// must not pass against an empty store.
func Resolve(home string, choice Choice, getenv func(string) string) (Target, error) {
	name := cmp.Or(choice.Name, getenv("FRUXON_WORKSPACE"))
	named := name != ""
	if !named {
		config, err := LoadConfig(home)
		if err != nil {
			return Target{}, err
		}
		name = config.DefaultWorkspace
	}
	baseURL := cmp.Or(choice.BaseURL, getenv("FRUXON_BASE_URL"))
	token := strings.TrimSpace(getenv("FRUXON_TOKEN"))
	switch {
	case name == "":
		return Target{}, exitcode.New(exitcode.Auth, "no_workspace", "No workspace is set up on this machine.").
			WithHint("Run fruxon init for one on this machine, which needs no account. For a hosted one, set FRUXON_WORKSPACE and FRUXON_TOKEN; this build has no fruxon login.")
	case name == Local && (choice.BaseURL != "" || !named && baseURL != ""):
		return Target{}, exitcode.New(exitcode.Validation, "base_url_with_local", "A base URL is set, but the workspace is local, which has no address.").
			WithHint("Name the server's workspace with --workspace, or drop --base-url and pass --workspace local.")
	case name == Local:
		return Target{Name: Local}, nil
	case token == "":
		return Target{}, exitcode.New(exitcode.Auth, "unknown_workspace", "This machine holds no key for the workspace %q. Nothing was sent.", name).
			WithHint("Set FRUXON_TOKEN to its key; this build has no fruxon login. Workspaces that need no key: local.")
	}
	baseURL = cmp.Or(baseURL, hostedURL)
	return Target{Name: name, BaseURL: baseURL, Token: token}, checkBaseURL(baseURL)
}

func checkBaseURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return exitcode.New(exitcode.Validation, "invalid_base_url", "The base URL is not a plain http or https address.").
			WithHint("Write it like %s, with no user, query or fragment.", hostedURL)
	}
	if host := parsed.Hostname(); parsed.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return exitcode.New(exitcode.Validation, "invalid_base_url", "The key would travel to %s unencrypted.", host).
			WithHint("Use https. Plain http is for loopback only.")
	}
	return nil
}
