package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/bundle"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/toolbox"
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
	d, err := planDelivery(c, found, in)
	if err != nil {
		return Imported{}, err
	}
	if d.changesAnything() {
		if err := c.ConfirmOr(d.String(), d.approval(in), d.Review); err != nil {
			return Imported{}, err
		}
	}
	batch, err := skills.Open(home).Begin(c.Ctx)
	if err != nil {
		return Imported{}, err
	}
	defer batch.Close()
	// Another import may have taken a name since the review.
	if d, err = planDelivery(c, found, in); err != nil {
		return Imported{}, err
	}
	imported, err := d.carryOut(c.Ctx, batch)
	for _, remark := range imported.Skipped {
		if remark.Name != "" && in.Only == nil {
			c.Notice(command.Notice{Reason: "part_skipped", Message: fmt.Sprintf("%q was not imported. %s", remark.Name, remark.Message), Hint: remark.Hint})
		}
	}
	return imported, err
}

// carryOut does all that is slow or likely to fail before it moves anything into place.
func (d *delivery) carryOut(ctx context.Context, batch *skills.Batch) (Imported, error) {
	var err error
	for _, skill := range d.Skills {
		if skill.Change != toolbox.Unchanged && err == nil {
			err = batch.AddSkill(skill.Skill, skill.content)
		}
	}
	for _, persona := range d.Personas {
		if persona.Change != toolbox.Unchanged && err == nil {
			err = batch.AddFile(persona.File, persona.content)
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Imported{}, err
	}
	imported := Imported{Tools: []ImportedTool{}, Refused: []Refusal{}, Package: d.Package, Skills: d.Skills, Personas: d.Personas, Reported: d.Reported, Skipped: d.Skipped}
	for _, tool := range d.Tools {
		addition, err := d.catalog.Install(ctx, d.plan, d.replace)
		if err != nil {
			return Imported{}, err
		}
		imported.Tools = append(imported.Tools, ImportedTool{Added: addedFrom(addition), Notes: tool.Notes})
	}
	if err := batch.Commit(); err != nil {
		return Imported{}, d.takeBack(ctx, imported.Tools, exitcode.From(err))
	}
	return imported, nil
}

// takeBack removes a tool whose skills could not follow it.
func (d *delivery) takeBack(ctx context.Context, tools []ImportedTool, fault *exitcode.Error) error {
	for _, tool := range tools {
		stays := tool.Change == toolbox.Replaced
		if tool.Change == toolbox.Added {
			_, err := d.catalog.Remove(context.WithoutCancel(ctx), tool.Name)
			stays = err != nil
		}
		if stays {
			fault.Message += ". The tool " + tool.Name + " was imported all the same."
		}
	}
	return fault
}
