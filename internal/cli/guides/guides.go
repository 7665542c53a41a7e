// Package guides holds the task guides for drivers, and the commands that show and install them.
package guides

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

// Commands returns the guides group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "guides", Summary: "Learn to build, change and debug agents.", Contents: contents},
		listCommand(), showCommand(), installCommand(),
	}
}

func listCommand() command.Command {
	return command.Spec[struct{}, []Summary]{
		Path: "guides list", Summary: "List the guides, and when to read each.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon guides list", Description: "Choose the guide for a task"}},
		Run: func(*command.Call, struct{}) ([]Summary, error) {
			all, err := All()
			return command.Each(func(guide Guide) Summary { return guide.Summary })(all), err
		},
		Text: func(p *render.Printer, all []Summary) {
			for _, guide := range all {
				p.Line("%s\n  %s", p.Bold(guide.ID), guide.Description)
			}
		},
		IDs: command.Each(func(guide Summary) string { return guide.ID }),
	}
}

type showInput struct {
	ID string `arg:"id" help:"The guide's id, with or without fruxon-."`
}

func showCommand() command.Command {
	return command.Spec[showInput, Guide]{
		Path: "guides show", Summary: "Show a guide.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon guides show build-agent -o text", Description: "Read one as Markdown"}},
		Run:      func(_ *command.Call, in showInput) (Guide, error) { return find(in.ID) },
		Text:     func(p *render.Printer, guide Guide) { p.Print("%s", guide.Content) },
	}
}
