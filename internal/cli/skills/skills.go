// Package skills holds the commands on this machine's library of Agent Skills.
// They need no workspace. Skills arrive by tools import.
package skills

import (
	"fmt"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/skills"
)

// Commands returns the skills group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "skills", Summary: "Read the Agent Skills that tools import installed.", Aliases: []string{"skill"}},
		command.Spec[listInput, []Listed]{
			Path: "skills list", Summary: "List the skills.", Effect: command.Read,
			Help: "fruxon tools import installs skills. An agent gets those that its definition.skills names, and its model loads one by calling activate_skill with {name}, or {name, file} for one of its other files.",
			Examples: []command.Example{
				{Command: "fruxon tools import ./skills --yes", Description: "Install a folder of skills"},
				{Command: "fruxon skills list", Description: "See what can be assigned"},
			},
			Run: list, Text: printList, IDs: command.Each(func(skill Listed) string { return skill.Name }),
		},
		command.Spec[showInput, Shown]{
			Path: "skills show", Summary: "Print a skill.", Effect: command.Read,
			Examples: []command.Example{{Command: "fruxon skills show refunds", Description: "Read what a model would be told"}},
			Run:      show, Text: printShown, IDs: func(shown Shown) []string { return []string{shown.Name} },
		},
		command.Spec[nameInput, command.Deleted]{
			Path: "skills remove", Summary: "Delete a skill.", Effect: command.Destructive,
			Guard:    &command.Guard{When: "always", Bypass: "--yes"},
			Examples: []command.Example{{Command: "fruxon skills remove refunds --yes", Description: "Delete without being asked"}},
			Run:      remove, IDs: command.Deleted.IDs,
			Text: func(p *render.Printer, deleted command.Deleted) { p.Fields("Removed", deleted.ID) },
		},
	}
}

type listInput struct {
	Query string `flag:"query,q" value:"TEXT" help:"Only those whose name or description holds this."`
	Type  string `flag:"type" choices:"custom,system" help:"Only those of this type. An imported skill is custom, and none is built in."`
}

// Listed is a skill, with the official client's keys.
type Listed struct {
	ID          string `json:"id"` // This and displayName are its name.
	DisplayName string `json:"displayName"`
	Type        string `json:"type"`
	skills.Skill
}

func listed(skill skills.Skill) Listed {
	return Listed{ID: skill.Name, DisplayName: skill.Name, Type: skills.Custom, Skill: skill}
}

type nameInput struct {
	Name string `arg:"name" help:"The skill's name."`
}

type showInput struct {
	nameInput
	Path string `arg:"path" optional:"true" help:"One of its other files, to print in place of its instructions."`
}

// Shown is a skill with its text.
type Shown struct {
	Listed
	Files   []string `json:"files"`   // Beside its SKILL.md.
	Content string   `json:"content"` // Its instructions, or the file that was asked for.
}

func list(c *command.Call, in listInput) ([]Listed, error) {
	home, err := c.Home()
	if err != nil {
		return nil, err
	}
	library, all := skills.Open(home), []Listed{}
	names, err := library.Names()
	for _, name := range names {
		if skill, err := library.Get(name); err != nil {
			fault := exitcode.From(err)
			c.Notice(command.Notice{Reason: fault.Reason, Message: fault.Message, Hint: fault.Hint})
		} else if skill.Matches(in.Query, in.Type) {
			all = append(all, listed(skill))
		}
	}
	return all, err
}

func show(c *command.Call, in showInput) (shown Shown, err error) {
	home, err := c.Home()
	if err != nil {
		return shown, err
	}
	if shown.Skill, err = skills.Open(home).Get(in.Name); err != nil {
		return shown, err
	}
	shown.Listed = listed(shown.Skill)
	if shown.Files, err = shown.OtherFiles(); err != nil {
		return shown, err
	}
	if in.Path == "" {
		shown.Content, err = shown.Body()
	} else {
		shown.Content, err = shown.Text(in.Path)
	}
	return shown, err
}

func remove(c *command.Call, in nameInput) (command.Deleted, error) {
	home, err := c.Home()
	if err != nil {
		return command.Deleted{}, err
	}
	if err := c.Confirm(fmt.Sprintf("This deletes the skill %s. Agents that name it will run without it.", in.Name), nil); err != nil {
		return command.Deleted{}, err
	}
	return command.Deleted{ID: in.Name, Deleted: true}, skills.Open(home).Remove(c.Ctx, in.Name)
}

func printList(p *render.Printer, all []Listed) {
	var rows []render.Row
	for _, skill := range all {
		rows = append(rows, render.Row{skill.Name, fmt.Sprintf("%.70s", skill.Description), skill.Source})
	}
	p.Table([]string{"Name", "Description", "Source"}, rows)
}

func printShown(p *render.Printer, shown Shown) {
	p.Fields("Skill", shown.Name, "Description", shown.Description, "Source", shown.Source, "Folder", shown.Folder, "Files", shown.Files)
	p.Line("\n%s", shown.Content)
}
