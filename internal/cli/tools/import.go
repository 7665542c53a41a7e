package tools

import (
	"fruxon/internal/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/render"
)

type importInput struct {
	File    string   `arg:"file" help:"An .mcp.json, or the config of Claude Desktop or VS Code."`
	Only    []string `flag:"only" value:"NAME" help:"Import this server, and leave the others."`
	Pins    []string `flag:"pin" value:"NAME=VERSION" help:"The version of a server's package, in place of the newest."`
	Replace bool     `flag:"replace" help:"Overwrite different tools of the same names, and stored secrets."`
}

// Imported is the outcome of an import.
type Imported struct {
	Tools   []ImportedTool `json:"tools"`
	Refused []Refusal      `json:"refused"`
}

// ImportedTool is a tool as it now stands.
type ImportedTool struct {
	Added
	StoredSecrets []string `json:"storedSecrets,omitempty"` // The variables whose values went to the keychain.
	Notes         []string `json:"notes,omitempty"`
}

// Refusal says why a server was not imported.
type Refusal struct {
	Name    string `json:"name"`
	Line    int    `json:"line,omitempty"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`

	code exitcode.Code
}

func importCommand() command.Command {
	return command.Spec[importInput, Imported]{
		Path: "tools import", Summary: "Approve the servers of an .mcp.json or like config.", Effect: command.Write,
		Help: "It shows every command, and asks once. Values under env and headers go to the keychain, and npx, uvx and pipx run become pinned sources. " +
			"The file is left as it is, secrets included. If a server cannot be imported the others still are, and the exit code is not 0.",
		Guard:    &command.Guard{When: "something would change", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon tools import .mcp.json --yes", Description: "Import a project's servers, once you have read the list that it shows without --yes"}},
		Run:      importTools, Text: printImported,
		IDs: func(imported Imported) []string {
			return command.Each(func(tool ImportedTool) string { return tool.Name })(imported.Tools)
		},
	}
}

// importTools picks the kind of import. A config file is the only kind.
func importTools(c *command.Call, in importInput) (Imported, error) {
	return importConfig(c, in)
}

func refusalOf(name string, line int, cause error) Refusal {
	fault := exitcode.From(cause)
	return Refusal{Name: name, Line: line, Reason: fault.Reason, Message: fault.Message, Hint: fault.Hint, code: fault.Code}
}

// verdict has the exit code of the first refusal.
func (i Imported) verdict() error {
	if len(i.Refused) == 0 {
		return nil
	}
	first := i.Refused[0]
	return command.Verdict(exitcode.New(first.code, "import_incomplete", "%s could not be imported. The first is %q: %s", render.Count(len(i.Refused), "server"), first.Name, first.Message).
		WithHint("%s", first.Hint).WithDetails(i.Refused))
}

func printImported(p *render.Printer, imported Imported) {
	for _, tool := range imported.Tools {
		printAdded(p, tool.Added)
		for _, note := range tool.Notes {
			p.Line("%s", note)
		}
		p.Line("")
	}
	for _, refusal := range imported.Refused {
		p.Line("%s %q, line %d: %s %s", p.Bad("Not imported:"), refusal.Name, refusal.Line, refusal.Message, refusal.Hint)
	}
}
