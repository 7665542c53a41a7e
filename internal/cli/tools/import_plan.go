package tools

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/bundle"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/install"
	"fruxon/internal/tool/skills"
)

// packageImport is a package on its way onto this machine.
type packageImport struct {
	Review
	home      string
	installer installer
	replace   bool
	tool      plannedTool // Its one tool, if it has any.
	clashes   []Refusal
}

func planPackageImport(c *command.Call, found *bundle.Bundle, in importInput) (p *packageImport, err error) {
	p = &packageImport{replace: in.Replace, Review: Review{
		Package: found.Origin, Tools: []ReviewedTool{}, Skills: []ImportedSkill{}, Personas: []ImportedPersona{}, Reported: found.Reported, Skipped: slices.Clone(found.Skipped),
	}}
	if p.home, err = c.Home(); err != nil {
		return nil, err
	}
	if p.installer, err = openInstaller(c); err != nil {
		return nil, err
	}
	var names []string
	chosen := func(name string) bool {
		names = append(names, name)
		return in.Only == nil || slices.Contains(in.Only, name)
	}
	if tool := found.Tool; tool != nil && chosen(tool.Name) {
		if err := p.planTool(*tool); exitcode.Is(err, exitcode.Validation) && !strings.HasPrefix(exitcode.From(err).Reason, "catalog_") {
			fault := exitcode.From(err)
			p.Skipped, names = append(p.Skipped, bundle.Remark{Path: bundle.Manifest, Name: tool.Name, Reason: fault.Reason, Message: fault.Message}), nil
		} else if err != nil {
			return nil, err
		}
	}
	for _, skill := range found.Skills {
		if chosen(skill.Name) {
			err = cmp.Or(err, p.planSkill(skill))
		}
	}
	for _, persona := range found.Personas {
		if chosen(persona.Name) {
			p.planPersona(persona)
		}
	}
	return p, cmp.Or(err, p.checkChoice(names, in.Only), p.checkClashes())
}

// checkChoice fails unless there is something to import, and all that was asked for by name.
func (p *packageImport) checkChoice(names, only []string) error {
	for _, wanted := range only {
		if slices.Contains(names, wanted) {
			continue
		}
		if at := slices.IndexFunc(p.Skipped, func(remark bundle.Remark) bool { return remark.Name == wanted }); at >= 0 {
			return p.unusable(p.Skipped[at].Reason, p.Skipped[at])
		}
		return exitcode.New(exitcode.NotFound, "no_such_part", "The package has no tool, skill or persona named %q.", wanted).
			WithHint("%sIt has: %s.", suggest.Sentence(wanted, names), cmp.Or(shellescape.QuoteCommand(names), "none")).WithDetails(names)
	}
	if names != nil {
		return nil
	}
	why := bundle.Remark{
		Message: "It has no SKILL.md where skills are looked for, no persona, and no package.json with a fez key.",
		Hint:    "Name the folder that holds the skills. For a plain MCP server, use: fruxon tools add <name> --from SPEC",
	}
	if at := slices.IndexFunc(p.Skipped, func(remark bundle.Remark) bool { return remark.Name != "" }); at >= 0 {
		why = p.Skipped[at]
	} else if len(p.Skipped) > 0 {
		why.Message += fmt.Sprintf(" %s was skipped: %s", p.Skipped[0].Path, p.Skipped[0].Message)
	}
	return p.unusable("nothing_to_import", why)
}

func (p *packageImport) unusable(reason string, why bundle.Remark) error {
	return exitcode.New(exitcode.Validation, reason, "Nothing was imported from %s. %s", p.Package.Source, why.Message).
		WithHint("%s", cmp.Or(why.Hint, "Correct it, or tell the package's author.")).WithDetails(p.Review)
}

func (p *packageImport) checkClashes() error {
	if p.clashes == nil || p.replace {
		return nil
	}
	messages := command.Each(func(clash Refusal) string { return clash.Message })(p.clashes)
	return exitcode.New(exitcode.Conflict, p.clashes[0].Reason, "%s Nothing was imported.", strings.Join(messages, " ")).
		WithHint("Add --replace to update or overwrite it, or name the other parts with --only.").WithDetails(p.clashes)
}

// changeTo says what importing does to a name, and notes a clash.
func (p *packageImport) changeTo(name string, taken, same bool, reason, message string) catalog.Change {
	if !taken {
		return catalog.Added
	} else if same {
		return catalog.Unchanged
	}
	p.clashes = append(p.clashes, Refusal{Name: name, Reason: reason, Message: message})
	return catalog.Replaced
}

func (p *packageImport) planTool(tool bundle.Tool) (err error) {
	proposal := catalog.Proposal{Name: tool.Name, Description: tool.Description, Program: tool.Program, Args: tool.Args, Env: tool.Env, From: tool.URL}
	if p.Package.Commit != "" || p.Package.Version != "" {
		proposal.Description = strings.TrimSpace(tool.Description + " (from " + p.Package.Source + ")")
	}
	if tool.URL != "" {
		p.tool, err = p.installer.plan(proposal, p.replace)
	} else {
		has := func(name string) bool { _, found := tool.Files[path.Clean(name)]; return found }
		p.tool, err = p.installer.planCarried(install.Carried{
			Proposal: proposal, Digest: tool.Files.Digest(), Has: has, Write: tool.Files.Write, Dependencies: tool.Dependencies,
		}, p.replace)
	}
	if err != nil {
		return err
	}
	old, absent := p.installer.catalog.Get(tool.Name)
	conflict, difference := p.installer.catalog.CheckConflict(p.tool.Definition), ""
	if exitcode.Is(conflict, exitcode.Conflict) {
		difference = conflict.Error()
	} else if conflict != nil {
		return conflict
	}
	reviewed := ReviewedTool{
		Offer: p.tool.offer, Change: p.changeTo(tool.Name, absent == nil, conflict == nil, "tool_exists", difference),
		Dependencies: tool.Dependencies,
	}
	if reviewed.Source, reviewed.Notes = p.Package.Source, slices.Clone(tool.Notes); conflict != nil {
		reviewed.Replaces = old.Runs()
		if slices.ContainsFunc(old.Env, func(v catalog.Variable) bool { return v.Stored }) {
			reviewed.Notes = append(reviewed.Notes, "Stored secrets do not pass to other code. Set them again.")
		}
	}
	p.Tools = append(p.Tools, reviewed)
	return nil
}

func (p *packageImport) planSkill(skill bundle.Skill) error {
	library := skills.Open(p.home)
	imported := ImportedSkill{
		Skill: skills.Skill{
			Name: skill.Name, Description: skill.Description, Source: p.Package.Source, Digest: skill.Files.Digest(),
			Folder: library.FolderOf(skill.Name),
		},
		Path: skill.Path, Files: skill.Files.Paths(), Notes: skill.Notes, content: skill.Files,
		Hint: "To assign it, add " + skill.Name + " to an agent's definition.skills.",
	}
	old, err := library.Get(skill.Name)
	if exitcode.HasReason(err, skills.ReasonTooNew) {
		return err
	}
	imported.Change = p.changeTo(skill.Name, !exitcode.HasReason(err, skills.ReasonNoSkill), old.Digest == imported.Digest,
		"skill_exists", fmt.Sprintf("The skill %s is installed with other content, from %s.", skill.Name, cmp.Or(old.Source, "a source that cannot be told")))
	if imported.Change == catalog.Unchanged {
		imported.Skill = old
	}
	p.Skills = append(p.Skills, imported)
	return nil
}

func (p *packageImport) planPersona(persona bundle.Persona) {
	file := filepath.Join(p.home, "personas", cmp.Or(skills.Slug(p.Package.Name), "package"), persona.Name+".md")
	apply := shellescape.QuoteCommand([]string{"fruxon", "apply", file})
	if chosen := persona.Definition.Provider; chosen.ProviderID == "" || chosen.Model == "" {
		apply += " --model PROVIDER/MODEL"
	}
	imported := ImportedPersona{
		Name: persona.Name, Agent: persona.ID, Description: persona.Description, MCPServers: persona.Definition.MCPServers, Path: persona.Path, File: file, content: persona.Text,
		Hint: fmt.Sprintf("Read it first. To deploy it as the agent %q, run: %s", persona.ID, apply),
	}
	for _, skill := range persona.Definition.SkillRefs() {
		imported.Skills = append(imported.Skills, skill.Name)
	}
	old, err := os.ReadFile(file)
	imported.Change = p.changeTo(persona.Name, !errors.Is(err, fs.ErrNotExist), bytes.Equal(old, persona.Text),
		"persona_exists", "Another persona is kept at "+file+".")
	p.Personas = append(p.Personas, imported)
}

func (p *packageImport) changesAnything() bool {
	return slices.ContainsFunc(p.Tools, func(tool ReviewedTool) bool { return tool.Change != catalog.Unchanged || !p.tool.Laid() }) ||
		slices.ContainsFunc(p.Skills, func(skill ImportedSkill) bool { return skill.Change != catalog.Unchanged }) ||
		slices.ContainsFunc(p.Personas, func(persona ImportedPersona) bool { return persona.Change != catalog.Unchanged })
}
