package command

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"
)

// line is a command line as the library read it.
type line struct {
	command     *declaration
	options     []given // In the order typed.
	values      map[string]*value
	positionals []string
}

// given is one use of an option, under its long name.
type given struct {
	param param
	value string
}

// value returns the last word given for an option.
func (l line) value(name string) (string, bool) {
	for _, option := range slices.Backward(l.options) {
		if option.param.name == name {
			return option.value, true
		}
	}
	return "", false
}

func (l line) has(name string) bool {
	value, found := l.value(name)
	return found && value != "false"
}

func (l *line) give(option *value, word string) {
	l.options = append(l.options, given{option.param, word})
	option.add(word)
}

// parse has the library read a command line and choose its command. A fault comes
// with the rest of the line: a later -o json still decides how that fault is shown.
func (t tree) parse(args []string) (line, error) {
	screened := t.screen(args)
	l := line{command: screened.branch[0], values: map[string]*value{}}
	top := l.node(screened.branch)
	top.Flags = l.flags(screened.globals)
	top.HideHelp = true
	// The library finds a parent command in its context, so a guest's call must not pass its own.
	if err := top.Run(context.Background(), screened.words()); err != nil {
		return l, err
	}
	return l, screened.fault
}

// node builds only the commands that the line names, which keeps start-up short.
func (l *line) node(branch []*declaration) *cli.Command {
	d := branch[0]
	node := &cli.Command{Name: d.name(), Aliases: d.aliases}
	node.Action = func(_ context.Context, chosen *cli.Command) error {
		l.command, l.positionals = d, chosen.Args().Slice()
		return nil
	}
	if len(branch) > 1 {
		node.Commands = []*cli.Command{l.node(branch[1:])}
		return node
	}
	_, own := d.params()
	node.Flags = l.flags(own)
	return node
}

func (l *line) flags(options []param) []cli.Flag {
	flags := make([]cli.Flag, len(options))
	for i, option := range options {
		v := newValue(option, "--"+option.name)
		l.values[option.name] = v
		flags[i] = &checkedFlag{Flag: v.flag, value: v, line: l}
	}
	return flags
}

// checkedFlag is a flag of the library's that saves a bad value for later, since
// --help and a usage error both come before it.
type checkedFlag struct {
	cli.Flag
	value *value
	line  *line
}

func (f *checkedFlag) Set(spelling, word string) error {
	p := f.value.param
	switch {
	case p.negatable && spelling == "no-"+p.name:
		word = "false"
	case p.isSwitch() && word == emptySwitchValue:
		word = ""
	}
	f.line.give(f.value, word)
	return nil
}

func (f *checkedFlag) IsBoolFlag() bool { return f.value.param.isSwitch() }

// IsLocal is false so that the root's flags are taken after any command.
func (f *checkedFlag) IsLocal() bool { return false }

// Get hides the value from the library, which would answer --help with its own page.
func (f *checkedFlag) Get() any { return nil }
