package command

import (
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/base/suggest"
)

// screening is a command line made safe for the library. Alone, it would take -5 for the
// end of the flags, a flag for another's value and -output for --output. It would also
// stop at the first fault, and blame a flag for a misspelt command.
type screening struct {
	branch         []*declaration // From the root to the command that the line names.
	path           []string
	options        []typedOption
	positionals    []string
	globals, known []param
	fault          error // The first. The words at fault are left out.
}

// typedOption is an option's long name, and its words for the library.
type typedOption struct {
	name  string
	words []string
}

// emptySwitchValue stands for the nothing in --yes=, which the library would read as true.
const emptySwitchValue = "\x00"

func (t tree) screen(args []string) *screening {
	globals := globalOptions()
	s := &screening{branch: []*declaration{root()}, globals: globals, known: globals}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			s.positionals, args = append(s.positionals, args...), nil
		case looksLikeOption(word):
			args = s.checkOption(word, args)
		case !t.branches(s.command()):
			s.positionals = append(s.positionals, word)
		case word == "help" && len(s.path) == 0:
			args = append(slices.Clone(args), "--help")
		default:
			s.descend(t, word)
		}
	}
	return s
}

// words puts the line in the one order that the library cannot misread.
func (s *screening) words() []string {
	words := append([]string{"fruxon"}, s.path...)
	for _, option := range s.options {
		words = append(words, option.words...)
	}
	return append(append(words, "--"), s.positionals...)
}

func (s *screening) command() *declaration { return s.branch[len(s.branch)-1] }

func (s *screening) refuse(fault error) {
	if s.fault == nil {
		s.fault = fault
	}
}

// descend also refuses an option of a command that was typed before its subcommand, which would ignore it.
func (s *screening) descend(t tree, word string) {
	child, err := t.child(s.command(), word)
	if err != nil {
		s.refuse(err)
		return
	}
	_, own := child.params()
	s.branch, s.path, s.known = append(s.branch, child), append(s.path, word), append(own, s.globals...)
	s.options = slices.DeleteFunc(s.options, func(option typedOption) bool {
		unknown := !isKnownOption(s.known, "--"+option.name)
		if unknown {
			s.refuse(s.unknownOption("--" + option.name))
		}
		return unknown
	})
}

func looksLikeOption(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && unicode.IsLetter(rune(name[0]))
}

// checkOption passes on or refuses the option in word, and returns the words after it.
func (s *screening) checkOption(word string, rest []string) []string {
	word = s.separateShortValue(word)
	spelling, value, attached := strings.Cut(word, "=")
	option, found := findOption(s.known, spelling)
	words := []string{word}
	switch {
	case !found:
		return s.checkOfficial(word, rest)
	case attached && option.isSwitch() && spelling == "--no-"+option.name:
		s.refuse(usageError("unexpected_value", "%s takes no value.", spelling).WithHint("Pass %s alone.", spelling))
		return rest
	case attached && option.isSwitch() && value == "":
		words = []string{word + emptySwitchValue}
	case attached || option.isSwitch():
	case option.valueIsOptional() && (len(rest) == 0 || looksLikeOption(rest[0]) || len(s.positionals) == 0):
		words = []string{word + "="}
	case len(rest) == 0 || !option.repeatable() && isKnownOption(s.known, rest[0]):
		s.refuse(usageError("missing_flag_value", "%s needs a value.", spelling).
			WithHint("Write --%s=%s.", option.name, option.valueName()))
		return rest
	default:
		words, rest = []string{word, rest[0]}, rest[1:]
	}
	s.options = append(s.options, typedOption{option.name, words})
	return rest
}

// separateShortValue turns -n5 into -n=5. It leaves -output, which is a long name short of a dash.
func (s *screening) separateShortValue(word string) string {
	if word[1] == '-' || isKnownOption(s.known, word) || isKnownOption(s.known, "-"+word) {
		return word
	}
	short, found := findOption(s.known, word[:2])
	if !found || short.isSwitch() {
		return word
	}
	return word[:2] + "=" + word[2:]
}

func isKnownOption(known []param, word string) bool {
	spelling, _, _ := strings.Cut(word, "=")
	_, found := findOption(known, spelling)
	return found
}

func (s *screening) unknownOption(spelling string) error {
	var names []string
	for _, option := range s.known {
		names = append(names, option.name)
	}
	guess := ""
	if closest := suggest.Closest(strings.TrimLeft(spelling, "-"), names); closest != "" {
		guess = "Did you mean --" + closest + "? "
	}
	return usageError("unknown_flag", "%s has no flag %s.", s.command().invocation(), spelling).
		WithHint("%sIts flags: --%s.", guess, strings.Join(names, ", --"))
}
