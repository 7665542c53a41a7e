package document

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fruxon/internal/base/jsontext"
)

// awkward holds pieces of text that mean something to YAML.
var awkward = []string{
	"a", " ", "\n", "\r", "\t", "\x00", "\x1b", "\u0085", "\u00a0", "\u2028", "\u2029", "\ufeff", "🦊", "#", ":", "-", "?", "|", ">", "'", `"`, `\`,
	"---", "...", "<<", "{{x}}", "*a", "&a", "!", "~", "null", "True", "no", "1", "007", "1e3", "1e999", ".inf", "2024-01-02", strings.Repeat("word ", 30),
}

func values(depth int) *rapid.Generator[any] {
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 4), func(pieces []string) string { return strings.Join(pieces, "") }))
	number := rapid.Map(rapid.StringMatching(`-?(0|[1-9]\d{0,30})(\.\d{1,5})?([eE][+-]?\d{1,3})?`), func(digits string) any { return json.Number(digits) })
	kinds := []*rapid.Generator[any]{text.AsAny(), number, rapid.SampledFrom([]any{nil, true, false})}
	if depth > 0 {
		inner := values(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(text, inner, 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestEncodeThenParseGivesTheSameJSON(t *testing.T) {
	generator := values(3)
	for seed := range 3000 {
		content := jsontext.Of(generator.Example(seed))
		for _, name := range []string{"a.json", "a.yaml"} {
			file, err := Encode(name, content)
			if err != nil {
				t.Fatalf("%s: %v", content, err)
			}
			if d, err := Parse(name, file); err != nil {
				t.Fatalf("%s, written as %q: %v", content, file, err)
			} else if string(d.JSON) != string(content) {
				t.Fatalf("%s, written as %q, came back as %s", content, file, d.JSON)
			}
		}
	}
}
