package command

import (
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/render"
)

// line is a command line sorted into its parts. The parser library alone would
// guess at too much: it takes -5 for the end of the flags, a flag for another's
// value, and surplus arguments in silence.
type line struct {
	command     *declaration
	options     []given
	positionals []string
}

// given is one use of an option, under its long name.
type given struct {
	param param
	value string
}

// value returns the last value given for an option.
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

// scan reads to the end even after a fault, which it returns with the line: a
// later -o json still decides how that fault is shown.
func (t tree) scan(args []string) (line, error) {
	l := line{command: root()}
	known := globalOptions()
	var fault error
	note := func(err error) {
		if fault == nil {
			fault = err
		}
	}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			l.positionals, args = append(l.positionals, args...), nil
		case looksLikeOption(word):
			var err error
			args, err = l.takeOption(known, word, args)
			note(err)
		case !t.branches(l.command):
			l.positionals = append(l.positionals, word)
		case word == "help" && l.command.path == "":
			args = append(slices.Clone(args), "--help")
		default:
			child, err := t.child(l.command, word)
			note(err)
			if err == nil {
				_, own := child.params()
				l.command, known = child, append(own, globalOptions()...)
				note(l.checkOptions(known))
			}
		}
	}
	return l, fault
}

// checkOptions refuses an option of a command that was typed before its subcommand, which would ignore it.
func (l *line) checkOptions(known []param) error {
	for _, used := range l.options {
		if !isKnownOption(known, "--"+used.param.name) {
			return l.unknownOption(known, "--"+used.param.name)
		}
	}
	return nil
}

func looksLikeOption(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && unicode.IsLetter(rune(name[0]))
}

// takeOption records the option in word, and returns the words that it left.
func (l *line) takeOption(known []param, word string, rest []string) ([]string, error) {
	spelling, value, attached := strings.Cut(word, "=")
	option, found := findOption(known, spelling)
	if !found && word[1] != '-' && len(word) > 2 {
		// -n5, but not -output, which is a long name short of a dash.
		_, isLong := findOption(known, "-"+spelling)
		if short, ok := findOption(known, word[:2]); ok && !short.isSwitch() && !isLong {
			option, found, value, attached = short, true, word[2:], true
		}
	}
	switch {
	case !found:
		return rest, l.unknownOption(known, spelling)
	case option.isSwitch() && spelling == "--no-"+option.name:
		if attached {
			return rest, usageError("unexpected_value", "%s takes no value.", spelling).WithHint("Pass %s alone.", spelling)
		}
		value = "false"
	case attached:
	case option.isSwitch():
		value = "true"
	case option.valueIsOptional() && (len(rest) == 0 || looksLikeOption(rest[0]) || len(l.positionals) == 0):
	case len(rest) == 0 || !option.repeatable() && isKnownOption(known, rest[0]):
		return rest, usageError("missing_flag_value", "%s needs a value.", spelling).
			WithHint("Write --%s=%s.", option.name, option.valueName())
	default:
		value, rest = rest[0], rest[1:]
	}
	l.options = append(l.options, given{option, value})
	return rest, nil
}

func isKnownOption(known []param, word string) bool {
	spelling, _, _ := strings.Cut(word, "=")
	_, found := findOption(known, spelling)
	return found
}

func (l *line) unknownOption(known []param, spelling string) error {
	var names []string
	for _, option := range known {
		names = append(names, option.name)
	}
	guess := ""
	if closest := suggest.Closest(strings.TrimLeft(spelling, "-"), names); closest != "" {
		guess = "Did you mean --" + closest + "? "
	}
	return usageError("unknown_flag", "%s has no flag %s.", l.command.invocation(), spelling).
		WithHint("%sIts flags: --%s.", guess, strings.Join(names, ", --"))
}

// checkComplete fails unless the line has all that its command requires, and no more.
func (t tree) checkComplete(l line) error {
	d := l.command
	if d.group {
		return usageError("missing_command", "%s needs a command.", d.invocation()).
			WithHint("Did you mean one of: %s? fruxon describe --brief lists them all.", strings.Join(t.childNames(d), ", "))
	}
	usage := "Did you mean fruxon " + d.synopsis() + "?"
	arguments, options := d.params()
	variadic := len(arguments) > 0 && arguments[len(arguments)-1].repeatable()
	if len(l.positionals) > len(arguments) && !variadic {
		// A surplus word may be a secret typed in the wrong place, so it is not repeated.
		return usageError("surplus_argument", "%s got %s, and takes at most %d.", d.invocation(), render.Count(len(l.positionals), "argument"), len(arguments)).
			WithHint("%s %s", usage, whereValuesGo(options))
	}
	if d.body != nil && l.has("schema") {
		return nil
	}
	if at := len(l.positionals); at < len(arguments) && arguments[at].required {
		return usageError("missing_argument", "%s got %d of its arguments, and so has no <%s>.", d.invocation(), at, arguments[at].name).WithHint("%s", usage)
	}
	for _, option := range options {
		if _, found := l.value(option.name); option.required && !found {
			return usageError("missing_flag", "%s needs --%s.", d.invocation(), option.name).WithHint("%s", usage)
		}
	}
	return nil
}

// whereValuesGo guesses what a surplus word was meant to be.
func whereValuesGo(options []param) string {
	if _, found := findOption(options, "-p"); found {
		return "Each parameter follows its own -p, as in -p key=value. Quote a value that has spaces."
	}
	if _, found := findOption(options, "--stdin"); found {
		return "A value is never an argument here: pipe it in, with --stdin."
	}
	return "Quote a value that has spaces. A switch takes no separate value."
}
