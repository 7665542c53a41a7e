package render

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"fruxon/internal/base/jsontext"
)

func TestAGuardLetsOnlyOurStylesThrough(t *testing.T) {
	styles := func(p *Printer) {
		p.Line("%s %s %s %s %s", p.Bold("a"), p.Dim("b"), p.Good("c"), p.Warn("d"), p.Bad("e"))
	}
	var bare, guarded, plain strings.Builder
	styles(NewPrinter(&bare, true))
	styles(NewPrinter(Guard(&guarded, true), true))
	styles(NewPrinter(Guard(&plain, false), true))
	if !strings.Contains(bare.String(), "\x1b") || guarded.String() != bare.String() || strings.Contains(plain.String(), "\x1b") {
		t.Errorf("%q became %q with colour, and %q without", &bare, &guarded, &plain)
	}

	var out strings.Builder
	NewPrinter(Guard(&out, true), true).Line("%s", Styled(hostile+"\x1b[8m"))
	if checkHarmless(t, "a forged style", out.String()); strings.Contains(out.String(), "\x1b") {
		t.Errorf("got %q", &out)
	}
}

func FuzzGuard(f *testing.F) {
	f.Add(hostile, 6)
	f.Add("a\u009b2J\u2066\u202b\x7f\x9b", 2)
	f.Add("\x1b[1m\x1b[31;8m", 3)
	f.Fuzz(func(t *testing.T, text string, cut int) {
		cut = min(max(cut, 0), len(text))
		var out strings.Builder
		for _, piece := range []string{text[:cut], text[cut:]} {
			if n, err := Guard(&out, false).Write([]byte(piece)); n != len(piece) || err != nil {
				t.Fatal(n, err)
			}
		}
		if !utf8.ValidString(out.String()) || strings.ContainsAny(out.String(), "\x00\a\b\r\x1b\x7f\u0085\u009b\u009d\u202a\u202b\u202d\u202e\u2066\u2067\u2068") {
			t.Errorf("%q, cut at %d, gave %q", text, cut, &out)
		}
		document := jsontext.Of(text)
		if safe := defuse(document, true); !json.Valid(safe) || jsontext.Text(safe) != jsontext.Text(document) {
			t.Errorf("%s became %s", document, safe)
		}
	})
}
