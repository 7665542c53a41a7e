package render

import (
	"errors"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const hostile = "start\x1b]0;title\a\x1b[2J\r\b\u009b2J\u202eend"

func checkHarmless(t *testing.T, way, out string) {
	t.Helper()
	if strings.ContainsAny(out, "\a\r\b\u009b\u202e") || strings.Contains(out, "\x1b]") || strings.Contains(out, "\x1b[2J") || !strings.Contains(out, "end") {
		t.Errorf("%s printed %q", way, out)
	}
}

func TestTextCannotDriveTheTerminal(t *testing.T) {
	type word string
	for way, show := range map[string]func(*Printer){
		"string": func(p *Printer) { p.Line("%s", word(hostile)) },
		"bytes":  func(p *Printer) { p.Line("%s", []byte(hostile)) },
		"list":   func(p *Printer) { p.Line("%s", []string{hostile}) },
		"error":  func(p *Printer) { p.Line("%v", errors.New(hostile)) },
		"struct": func(p *Printer) { p.Line("%v", struct{ Text string }{hostile}) },
		"map":    func(p *Printer) { p.Line("%v", map[string]int{hostile: 1}) },
		"styled": func(p *Printer) { p.Line("%s", p.Bad(hostile)) },
		"table":  func(p *Printer) { p.Table([]string{hostile}, []Row{{hostile}}) },
		"fields": func(p *Printer) { p.Fields(hostile, hostile) },
	} {
		for _, colour := range []bool{false, true} {
			var out strings.Builder
			show(NewPrinter(&out, colour))
			checkHarmless(t, way, out.String())
		}
	}
	for _, expression := range []string{".", ".[0]"} {
		var out strings.Builder
		query, _ := CompileQuery(expression)
		if err := (JSON{Out: &out, Query: query, Terminal: true}).Write(t.Context(), jsontext.Of([]string{hostile})); err != nil {
			t.Error(err)
		}
		checkHarmless(t, "--jq "+expression, out.String())
	}
}

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{"שלום 👩‍👧\tx\n": "שלום 👩‍👧\tx\n", "a\r\nb": "a\nb", "\x1b[m": `\u001b[m`, "\x9b2J": "\ufffd2J"} {
		if got := Safe(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	t.Setenv("PRIVATE", "secret")
	const document = `[{"id":123456789012345678901234567890,"cost":0.10000000000000000001,"text":"<é£>"},{"id":9007199254740993}]`
	for _, c := range []struct{ fields, jq, want, reason string }{
		{want: document + "\n"},
		{fields: "text id absent", want: `[{"text":"<é£>","id":123456789012345678901234567890},{"id":9007199254740993}]` + "\n"},
		{jq: ".[].id", want: "123456789012345678901234567890\n9007199254740993\n"},
		{jq: ".[1].id + 2, .[0].text", want: "9007199254740995\n<é£>\n"},
		{fields: "cost", jq: ".[]", want: `{"cost":0.10000000000000000001}` + "\n{}\n"},
		{jq: "$ENV.PRIVATE, env.PRIVATE", want: "null\nnull\n"},
		{jq: "1, halt, 2", want: "1\n"},
		{jq: ".id", reason: "jq_failed"},
		{jq: ".[", reason: "invalid_flag_value"},
		{jq: `import "file" as $f; $f`, reason: "invalid_flag_value"},
	} {
		var out strings.Builder
		var err error
		writer := JSON{Out: &out, Fields: strings.Fields(c.fields)}
		if c.jq != "" {
			writer.Query, err = CompileQuery(c.jq)
		}
		if err == nil {
			err = writer.Write(t.Context(), []byte(document))
		}
		if out.String() != c.want || (err != nil || c.reason != "") && !exitcode.HasReason(err, c.reason) {
			t.Errorf("%+v: got %q, %v", c, out.String(), err)
		}
	}
}

func TestUnits(t *testing.T) {
	for _, pair := range [][2]string{
		{Cost(0, false), "$0.0000"}, {Cost(0, true), "cost unknown"}, {Cost(0.5, true), "at least $0.5000"}, {Cost(1e-6, false), "<$0.0001"},
		{Duration(999), "999ms"}, {Duration(61_250), "1m1.3s"}, {Excerpt("é\n é éé", 4), "é é…"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
