package command

import (
	"reflect"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

type parsedInput struct {
	Names []string `arg:"name" help:"Names."`
	Limit int      `flag:"limit,n" help:"A number."`
	Pairs []string `flag:"param,p" help:"Pairs."`
	Edit  []string `flag:"edit,e" value:"[KEY]" help:"A value, or none."`
	Final bool     `flag:"final" negatable:"true" help:"A switch."`
}

// FuzzParse takes one word a line. A line is a usage error, or means the same as its plainest spelling.
func FuzzParse(f *testing.F) {
	for _, words := range []string{"group run a -n5 -p k=v -p -x --final -- --b", "-o json group run -5 --no-final -e", "group run --limit --final", "help group run", "group rnu ---x -é"} {
		f.Add(strings.ReplaceAll(words, " ", "\n"))
	}
	commands := tree{Group{Path: "group"}, Spec[parsedInput, string]{Path: "group run"}}
	f.Fuzz(func(t *testing.T, words string) {
		l, err := commands.parse(strings.Split(words, "\n"))
		if err != nil {
			if !exitcode.Is(err, exitcode.Usage) || exitcode.From(err).Hint == "" {
				t.Errorf("%q: %v", words, err)
			}
			return
		}
		meaning := func(l line) []string {
			plain := strings.Fields(l.command.path)
			for _, option := range l.options {
				plain = append(plain, "--"+option.param.name+"="+option.value)
			}
			return append(append(plain, "--"), l.positionals...)
		}
		if again, err := commands.parse(meaning(l)); err != nil || !reflect.DeepEqual(meaning(again), meaning(l)) {
			t.Errorf("%q means %q, which means %q (%v)", words, meaning(l), meaning(again), err)
		}
	})
}

func TestLinesThatTheLibraryAloneWouldMisread(t *testing.T) {
	commands := tree{Group{Path: "group", Aliases: []string{"g"}}, Spec[parsedInput, string]{Path: "group run"}}
	for _, c := range []struct {
		words  string
		want   parsedInput
		reason string
	}{
		{words: "g|run|-5|- item| --final|help|-n010", want: parsedInput{Names: []string{"-5", "- item", " --final", "help"}, Limit: 10}},
		{words: "group|run|-p|a=1,2|-pb= |-p|--", want: parsedInput{Pairs: []string{"a=1,2", "b= ", "--"}}},
		{words: "group|run|-e|a|-e|key", want: parsedInput{Names: []string{"a"}, Edit: []string{"", "key"}}},
		{words: "group|run|--no-final|--final", want: parsedInput{Final: true}},
		{words: "group|run|--final|--no-final|-h"},
		{words: "group|run|--final=", reason: "invalid_flag_value"},
		{words: "group|run|-n|x|-n|1", reason: "invalid_flag_value"},
		{words: "group|run|-n|x|-final", reason: "unknown_flag"},
		{words: "group|run|--limit|--final", reason: "missing_flag_value"},
		{words: "group|run|--no-final=true", reason: "unexpected_value"},
		{words: "group|rnu|--final", reason: "unknown_command"},
	} {
		var got any
		l, err := commands.parse(append(strings.Split(c.words, "|"), "-o", "json"))
		if err == nil {
			got, err = bind(l, l.command.input)
		}
		if c.reason != "" && !exitcode.HasReason(err, c.reason) || c.reason == "" && !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s gave %+v, %v", c.words, got, err)
		}
		if format, _ := l.value("output"); format != "json" {
			t.Errorf("%s lost the -o json after it", c.words)
		}
	}
}
