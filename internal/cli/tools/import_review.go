package tools

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/render"
	"fruxon/internal/tool/bundle"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/skills"
)

// Review is all that a yes to a package would do, and all that it would leave out.
type Review struct {
	Package  bundle.Origin     `json:"package"`
	Tools    []ReviewedTool    `json:"tools"`
	Skills   []ImportedSkill   `json:"skills"`
	Personas []ImportedPersona `json:"personas"`
	Reported []bundle.Remark   `json:"reported"`
	Skipped  []bundle.Remark   `json:"skipped"`
}

// ReviewedTool is a package's tool.
type ReviewedTool struct {
	Offer
	Change       catalog.Change    `json:"change"`
	Dependencies map[string]string `json:"dependencies,omitempty"`
}

// ImportedSkill is a package's skill.
type ImportedSkill struct {
	skills.Skill
	Change catalog.Change `json:"change" jsonschema:"enum=added,enum=replaced,enum=unchanged"`
	Path   string         `json:"path"` // Its folder in the package.
	Files  []string       `json:"files"`
	Notes  []string       `json:"notes,omitempty"`
	Hint   string         `json:"hint"`

	content skills.Files
}

// ImportedPersona is a package's persona, which is kept as a file and not deployed.
type ImportedPersona struct {
	Name        string         `json:"name"`
	Agent       string         `json:"agent"` // The id that applying it would make or change.
	Description string         `json:"description,omitempty"`
	MCPServers  []string       `json:"mcpServers,omitempty"`
	Skills      []string       `json:"skills,omitempty"`
	Change      catalog.Change `json:"change" jsonschema:"enum=added,enum=replaced,enum=unchanged"`
	Path        string         `json:"path"` // In the package.
	File        string         `json:"file"`
	Hint        string         `json:"hint"`

	content []byte
}

func (r Review) String() string {
	lines := []string{"This imports from " + skills.OneLine(r.Package.Source) + "."}
	// A line break in the package's text must not pass for a line of ours.
	add := func(indent, format string, args ...any) {
		lines = append(lines, indent+skills.OneLine(fmt.Sprintf(format, args...)))
	}
	for _, tool := range r.Tools {
		add("", "A tool (%s), which runs as you, with no sandbox:", tool.Change)
		lines = append(lines, tool.String())
		for _, name := range slices.Sorted(maps.Keys(tool.Dependencies)) {
			add("  ", "depends on: %s %s", name, tool.Dependencies[name])
		}
	}
	for _, skill := range r.Skills {
		add("", "Skill %s (%s, %s): %s", skill.Name, skill.Change, render.Count(len(skill.Files), "file"), skill.Description)
		for _, note := range skill.Notes {
			add("  ", "note: %s", note)
		}
	}
	for _, persona := range r.Personas {
		add("", "Persona %s (%s, not deployed): %s", persona.Name, persona.Change, persona.Description)
		if wanted := slices.Concat(persona.MCPServers, persona.Skills); wanted != nil {
			add("  ", "asks for: %s", strings.Join(wanted, ", "))
		}
	}
	for _, remark := range r.Reported {
		add("", "Not used: %s. %s", remark.Path, remark.Message)
	}
	for _, remark := range r.Skipped {
		add("", "Skipped: %s. %s %s", remark.Path, remark.Message, remark.Hint)
	}
	return strings.Join(lines, "\n")
}

// approval is the command that installs what was reviewed, and fails if that can no longer be had.
func (r Review) approval(in importInput) string {
	words := []string{"fruxon", "tools", "import", r.Package.Source}
	if r.Package.Commit == "" && r.Package.Version == "" {
		words = append(words, "--digest", r.Package.Digest)
	}
	for _, name := range in.Only {
		words = append(words, option("only", name)...)
	}
	if in.Replace {
		words = append(words, "--replace")
	}
	return "To approve exactly this, run: " + shellescape.QuoteCommand(append(words, "--yes"))
}

func printPackage(p *render.Printer, imported Imported) {
	for _, skill := range imported.Skills {
		p.Line("%s %s (%s). %s", p.Dim("Skill"), skill.Name, skill.Change, skill.Hint)
	}
	for _, persona := range imported.Personas {
		p.Line("%s %s (%s). %s", p.Dim("Persona"), persona.Name, persona.Change, persona.Hint)
	}
	for _, remark := range imported.Reported {
		p.Line("%s %s. %s", p.Dim("Not used:"), remark.Path, remark.Message)
	}
	for _, remark := range imported.Skipped {
		p.Line("%s %s. %s %s", p.Warn("Skipped:"), remark.Path, remark.Message, remark.Hint)
	}
	if imported.Package.Source != "" {
		p.Line("%s %s", p.Dim("From"), imported.Package.Source)
	}
}
