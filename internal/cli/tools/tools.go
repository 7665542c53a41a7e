// Package tools holds the commands on this machine's catalog of MCP servers.
// They need no workspace, and no API route can do what they do.
package tools

import (
	"slices"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
)

// Commands returns the tools group.
func Commands() []command.Command {
	return slices.Concat([]command.Command{
		command.Group{Path: "tools", Summary: "Define the MCP servers and scripts that agents may use on this machine.", Aliases: []string{"tool"}},
		addCommand(), listCommand(), getCommand(), runCommand(), removeCommand(), schemaCommand(),
		command.Group{Path: "tools secret", Summary: "Keep tools' secrets in the keychain."},
		setSecretCommand(), checkSecretCommand(), deleteSecretCommand(),
		loginCommand(), logoutCommand(),
		publishCommand(), marketCommand(),
	}, declarationCommands(), lockCommands())
}

func openCatalog(c *command.Call) (*catalog.Catalog, error) {
	home, err := c.Home()
	if err != nil {
		return nil, err
	}
	return catalog.Open(home, keychain.Open(home)).In("."), nil
}

func openTool(c *command.Call, name string) (*catalog.Catalog, catalog.Definition, error) {
	toolCatalog, err := openCatalog(c)
	if err != nil {
		return nil, catalog.Definition{}, err
	}
	definition, err := toolCatalog.Get(name)
	if exitcode.HasReason(err, catalog.ReasonNoDefinition) {
		missing := exitcode.From(err)
		err = missing.WithHint("%s. If it is an integration, name one of its tools with --tool; "+
			"see fruxon integrations get, and fruxon integrations configs create for its key.", missing.Hint)
	}
	return toolCatalog, definition, err
}
