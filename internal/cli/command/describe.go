package command

import (
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// describeSchemaVersion changes only when a description changes shape incompatibly.
const describeSchemaVersion = 1

// Description is the whole command line.
type Description struct {
	SchemaVersion int              `json:"schema_version"`
	Name          string           `json:"name"`
	Version       string           `json:"version"`
	Shorter       string           `json:"shorter"` // The cheaper forms of this document.
	Help          string           `json:"help"`
	GlobalOptions []Parameter      `json:"global_options"`
	ExitCodes     []exitcode.Class `json:"exit_codes"`
	Commands      []Node           `json:"commands"`
}

// Node is a group or a command.
type Node struct {
	Path        string      `json:"path"`
	Name        string      `json:"name"`
	Aliases     []string    `json:"aliases,omitempty"`
	ShortHelp   string      `json:"short_help"`
	Help        string      `json:"help"`
	Hidden      bool        `json:"hidden"`
	IsGroup     bool        `json:"is_group"`
	Effect      Effect      `json:"effect,omitempty" jsonschema:"enum=read,enum=write,enum=destructive,enum=spends"`
	Guard       *Guard      `json:"guard,omitempty"`   // When the command asks a person, which is exit 16 for a program.
	Streams     bool        `json:"streams,omitempty"` // The JSON output is one frame a line.
	Arguments   []Parameter `json:"arguments,omitzero"`
	Options     []Parameter `json:"options,omitzero"`
	Examples    []string    `json:"examples,omitempty"`
	Subcommands []Node      `json:"subcommands,omitempty"`

	Synopsis string `json:"-"` // For the command reference.
}

// Parameter is an argument or an option.
type Parameter struct {
	Name     string          `json:"name"`
	Names    []string        `json:"names,omitempty"` // An option's long and short spellings.
	Type     string          `json:"type" jsonschema:"enum=str,enum=bool,enum=int,enum=float,enum=choice,enum=duration"`
	Required bool            `json:"required"`
	Help     string          `json:"help"`
	Default  json.RawMessage `json:"default,omitempty"`
	Choices  []string        `json:"choices,omitempty"`
	Multiple bool            `json:"multiple,omitempty"` // It can be repeated.
	IsFlag   bool            `json:"is_flag,omitempty"`  // It takes no value.

	ValueName string `json:"-"` // For the command reference.
}

// Detail is one group or command.
type Detail struct {
	SchemaVersion int `json:"schema_version"`
	Node
	OutputSchema json.RawMessage `json:"output_schema,omitempty"` // The JSON Schema of a command's output, or of each of its frames.
}

// Brief is a line for each command.
type Brief struct {
	SchemaVersion int      `json:"schema_version"`
	More          string   `json:"more"`
	Commands      []string `json:"commands"`
}

// Describe returns the whole tree.
func (a *App) Describe() Description {
	return Description{
		SchemaVersion: describeSchemaVersion,
		Name:          "fruxon",
		Version:       a.Version,
		Shorter:       "This document is long. `fruxon describe --brief` gives a line per command, and `fruxon describe <path...>` gives one group or command, with its output schema.",
		Help:          rootSummary,
		GlobalOptions: describeParams(globalOptions(), true),
		ExitCodes:     exitcode.Classes,
		Commands:      a.tree().node(root()).Subcommands,
	}
}

func (t tree) node(d *declaration) Node {
	node := Node{
		Path: d.path, Name: d.name(), Aliases: d.aliases, ShortHelp: d.summary, Help: d.help,
		Hidden: d.hidden, IsGroup: d.group, Effect: d.effect, Guard: d.guard, Streams: d.stream != nil && d.shapes == nil,
	}
	if !d.group {
		arguments, options := d.params()
		node.Synopsis = d.synopsis()
		node.Arguments, node.Options = describeParams(arguments, false), describeParams(options, true)
		for _, example := range d.examples {
			node.Examples = append(node.Examples, example.Command)
		}
	}
	topLevel := d.group && !strings.Contains(d.path, " ")
	for _, child := range t.children(d) {
		node.Subcommands = append(node.Subcommands, t.node(child))
		if leaves := t.leaves(child); topLevel && len(leaves) > 0 && len(leaves[0].examples) > 0 {
			node.Examples = append(node.Examples, leaves[0].examples[0].Command)
		}
	}
	return node
}

func describeParams(params []param, options bool) []Parameter {
	described := []Parameter{}
	for _, p := range params {
		parameter := Parameter{
			Name: strings.ReplaceAll(p.name, "-", "_"), Type: p.typeName(), Required: p.required, Help: p.help,
			Choices: p.choices, Multiple: p.repeatable(), IsFlag: p.isSwitch(), ValueName: p.valueName(),
		}
		if options {
			parameter.Names = p.names()
		}
		switch kind := p.typeName(); {
		case p.fallback == "":
		case kind == "int", kind == "float", kind == "bool":
			parameter.Default = json.RawMessage(p.fallback)
		default:
			parameter.Default = jsontext.Of(p.fallback)
		}
		described = append(described, parameter)
	}
	return described
}

func (t tree) brief(d *declaration) Brief {
	brief := Brief{SchemaVersion: describeSchemaVersion, More: "`fruxon describe <path...>` gives a command's options and output. ! marks one that needs --yes."}
	for _, leaf := range t.leaves(d) {
		mark := ""
		if leaf.guard != nil && leaf.guard.When == "always" {
			mark = " !"
		}
		brief.Commands = append(brief.Commands, leaf.synopsis()+mark+": "+strings.TrimSuffix(leaf.summary, "."))
	}
	return brief
}
