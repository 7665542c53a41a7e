package tools

import (
	"bytes"
	"cmp"
	"context"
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
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/toolbox"
)

// delivery is a package on its way onto this machine.
type delivery struct {
	Review
	home    string
	catalog *toolbox.Catalog
	replace bool
	plan    toolbox.Plan // Of its one tool, if it has any.
	clashes []Refusal
}

func planDelivery(c *command.Call, found *bundle.Bundle, in importInput) (d *delivery, err error) {
	d = &delivery{replace: in.Replace, Review: Review{
		Package: found.Origin, Tools: []ReviewedTool{}, Skills: []ImportedSkill{}, Personas: []ImportedPersona{}, Reported: found.Reported, Skipped: slices.Clone(found.Skipped),
	}}
	if d.home, err = c.Home(); err != nil {
		return nil, err
	}
	if d.catalog, err = openCatalog(c); err != nil {
		return nil, err
	}
	var names []string
	chosen := func(name string) bool {
		names = append(names, name)
		return in.Only == nil || slices.Contains(in.Only, name)
	}
	if tool := found.Tool; tool != nil && chosen(tool.Name) {
		if err := d.planTool(c.Ctx, *tool); exitcode.Is(err, exitcode.Validation) && !strings.HasPrefix(exitcode.From(err).Reason, "catalog_") {
			fault := exitcode.From(err)
			d.Skipped, names = append(d.Skipped, bundle.Remark{Path: bundle.Manifest, Name: tool.Name, Reason: fault.Reason, Message: fault.Message}), nil
		} else if err != nil {
			return nil, err
		}
	}
	for _, skill := range found.Skills {
		if chosen(skill.Name) {
			err = cmp.Or(err, d.planSkill(skill))
		}
	}
	for _, persona := range found.Personas {
		if chosen(persona.Name) {
			d.planPersona(persona)
		}
	}
	return d, cmp.Or(err, d.checkChoice(names, in.Only), d.checkClashes())
}

// checkChoice fails unless there is something to import, and all that was asked for by name.
func (d *delivery) checkChoice(names, only []string) error {
	for _, wanted := range only {
		if slices.Contains(names, wanted) {
			continue
		}
		if at := slices.IndexFunc(d.Skipped, func(remark bundle.Remark) bool { return remark.Name == wanted }); at >= 0 {
			return d.unusable(d.Skipped[at].Reason, d.Skipped[at])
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
	if at := slices.IndexFunc(d.Skipped, func(remark bundle.Remark) bool { return remark.Name != "" }); at >= 0 {
		why = d.Skipped[at]
	} else if len(d.Skipped) > 0 {
		why.Message += fmt.Sprintf(" %s was skipped: %s", d.Skipped[0].Path, d.Skipped[0].Message)
	}
	return d.unusable("nothing_to_import", why)
}

func (d *delivery) unusable(reason string, why bundle.Remark) error {
	return exitcode.New(exitcode.Validation, reason, "Nothing was imported from %s. %s", d.Package.Source, why.Message).
		WithHint("%s", cmp.Or(why.Hint, "Correct it, or tell the package's author.")).WithDetails(d.Review)
}

func (d *delivery) checkClashes() error {
	if d.clashes == nil || d.replace {
		return nil
	}
	messages := command.Each(func(clash Refusal) string { return clash.Message })(d.clashes)
	return exitcode.New(exitcode.Conflict, d.clashes[0].Reason, "%s Nothing was imported.", strings.Join(messages, " ")).
		WithHint("Add --replace to update or overwrite it, or name the other parts with --only.").WithDetails(d.clashes)
}

// changeTo says what importing does to a name, and notes a clash.
func (d *delivery) changeTo(name string, taken, same bool, reason, message string) toolbox.Change {
	if !taken {
		return toolbox.Added
	} else if same {
		return toolbox.Unchanged
	}
	d.clashes = append(d.clashes, Refusal{Name: name, Reason: reason, Message: message})
	return toolbox.Replaced
}

func (d *delivery) planTool(ctx context.Context, tool bundle.Tool) (err error) {
	proposal := toolbox.Proposal{Name: tool.Name, Description: tool.Description, Program: tool.Program, Args: tool.Args, Env: tool.Env, From: tool.URL}
	if d.Package.Commit != "" || d.Package.Version != "" {
		proposal.Description = strings.TrimSpace(tool.Description + " (from " + d.Package.Source + ")")
	}
	if tool.URL != "" {
		d.plan, err = d.catalog.Plan(ctx, proposal)
	} else {
		has := func(name string) bool { _, found := tool.Files[path.Clean(name)]; return found }
		d.plan, err = d.catalog.PlanCarried(toolbox.Carried{Proposal: proposal, Digest: tool.Files.Digest(), Has: has, Write: tool.Files.Write, Dependencies: tool.Dependencies})
	}
	if err != nil {
		return err
	}
	old, absent := d.catalog.Get(tool.Name)
	conflict, difference := d.catalog.CheckConflict(d.plan), ""
	if exitcode.Is(conflict, exitcode.Conflict) {
		difference = conflict.Error()
	} else if conflict != nil {
		return conflict
	}
	reviewed := ReviewedTool{Offer: offerOf(d.plan), Change: d.changeTo(tool.Name, absent == nil, conflict == nil, "tool_exists", difference), Dependencies: tool.Dependencies}
	if reviewed.Source, reviewed.Notes = d.Package.Source, slices.Clone(tool.Notes); conflict != nil {
		reviewed.Replaces = old.Runs()
		if slices.ContainsFunc(old.Env, func(v toolbox.Variable) bool { return v.Stored }) {
			reviewed.Notes = append(reviewed.Notes, "Stored secrets do not pass to other code. Set them again.")
		}
	}
	d.Tools = append(d.Tools, reviewed)
	return nil
}

func (d *delivery) planSkill(skill bundle.Skill) error {
	library := skills.Open(d.home)
	imported := ImportedSkill{
		Skill: skills.Skill{Name: skill.Name, Description: skill.Description, Source: d.Package.Source, Digest: skill.Files.Digest(), Folder: library.FolderOf(skill.Name)},
		Path:  skill.Path, Files: skill.Files.Paths(), Notes: skill.Notes, content: skill.Files,
		Hint: "To assign it, add " + skill.Name + " to an agent's definition.skills.",
	}
	old, err := library.Get(skill.Name)
	if exitcode.HasReason(err, skills.ReasonTooNew) {
		return err
	}
	imported.Change = d.changeTo(skill.Name, !exitcode.HasReason(err, skills.ReasonNoSkill), old.Digest == imported.Digest,
		"skill_exists", fmt.Sprintf("The skill %s is installed with other content, from %s.", skill.Name, cmp.Or(old.Source, "a source that cannot be told")))
	if imported.Change == toolbox.Unchanged {
		imported.Skill = old
	}
	d.Skills = append(d.Skills, imported)
	return nil
}

func (d *delivery) planPersona(persona bundle.Persona) {
	file := filepath.Join(d.home, "personas", cmp.Or(skills.Slug(d.Package.Name), "package"), persona.Name+".md")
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
	imported.Change = d.changeTo(persona.Name, !errors.Is(err, fs.ErrNotExist), bytes.Equal(old, persona.Text), "persona_exists", "Another persona is kept at "+file+".")
	d.Personas = append(d.Personas, imported)
}

func (d *delivery) changesAnything() bool {
	return slices.ContainsFunc(d.Tools, func(tool ReviewedTool) bool { return tool.Change != toolbox.Unchanged || !d.plan.Laid() }) ||
		slices.ContainsFunc(d.Skills, func(skill ImportedSkill) bool { return skill.Change != toolbox.Unchanged }) ||
		slices.ContainsFunc(d.Personas, func(persona ImportedPersona) bool { return persona.Change != toolbox.Unchanged })
}
