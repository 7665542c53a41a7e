package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
)

const (
	referenceFile = "docs/commands.md"
	// sharedBy is how many commands must have a parameter, word for word, for it to be stated once.
	sharedBy = 5
)

const referenceIntroduction = "# Commands\n\n" +
	"`make schemas` writes this page from the declarations behind `fruxon describe`, which also gives a command's longer help, examples and output schema.\n\n" +
	"Each summary is followed by the command's effect: *read*, *write*, *destructive*, or *spends* if it calls a model or runs tools. " +
	"A [guard](agent-mode.md#guards) says when it stops for a person, and what goes past that.\n\n"

// reference is the command reference, as Markdown.
type reference struct {
	bytes.Buffer
	shared map[string]string // A parameter's line, by its name.
}

func commandReference(tree command.Description) []byte {
	page := reference{shared: sharedParameters(visibleCommands(tree.Commands...))}
	page.WriteString(referenceIntroduction)
	var sections []command.Node
	var links []string
	for _, top := range tree.Commands {
		if !top.Hidden {
			sections, links = append(sections, top), append(links, fmt.Sprintf("[%s](#%[1]s)", top.Name))
		}
	}
	fmt.Fprintf(&page, "%s\n\n## Options of every command\n\n", strings.Join(links, " · "))
	for _, option := range tree.GlobalOptions {
		page.WriteString(parameterLine(option))
	}
	page.WriteString("\n## Shared arguments and options\n\nThese mean the same in each command that names them without a line of its own.\n\n")
	for _, name := range slices.Sorted(maps.Keys(page.shared)) {
		page.WriteString(page.shared[name])
	}
	for _, section := range sections {
		fmt.Fprintf(&page, "\n## %s\n", section.Name)
		if section.IsGroup {
			fmt.Fprintf(&page, "\n%s\n", plain(section.ShortHelp))
		}
		for _, node := range visibleCommands(section) {
			page.command(node)
		}
	}
	return page.Bytes()
}

func (page *reference) command(node command.Node) {
	fmt.Fprintf(page, "\n### `fruxon %s`\n\n%s Effect: *%s*.", node.Synopsis, plain(node.ShortHelp), node.Effect)
	if node.Streams {
		page.WriteString(" Streams frames.")
	}
	if node.Guard != nil {
		fmt.Fprintf(page, " Guard: %s (%s).", plain(node.Guard.When), plain(node.Guard.Bypass))
	}
	var own, shared []string
	for _, parameter := range slices.Concat(node.Arguments, node.Options) {
		if line := parameterLine(parameter); page.shared[nameOf(parameter)] != line {
			own = append(own, line)
		} else if parameter.Names != nil { // The synopsis has named the arguments.
			shared = append(shared, "`"+nameOf(parameter)+"`")
		}
	}
	if shared != nil {
		fmt.Fprintf(page, " Shared options: %s.", strings.Join(shared, ", "))
	}
	page.WriteString("\n")
	if own != nil {
		page.WriteString("\n" + strings.Join(own, ""))
	}
}

func visibleCommands(nodes ...command.Node) (commands []command.Node) {
	for _, node := range nodes {
		if node.Hidden {
			continue
		}
		if !node.IsGroup {
			commands = append(commands, node)
		}
		commands = append(commands, visibleCommands(node.Subcommands...)...)
	}
	return commands
}

// sharedParameters keeps only the commonest meaning of a name, so that the name is enough to look it up.
func sharedParameters(commands []command.Node) map[string]string {
	shared, uses := map[string]string{}, map[string]int{}
	for _, node := range commands {
		for _, parameter := range slices.Concat(node.Arguments, node.Options) {
			name, line := nameOf(parameter), parameterLine(parameter)
			if uses[line]++; uses[line] >= sharedBy && uses[line] > uses[shared[name]] {
				shared[name] = line
			}
		}
	}
	return shared
}

func nameOf(parameter command.Parameter) string {
	if parameter.Names == nil {
		return "<" + strings.ReplaceAll(parameter.Name, "_", "-") + ">"
	}
	return parameter.Names[0]
}

func parameterLine(parameter command.Parameter) string {
	label, text := cmp.Or(strings.Join(parameter.Names, ", "), nameOf(parameter)), plain(parameter.Help)
	isOption := parameter.Names != nil
	if isOption && !parameter.IsFlag {
		label += " " + parameter.ValueName
	}
	if choices := strings.Join(parameter.Choices, "|"); !strings.Contains(label, choices) {
		text += " One of `" + choices + "`."
	}
	if isOption && parameter.Multiple {
		text += " Repeatable."
	}
	if parameter.Default != nil {
		value := string(parameter.Default)
		_ = json.Unmarshal(parameter.Default, &value) // What is not a string stays as it is written.
		text += " Default: `" + value + "`."
	}
	return fmt.Sprintf("- `%s`: %s\n", label, text)
}

// plain keeps Markdown from reading help, which is written for a terminal, as markup.
var plain = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "[", `\[`, "`", "\\`", "$", `\$`, "~", `\~`, "__", `\_\_`, "\n", " ").Replace
