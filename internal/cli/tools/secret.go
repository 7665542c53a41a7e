package tools

import (
	"fmt"
	"strings"

	"fruxon/internal/command"
	"fruxon/internal/keychain"
	"fruxon/internal/render"
	"fruxon/internal/toolbox"
)

type setSecretInput struct {
	Tool     string `arg:"tool" help:"The tool's name."`
	Variable string `arg:"name" help:"A variable that the tool declares with --env."`
	Stdin    bool   `flag:"stdin" help:"Read the value from standard input, less one final newline."`
}

// StoredSecret says where a secret went.
type StoredSecret struct {
	Tool  string           `json:"tool"`
	Name  string           `json:"name"`
	Store keychain.Backend `json:"store"`
}

func setSecretCommand() command.Command {
	return command.Spec[setSecretInput, StoredSecret]{
		Path: "tools secret set", Summary: "Store the value of a tool's variable.", Effect: command.Write,
		Help:     "The value is never an argument, and no command reads it back. Only the tool's present command receives it.",
		Guard:    &command.Guard{When: "--stdin is not given", Bypass: "--stdin"},
		Examples: []command.Example{{Command: "fruxon tools secret set search SEARCH_KEY --stdin < key.txt", Description: "Store a key from a file"}},
		Run:      setSecret,
		IDs:      func(stored StoredSecret) []string { return []string{stored.Name} },
		Text: func(p *render.Printer, stored StoredSecret) {
			p.Line("Stored %s for %s in the %s store.", stored.Name, stored.Tool, stored.Store)
		},
	}
}

func setSecret(c *command.Call, in setSecretInput) (StoredSecret, error) {
	catalog, definition, err := openTool(c, in.Tool)
	if err != nil {
		return StoredSecret{}, err
	}
	if err := definition.CheckDeclared(in.Variable); err != nil {
		return StoredSecret{}, err
	}
	value, err := readSecret(c, in, definition)
	if err != nil {
		return StoredSecret{}, err
	}
	store, err := catalog.SetSecret(c.Ctx, definition, in.Variable, value)
	return StoredSecret{Tool: in.Tool, Name: in.Variable, Store: store}, err
}

func readSecret(c *command.Call, in setSecretInput, definition toolbox.Definition) (string, error) {
	if !in.Stdin {
		return c.AskSecret(
			fmt.Sprintf("A value is needed for %s. It goes to: %s", in.Variable, definition.Stdio),
			fmt.Sprintf("Pipe it to: fruxon tools secret set %s %s --stdin", in.Tool, in.Variable))
	}
	data, err := c.ReadStdin()
	return strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r"), err
}
