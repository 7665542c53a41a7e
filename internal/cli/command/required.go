package command

import (
	"strings"

	"fruxon/internal/cli/render"
)

// checkComplete fails unless the line has all that its command requires, and no more.
// The library takes surplus arguments in silence, and cannot waive a requirement for --schema.
func (t tree) checkComplete(l line) error {
	d := l.command
	if d.group {
		message := d.invocation() + " needs a command."
		if d.contents != nil {
			message += " " + d.contents()
		}
		return usageError("missing_command", "%s", message).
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
