package command

import (
	"slices"
	"strings"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// tree is every command, in the order that help shows them. Only the commands
// that a call touches are declared in full.
type tree []Command

const rootSummary = "Build, run, test and debug AI agents, from an LLM driver, CI or a terminal."

func root() *declaration { return &declaration{group: true, summary: rootSummary} }

func splitPath(path string) (parent, name string) {
	at := strings.LastIndexByte(path, ' ')
	return path[:max(at, 0)], path[at+1:]
}

func (d *declaration) name() string {
	_, name := splitPath(d.path)
	return name
}

// invocation is how the command is typed.
func (d *declaration) invocation() string { return strings.TrimSpace("fruxon " + d.path) }

func (t tree) children(group *declaration) []*declaration {
	var children []*declaration
	for _, command := range t {
		if parent, _ := splitPath(command.path()); parent == group.path {
			children = append(children, command.declare())
		}
	}
	return children
}

// leaves lists the commands at or below d that are not hidden.
func (t tree) leaves(d *declaration) []*declaration {
	if d.hidden {
		return nil
	}
	var leaves []*declaration
	if !d.group {
		leaves = append(leaves, d)
	}
	for _, child := range t.children(d) {
		leaves = append(leaves, t.leaves(child)...)
	}
	return leaves
}

// branches reports whether the word after d names a subcommand.
func (t tree) branches(d *declaration) bool {
	return d.group || slices.ContainsFunc(t, func(command Command) bool {
		parent, _ := splitPath(command.path())
		return parent == d.path
	})
}

func (t tree) childNames(group *declaration) []string {
	var names []string
	for _, child := range t.children(group) {
		if !child.hidden {
			names = append(names, child.name())
		}
	}
	return names
}

func (t tree) child(group *declaration, name string) (*declaration, error) {
	for _, command := range t {
		parent, last := splitPath(command.path())
		subgroup, _ := command.(Group)
		if parent == group.path && (last == name || slices.Contains(subgroup.Aliases, name)) {
			return command.declare(), nil
		}
	}
	if entry, found := findOfficial(group, name); found {
		return nil, entry.refusal(group, name)
	}
	return nil, usageError("unknown_command", "%q is not a command of %s.", name, group.invocation()).
		WithHint("%sIts commands: %s.", t.nearest(group, name), strings.Join(t.childNames(group), ", "))
}

// nearest suggests a misspelt sibling, or a command of that name elsewhere.
func (t tree) nearest(group *declaration, name string) string {
	if sibling := suggest.Closest(name, t.childNames(group)); sibling != "" {
		return "Did you mean " + group.invocation() + " " + sibling + "? "
	}
	for _, command := range t {
		if _, last := splitPath(command.path()); last == name && strings.HasPrefix(command.path(), group.path) {
			return "Did you mean fruxon " + command.path() + "? "
		}
	}
	return ""
}

// find follows a path, given as separate words or as one string.
func (t tree) find(words []string) (*declaration, error) {
	d := root()
	for _, word := range strings.Fields(strings.Join(words, " ")) {
		if !t.branches(d) {
			return nil, usageError("unknown_command", "%s has no subcommand %q.", d.invocation(), word).
				WithHint("Did you mean fruxon describe %s?", d.path)
		}
		var err error
		if d, err = t.child(d, word); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func usageError(reason, format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Usage, reason, format, args...)
}
