package tools

import (
	"slices"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/bundle"
)

type importInput struct {
	File    string   `arg:"file" help:"An .mcp.json or like config; or a package: a folder, npm:PACKAGE, or a GitHub repository, directory or SKILL.md link."`
	Only    []string `flag:"only" value:"NAME" help:"Import this server, skill or persona, and leave the others."`
	Pins    []string `flag:"pin" value:"NAME=VERSION" help:"The version of a server's package, in place of the newest."`
	Digest  string   `flag:"digest" value:"SHA256" help:"Import a package only if its digest is the one that a review gave."`
	Replace bool     `flag:"replace" help:"Overwrite different tools, skills and personas of the same names, and stored secrets."`
}

// Imported is the outcome of an import.
type Imported struct {
	Tools   []ImportedTool `json:"tools"`
	Refused []Refusal      `json:"refused"`
	// The rest is for a package.
	Package  bundle.Origin     `json:"package,omitzero"`
	Skills   []ImportedSkill   `json:"skills,omitzero"`
	Personas []ImportedPersona `json:"personas,omitzero"`
	Reported []bundle.Remark   `json:"reported,omitzero"`
	Skipped  []bundle.Remark   `json:"skipped,omitzero"`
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
		Path: "tools import", Summary: "Import an MCP config, a package or skills.", Effect: command.Write,
		Help: "It shows every command, and asks once. Values under env and headers go to the keychain, and npx, uvx and pipx run become pinned sources. " +
			"The file is left as it is, secrets included. If a server cannot be imported the others still are, and the exit code is not 0.\n\n" +
			"A package is reviewed first: its tool, skills and personas, and its commit, version or digest. Nothing in it runs, and it is installed whole or not at all. " +
			"Skills are folders with a SKILL.md, and personas are the Markdown files in agents/ or personas/. No agent gets any of it until its definition names it.",
		Guard: &command.Guard{When: "something would change", Bypass: "--yes"},
		Examples: []command.Example{
			{Command: "fruxon tools import .mcp.json --yes", Description: "Import a project's servers, once you have read the list that it shows without --yes"},
			{Command: "fruxon tools import ./skills --only refunds --yes", Description: "Import one skill from a folder"},
		},
		Run: importTools, Text: printImported,
		IDs: func(imported Imported) []string {
			return slices.Concat(
				command.Each(func(tool ImportedTool) string { return tool.Name })(imported.Tools),
				command.Each(func(skill ImportedSkill) string { return skill.Name })(imported.Skills),
				command.Each(func(persona ImportedPersona) string { return persona.Name })(imported.Personas),
			)
		},
	}
}

// importTools picks the kind of import.
func importTools(c *command.Call, in importInput) (Imported, error) {
	isPackage := bundle.Names(in.File)
	switch {
	case isPackage && in.Pins != nil:
		return Imported{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "--pin is for the servers of a config file.").WithHint("Pin a package with npm:PACKAGE@VERSION, LINK#COMMIT or --digest.")
	case isPackage:
		return importPackage(c, in)
	case in.Digest != "":
		return Imported{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "--digest is for a package, and %s is none.", in.File).WithHint("Check the path, or leave out --digest.")
	}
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
	printPackage(p, imported)
	for _, refusal := range imported.Refused {
		p.Line("%s %q, line %d: %s %s", p.Bad("Not imported:"), refusal.Name, refusal.Line, refusal.Message, refusal.Hint)
	}
}
