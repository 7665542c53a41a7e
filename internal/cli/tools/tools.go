// Package tools holds the commands on this machine's catalog of MCP servers.
// They need no workspace, and no API route can do what they do.
package tools

import (
	"slices"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/toolbox"
)

// Commands returns the tools group.
func Commands() []command.Command {
	return slices.Concat([]command.Command{
		command.Group{Path: "tools", Summary: "Define the MCP servers that agents may use on this machine.", Aliases: []string{"tool"}},
		addCommand(), listCommand(), getCommand(), runCommand(), removeCommand(),
		command.Group{Path: "tools secret", Summary: "Keep tools' secrets in the keychain."},
		setSecretCommand(), checkSecretCommand(), deleteSecretCommand(),
		publishCommand(), marketCommand(),
	}, declarationCommands(), lockCommands())
}

func openCatalog(c *command.Call) (*toolbox.Catalog, error) {
	home, err := c.Home()
	if err != nil {
		return nil, err
	}
	return toolbox.Open(home, keychain.Open(home)), nil
}

func openTool(c *command.Call, name string) (*toolbox.Catalog, toolbox.Definition, error) {
	catalog, err := openCatalog(c)
	if err != nil {
		return nil, toolbox.Definition{}, err
	}
	definition, err := catalog.Get(name)
	if exitcode.HasReason(err, toolbox.ReasonNoDefinition) {
		missing := exitcode.From(err)
		err = missing.WithHint("%s. If it is an HTTP API, see fruxon integrations get, and fruxon integrations configs create for its key.", missing.Hint)
	}
	return catalog, definition, err
}
