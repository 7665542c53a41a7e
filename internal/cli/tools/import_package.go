package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/bundle"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/skills"
)

func importPackage(c *command.Call, in importInput) (Imported, error) {
	home, err := c.Home()
	if err != nil {
		return Imported{}, err
	}
	found, err := bundle.Open(c.Ctx, in.File, home)
	if err != nil {
		return Imported{}, err
	}
	if in.Digest != "" && !strings.EqualFold(in.Digest, found.Digest) {
		return Imported{}, exitcode.New(exitcode.Conflict, "package_changed", "%s is not as it was reviewed. Nothing was imported.", found.Source).
			WithHint("Review it again, without --digest and --yes.")
	}
	p, err := planPackageImport(c, found, in)
	if err != nil {
		return Imported{}, err
	}
	if err := p.installer.approve(p.question(in)); err != nil {
		return Imported{}, err
	}
	batch, err := skills.Open(home).Begin(c.Ctx)
	if err != nil {
		return Imported{}, err
	}
	defer batch.Close()
	// Another import may have taken a name since the review.
	if p, err = planPackageImport(c, found, in); err != nil {
		return Imported{}, err
	}
	imported, err := p.carryOut(c.Ctx, batch)
	for _, remark := range imported.Skipped {
		if remark.Name != "" && in.Only == nil {
			c.Notice(command.Notice{Reason: "part_skipped", Message: fmt.Sprintf("%q was not imported. %s", remark.Name, remark.Message), Hint: remark.Hint})
		}
	}
	return imported, err
}

func (p *packageImport) question(in importInput) question {
	if !p.changesAnything() {
		return question{}
	}
	return question{text: p.String(), hint: p.approval(in), details: p.Review}
}

// carryOut does all that is slow or likely to fail before it moves anything into place.
func (p *packageImport) carryOut(ctx context.Context, batch *skills.Batch) (Imported, error) {
	var err error
	for _, skill := range p.Skills {
		if skill.Change != catalog.Unchanged && err == nil {
			err = batch.AddSkill(skill.Skill, skill.content)
		}
	}
	for _, persona := range p.Personas {
		if persona.Change != catalog.Unchanged && err == nil {
			err = batch.AddFile(persona.File, persona.content)
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Imported{}, err
	}
	imported := Imported{
		Tools: []ImportedTool{}, Refused: []Refusal{}, Package: p.Package, Skills: p.Skills, Personas: p.Personas,
		Reported: p.Reported, Skipped: p.Skipped,
	}
	for _, tool := range p.Tools {
		added, err := p.installer.apply(p.tool)
		if err != nil {
			return Imported{}, err
		}
		imported.Tools = append(imported.Tools, ImportedTool{Added: added, Notes: tool.Notes})
	}
	if err := batch.Commit(); err != nil {
		return Imported{}, p.takeBack(imported.Tools, exitcode.From(err))
	}
	return imported, nil
}

// takeBack removes a tool whose skills could not follow it.
func (p *packageImport) takeBack(tools []ImportedTool, fault *exitcode.Error) error {
	for _, tool := range tools {
		if tool.Change != catalog.Unchanged && !p.installer.takeBack(tool.Added) {
			fault.Message += ". The tool " + tool.Name + " was imported all the same."
		}
	}
	return fault
}
