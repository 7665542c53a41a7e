package command

import (
	"maps"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type describeInput struct {
	Path   []string `arg:"path" optional:"true" help:"A group or command, such as: agents draft run."`
	Brief  bool     `flag:"brief" help:"Give one line per command."`
	Pretty bool     `flag:"pretty" help:"Indent the JSON, also in agent mode."`
}

type examplesInput struct {
	Topic []string `arg:"topic" optional:"true" help:"A group or command, such as: agents draft."`
}

// Examples holds examples by top-level command.
type Examples map[string][]Example

// discovery is the commands that explain the tree. They touch no workspace.
func (a *App) discovery() tree {
	return tree{
		Spec[describeInput, any]{
			Path: "describe", Summary: "Describe the commands as JSON.", Effect: Read,
			Help: "Start with --brief, then describe the command that you need: that also gives the JSON Schema of its output.",
			Examples: []Example{
				{"fruxon describe --brief", "List every command"},
				{"fruxon describe agents draft run", "Learn one command's options and output"},
			},
			Shapes: []any{Description{}, Detail{}, Brief{}},
			Run:    a.describe, Text: printDescription,
		},
		Spec[examplesInput, Examples]{
			Path: "examples", Summary: "Show command lines to paste.", Effect: Read,
			Examples: []Example{{"fruxon examples agents draft", "See the draft commands at work"}},
			Run:      a.examples, Text: printExamples,
		},
		completionCommand(),
		a.completeCommand(),
	}
}

func (a *App) describe(c *Call, in describeInput) (any, error) {
	c.out.json.Indented = c.out.json.Indented || in.Pretty
	commands := a.tree()
	d, err := commands.find(in.Path)
	switch {
	case err != nil:
		return nil, err
	case in.Brief:
		return commands.brief(d), nil
	case d.path == "":
		return a.Describe(), nil
	}
	detail := Detail{SchemaVersion: describeSchemaVersion, Node: commands.node(d)}
	if !d.group {
		detail.OutputSchema, err = c.Schema(d.schemaFile("output"))
	}
	return detail, err
}

func printDescription(p *render.Printer, description any) {
	brief, isBrief := description.(Brief)
	if !isBrief {
		p.Print("%s", jsontext.Indent(jsontext.Of(description)))
		return
	}
	for _, line := range brief.Commands {
		p.Line("%s", line)
	}
}

func (a *App) examples(_ *Call, in examplesInput) (Examples, error) {
	commands := a.tree()
	d, err := commands.find(in.Topic)
	if err != nil {
		if below, missing := commands.find(append([]string{"agents"}, in.Topic...)); missing == nil {
			d, err = below, nil
		}
	}
	if err != nil {
		topic, topics := strings.Join(in.Topic, " "), commands.childNames(root())
		return nil, exitcode.New(exitcode.NotFound, "topic_not_found", "There are no examples of %q.", topic).
			WithHint("%sTopics: %s.", suggest.Sentence(topic, topics), strings.Join(topics, ", "))
	}
	found := Examples{}
	for _, leaf := range commands.leaves(d) {
		topic, _, _ := strings.Cut(leaf.path, " ")
		found[topic] = append(found[topic], leaf.examples...)
	}
	return found, nil
}

func printExamples(p *render.Printer, examples Examples) {
	for _, topic := range slices.Sorted(maps.Keys(examples)) {
		p.Line("%s", p.Bold(topic))
		for _, example := range examples[topic] {
			p.Line("  %s\n  %s", p.Dim("# "+example.Description), example.Command)
		}
		p.Line("")
	}
}
