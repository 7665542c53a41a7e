package document

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"fruxon/internal/base/jsontext"
)

// rewritten returns the new file, having checked that it holds content.
func rewritten(t *testing.T, name, old, content string) string {
	t.Helper()
	file, err := Rewrite(name, []byte(old), []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	if d, err := Parse(name, file); err != nil || !jsontext.Equal(d.JSON, []byte(content)) {
		t.Fatalf("%q rewritten to hold %s is %q (%v)", old, content, file, err)
	}
	return string(file)
}

func TestRewriteKeepsCommentsWithWhatStays(t *testing.T) {
	for name, old := range map[string]string{
		"a.yaml": "# head\nmodel: small # why\nold: 1 # gone\ntools:\n  - a # first\n  - b # second\n  - c # third\n# end",
		"a.json": "// head\n{\n\"model\": \"small\", // why\n\"old\": 1, // gone\n\"tools\": [\n\"a\", // first\n\"b\", // second\n\"c\", // third\n],\n}\n// end",
	} {
		for _, saved := range []string{old, strings.ReplaceAll(old, "\n", "\r\n"), "\ufeff" + old, utf16(unicode.LittleEndian, unicode.UseBOM, old)} {
			for _, tools := range []string{`["a","c"]`, `["new","a","b","c"]`, `["a","b","c","new"]`} {
				file := rewritten(t, name, saved, `{"model":"large","tools":`+tools+`,"added":true}`)
				for _, line := range []string{`head`, `large\W+why`, `a\W+first`, `c\W+third`, `end`} {
					if !regexp.MustCompile(line).MatchString(file) {
						t.Errorf("%q with the tools %s has lost %s:\n%s", saved, tools, line, file)
					}
				}
				if strings.Contains(file, "gone") || strings.Contains(file, "second") != strings.Contains(tools, "b") {
					t.Errorf("%q with the tools %s has a comment out of place:\n%s", saved, tools, file)
				}
			}
		}
	}
}

func TestRewriteChangesOneUseOfAnAlias(t *testing.T) {
	const old = "# head\nbase: &base {size: &size 1, list: [x]}\ncopy: *base\nchild:\n  <<: *base\n  own: *size\n"
	const base, other = `{"size":1,"list":["x"]}`, `{"size":2,"list":[]}`
	const child = `{"size":1,"list":["x"],"own":1}`
	for _, content := range []string{
		`{"base":` + base + `,"copy":` + base + `,"child":` + child + `}`,
		`{"base":` + other + `,"copy":` + base + `,"child":` + child + `}`,
		`{"base":` + base + `,"copy":` + other + `,"child":` + child + `}`,
		`{"base":` + base + `,"copy":` + base + `,"child":{"own":1}}`,
		`{"copy":` + base + `,"child":` + child + `}`,
		`{"base":` + base + `,"child":{"<<":"text"}}`,
	} {
		if file := rewritten(t, "a.yaml", old, content); !strings.HasPrefix(file, "# head") && strings.Contains(content, "base") {
			t.Errorf("%s has lost its comment:\n%s", content, file)
		}
	}
}

func TestRewriteAlwaysHoldsTheContent(t *testing.T) {
	generator := values(2)
	for seed := range 300 {
		old, content := jsontext.Of(generator.Example(2*seed)), string(jsontext.Of(generator.Example(2*seed+1)))
		for name, comment := range map[string]string{"a.json": "// note\n", "a.yaml": "# note\n"} {
			file, err := Encode(name, old)
			if err != nil {
				t.Fatal(err)
			}
			rewritten(t, name, comment+string(file), content)
			rewritten(t, name, "{broken", content)
		}
	}
}

// FuzzRewrite wants any content to be what a file holds afterwards, whatever it held before.
func FuzzRewrite(f *testing.F) {
	f.Add("# head\na: &x [1, 2] # why\nb: *x\nc: {<<: {d: 1}}\n", `{"b": [2], "a": {"<<": "x"}, "e": 1e999}`)
	f.Add("// head\n{\"a\": [1, /* two */ 2,], \"~/\": null}", "{a: [2, 3], '~/': ' x'}")
	f.Fuzz(func(t *testing.T, old, wanted string) {
		if content, err := Parse("wanted.yaml", []byte(wanted)); err == nil {
			rewritten(t, "a.yaml", old, string(content.JSON))
			rewritten(t, "a.json", old, string(content.JSON))
		}
	})
}
