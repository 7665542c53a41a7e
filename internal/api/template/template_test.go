package template

import (
	"slices"
	"strings"
	"testing"
)

var expansions = map[string]string{
	"{{a}}{{ param.b-2 }}{{名前}}":  "<a><param.b-2><名前>",
	`{"a": {"b": {{c}}}}`:         `{"a": {"b": <c>}}`,
	"{{{a}}} {{ {{b}} }}":         "{<a>} {{ <b> }}",
	"}} {a} {{}} {{1}} {{a b}} {": "}} {a} {{}} {{1}} {{a b}} {",
	" a}} {{a":                    " a}} {{a",
}

func TestExpand(t *testing.T) {
	for text, want := range expansions {
		if got := Expand(text, func(name string) string { return "<" + name + ">" }); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAValueIsNeverExpanded(t *testing.T) {
	values := map[string]string{"a": "{{secret}} {{", "secret": "leaked"}
	if got := Expand("{{a}}secret}}", func(name string) string { return values[name] }); got != "{{secret}} {{secret}}" {
		t.Errorf("got %q", got)
	}
}

func TestNamesListsEachOnce(t *testing.T) {
	if got := Names("{{b}} {{a}} {{ b }} {c}"); !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzExpand(f *testing.F) {
	for text := range expansions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Expand(Literal(text), func(string) string { return "filled" }); got != text {
			t.Errorf("%q, made literal, became %q", text, got)
		}
		// Putting each placeholder back loses nothing but the space inside its braces.
		got := Expand(text, func(name string) string { return "{{" + name + "}}" })
		if !strings.Contains(text, openingBraces) && strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(text), "") {
			t.Errorf("%q became %q", text, got)
		}
	})
}
