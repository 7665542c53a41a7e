package skills

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const clean = "---\nname: pdf\ndescription: \"Use when: a PDF - any\"\n---\nRead it.\n---\nTwice.\n"

// saved holds ways to write clean.
func saved() []string {
	described := func(description string) string {
		return strings.Replace(clean, `"Use when: a PDF - any"`, description, 1)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	return []string{
		clean, "\ufeff" + clean, "\n\n" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\nname: pdf", " \t"),
		strings.Replace(clean, "name: pdf\ndescription", "Name: PDF\nDescription", 1),
		described("Use when: a PDF - any"), described("Use when: a\n  PDF\n  - any"), described("|\n  Use when: a PDF\n  - any"), described(">-\n  Use when:\n\n  a PDF - any"),
		described("Use when: a PDF - any\nmetadata:\n  name: other\n  tags:\n    - one"), described("Use when: a PDF - any\ntags:\n- one"),
		described("Use when: a PDF\n- any"), described(`"Use when:\e a PDF - any"`),
	}
}

func TestASkillReadsAlikeHoweverItWasSaved(t *testing.T) {
	for _, text := range saved() {
		got, err := Parse(MainFile, "pdf", []byte(text))
		if err != nil || got.Name != "pdf" || got.Description != "Use when: a PDF - any" || got.Body != "Read it.\n---\nTwice." {
			t.Errorf("%q: got %+v and %v", text, got, err)
		}
	}
}

func TestABadSkillNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "frontmatter",
		"---\nname: a\nText":                   "frontmatter",
		"---\nname: a\n---\nText":              "no description",
		"---\ndescription: >\n---\nText":       "no description",
		"---\nname: ..\ndescription: b\n---\n": "no name",
		"---\nname: a\nwords\n---\n":           "line 3",
		"---\ndescription: caf\xe9\n---\n":     "UTF-8",
		clean + strings.Repeat("x", 1<<20):     "1 MiB",
	} {
		if _, err := Parse(MainFile, "pdf", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range saved() {
		f.Add([]byte(text), "../My İ Skill")
	}
	f.Fuzz(func(t *testing.T, data []byte, folder string) {
		got, err := Parse(MainFile, folder, data)
		if err != nil {
			return
		}
		if !isName(got.Name) || got.Description == "" || strings.ContainsAny(got.Description, "\n\x1b") || utf8.RuneCountInString(got.Description) > longestDescription {
			t.Errorf("got %+v", got)
		}
	})
}
