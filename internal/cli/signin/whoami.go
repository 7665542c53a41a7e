package signin

import (
	"fmt"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/machine/workspace"
)

type whoamiInput struct {
	Offline bool `flag:"offline" help:"Do not ask the server about the key."`
}

// Identity is what a command would use, and where each value came from.
type Identity struct {
	SignedIn        bool              `json:"signed_in"`
	Workspace       *string           `json:"workspace"`
	WorkspaceSource *workspace.Source `json:"workspace_source"`
	BaseURL         *string           `json:"base_url"`
	BaseURLSource   *workspace.Source `json:"base_url_source"`
	BaseURLShadowed *string           `json:"base_url_shadowed"` // The stored address, if another is used.
	TokenRedacted   *string           `json:"token_redacted"`
	TokenSource     *workspace.Source `json:"token_source"`
	Key             *Key              `json:"current_key"`
	Workspaces      []string          `json:"workspaces"`
}

func whoamiCommand() command.Command {
	return command.Spec[whoamiInput, Identity]{
		Path: "whoami", Summary: "Show the workspace and key in use.", Effect: command.Read,
		Help:     "It says where each value came from, and never shows the key. With no key, or one that the server refuses, it prints what it knows and exits 10.",
		Examples: []command.Example{{Command: "fruxon whoami", Description: "See what a command would use, and why"}},
		Run:      whoami, Text: printIdentity,
	}
}

func whoami(c *command.Call, in whoamiInput) (Identity, error) {
	home, config, err := loadSettings(c)
	if err != nil {
		return Identity{}, err
	}
	target, err := workspace.ResolveContext(c.Ctx, home, choice(c), c.Getenv)
	identity := Identity{
		Workspace: orNull(target.Name), WorkspaceSource: orNull(target.NameSource), TokenSource: orNull(target.TokenSource),
		Workspaces: append([]string{}, config.SignedIn()...),
	}
	// An address that is refused may hold a password.
	if workspace.CheckBaseURL(target.BaseURL) == nil {
		identity.BaseURL, identity.BaseURLSource = &target.BaseURL, &target.BaseURLSource
	}
	if stored := config.Workspaces[target.Name].BaseURL; stored != target.BaseURL {
		identity.BaseURLShadowed = orNull(stored)
	}
	if target.Token != "" {
		identity.TokenRedacted = orNull(hiddenKey)
	}
	if target.Token != "" && !in.Offline {
		var key Key
		if key, err = describeKey(c.Ctx, target); err == nil {
			identity.Key = &key
		}
	}
	identity.SignedIn = err == nil
	return identity, command.Verdict(err)
}

func printIdentity(p *render.Printer, identity Identity) {
	var rows []render.Row
	add := func(what string, value *string, source *workspace.Source) {
		if value != nil {
			rows = append(rows, render.Row{what, *value, orEmpty(source)})
		}
	}
	add("workspace", identity.Workspace, identity.WorkspaceSource)
	add("address", identity.BaseURL, identity.BaseURLSource)
	add("key", identity.TokenRedacted, identity.TokenSource)
	if key := identity.Key; key != nil {
		rows = append(rows, render.Row{"key name", key.Name, "server"}, render.Row{"user", key.User, "server"}, render.Row{"scopes", fmt.Sprint(key.Scopes), "server"})
	}
	p.Table([]string{"setting", "value", "from"}, rows)
}
