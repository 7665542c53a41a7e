// Package signin holds the commands on signing in to workspaces.
package signin

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

// hiddenKey stands for a key in output. No part of a key is shown.
const hiddenKey = "********"

// Commands returns them.
func Commands() []command.Command {
	return []command.Command{
		loginCommand(), logoutCommand(), whoamiCommand(),
		command.Group{Path: "workspaces", Summary: "Choose among workspaces."}, listCommand(), useCommand(),
		command.Group{Path: "config", Summary: "Manage settings."}, configGetCommand(), configSetCommand(), configListCommand(),
	}
}

func loadSettings(c *command.Call) (home string, config workspace.Config, err error) {
	if home, err = c.Home(); err == nil {
		config, err = workspace.LoadConfig(home)
	}
	return home, config, err
}

func choice(c *command.Call) workspace.Choice {
	return workspace.Choice{Name: c.Workspace, BaseURL: c.BaseURL}
}

func localHasNoLogin() error {
	return exitcode.New(exitcode.Validation, "local_has_no_login", "The workspace local is on this machine, and has no key to store or forget.").
		WithHint("Name a server's workspace with --workspace.")
}

// orNull makes an empty value null in JSON.
func orNull[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}

func orEmpty[T ~string](value *T) string {
	if value == nil {
		return ""
	}
	return string(*value)
}
