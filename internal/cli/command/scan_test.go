package command

import (
	"reflect"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

type scannedInput struct {
	Names []string `arg:"name" help:"Names."`
	Limit int      `flag:"limit,n" help:"A number."`
	Pairs []string `flag:"param,p" help:"Pairs."`
	Edit  []string `flag:"edit,e" value:"[KEY]" help:"A value, or none."`
	Final bool     `flag:"final" help:"A switch."`
}

// FuzzScan takes one word a line. A line is a usage error, or means the same as its plainest spelling.
func FuzzScan(f *testing.F) {
	for _, words := range []string{"group run a -n5 -p k=v -p -x --final -- --b", "-o json group run -5 --no-final -e", "group run --limit --final", "help group run", "group rnu ---x -é"} {
		f.Add(strings.ReplaceAll(words, " ", "\n"))
	}
	commands := tree{Group{Path: "group"}, Spec[scannedInput, string]{Path: "group run"}}
	f.Fuzz(func(t *testing.T, words string) {
		l, err := commands.scan(strings.Split(words, "\n"))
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
		if again, err := commands.scan(meaning(l)); err != nil || !reflect.DeepEqual(meaning(again), meaning(l)) {
			t.Errorf("%q means %q, which means %q (%v)", words, meaning(l), meaning(again), err)
		}
	})
}
