package runinput

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

func FuzzParsePair(f *testing.F) {
	for _, word := range []string{"a=b=c", "a:=[1]", "a:={", "a=@f", "a=@@f", "a=@", "@f", "=hunter2", " a :=@-", "a=\xff"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		pair, err := ParsePair(word)
		switch {
		case err != nil && !exitcode.HasReason(err, "invalid_flag_value"):
			t.Errorf("%q: unclassified: %v", word, err)
		case err == nil && (pair.Key == "" && pair.File == "" || pair.File != "" && pair.Text != "" || !strings.HasSuffix(word, pair.Text+pair.File)):
			t.Errorf("%q gave %+v", word, pair)
		case err == nil && pair.IsJSON && pair.File == "" && !json.Valid([]byte(pair.Text)):
			t.Errorf("%q was taken for JSON", word)
		}
		// Any text can be a value.
		written := word
		if strings.HasPrefix(word, "@") {
			written = "@" + word
		}
		if pair, err := ParsePair("key=" + written); utf8.ValidString(word) && (err != nil || pair != Pair{Key: "key", Text: word}) {
			t.Errorf("the value %q gave %+v, %v", word, pair, err)
		}
	})
}

// FuzzConversion wants a value of the declared type, or else the very text, with one finding.
func FuzzConversion(f *testing.F) {
	for _, text := range []string{"", " 007 ", "+1.50", "1e999999999999", "-0", "Yes", `["a",1]`, `{"a":null}`, "null", "NaN", "1_000", "0x10", ".5"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		for _, kind := range api.ParameterTypes {
			value := lint.Convert(kind, text)
			bounds := &api.Range{Min: "-1e30", Max: "1e30"}
			findings := lint.Parameters(api.Values{"p": value}, []api.Parameter{{Name: "p", Type: kind, IntegerRange: bounds, FloatRange: bounds}})
			mistyped := len(findings) == 1 && findings[0].Code == "wrong_type"
			if !json.Valid(value) || len(findings) > 1 || (kind == api.String || mistyped && kind != api.StringArray) && jsontext.Text(value) != text {
				t.Errorf("%q as %s gave %s, with %+v", text, kind, value, findings)
			}
		}
	})
}
