package document

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

const (
	clean     = `{"z":"é🦊 // a\nb\n","a":[123456789012345678901234567890,1.10,true,null]}`
	commented = "// [note\n{\n\"z\": \"é🦊 // a\\nb\\n\", /* \" */\n\"a\": [123456789012345678901234567890, 1.10, true, null,],\n} // end"
	asYAML    = "# note\nz: |\n  é🦊 // a\n  b\na:\n  - 123456789012345678901234567890\n  - 1.10\n  - True\n  - ~\n"
)

func TestEverySpellingGivesTheSameJSON(t *testing.T) {
	for _, file := range [][2]string{{"a.json", clean}, {"a.json", commented}, {"stdin", commented}, {"a.yaml", clean}, {"a.YML", asYAML}, {"stdin", asYAML}} {
		name, text := file[0], file[1]
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for _, data := range []string{text, crlf, "\ufeff" + text, utf16(unicode.LittleEndian, unicode.UseBOM, crlf), utf16(unicode.BigEndian, unicode.UseBOM, text)} {
			if d, err := Parse(name, []byte(data)); err != nil {
				t.Errorf("%s %q: %v", name, data, err)
			} else if string(d.JSON) != clean {
				t.Errorf("%s %q gave %s", name, data, d.JSON)
			}
		}
	}
}

func TestYAMLValues(t *testing.T) {
	beyondFloat := strings.Repeat("9", 400)
	for text, want := range map[string]string{
		"[007, 1_000, 0x1F, 2024-01-02, no, .inf, '12', !!str 12]": `["007","1_000","0x1F","2024-01-02","no",".inf","12","12"]`,
		"a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}\nc: *a":             `{"a":{"x":1,"y":2},"b":{"x":3,"y":2},"c":{"x":1,"y":2}}`,

		"---\n1: a\n---\n": `{"1":"a"}`,
		"!!int '[1]'":      `"[1]"`,
		beyondFloat:        beyondFloat,
	} {
		if d, err := Parse("a.yaml", []byte(text)); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if string(d.JSON) != want {
			t.Errorf("%q gave %s", text, d.JSON)
		}
	}
}

// bomb is twelve levels of YAML that each repeat the last nine times.
func bomb(level string) string {
	text := "k0: &k0 {a: b}\n"
	for i := range 12 {
		text += fmt.Sprintf("k%d: &k%[1]d "+level+"\n", i+1, strings.Repeat(fmt.Sprintf("*k%d,", i), 9))
	}
	return text
}

var faults = []struct {
	name, text, reason string
	line               int
}{
	{"a.json", "{\n\"a\": 1,\n\"\\u0061\": 2}", "duplicate_key", 3},
	{"a.yaml", "a:\n  b: 1\n  'b': 2", "duplicate_key", 3},
	{"a.json", "{\r\n\"a\": 1\r\n\"b\": 2}", "syntax_error", 3},
	{"a.json", "{\n\"a\": 1\n\n", "syntax_error", 2},
	{"a.json", "{}\n{}", "syntax_error", 2},
	{"a.yaml", "a: 1\nb: c: d\n", "syntax_error", 2},
	{"a.yaml", "a: 1\nb: 2\n- c\n", "syntax_error", 3},
	{"a.yaml", "a:\n  b: 1\n  c: 2\n  d: 3\n  - e\n", "syntax_error", 5},
	{"a.yaml", "a:\n\tb: 1\n", "syntax_error", 2},
	{"a.yaml", "a: 1\nb: {{param.x}}\n", "syntax_error", 2},
	{"a.yaml", "a: 1\nb: 2\nc: {{param.x}} and more\n", "syntax_error", 3},
	{"a.yaml", "a: 1\nb: 2\nc: *nowhere\n", "syntax_error", 3},
	{"a.yaml", "a: 1\n---\nb: 2\n", "syntax_error", 2},
	{"a.json", "\n" + strings.Repeat("[", 100_000), "too_deep", 2},
	{"a.yaml", strings.Repeat("[", 300) + strings.Repeat("]", 300), "too_deep", 1},
	{"a.yaml", "&a [*a]", "too_deep", 1},
	{"a.yaml", "&a {<<: *a}", "too_deep", 1},
	{"a.yaml", bomb("[%s]"), "too_many_aliases", 0},
	{"a.yaml", bomb("{<<: [%s]}"), "too_many_aliases", 0},
	{"a.json", "\ufeff \r\n", "file_empty", 0},
	{"a.yaml", "# only this\n", "file_empty", 0},
	{"a.json", "\"caf\xe9\"", "file_encoding", 0},
	{"a.json", utf16(unicode.LittleEndian, unicode.IgnoreBOM, "{}"), "file_encoding", 0},
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, c := range faults {
		_, err := Parse(c.name, []byte(c.text))
		if !exitcode.HasReason(err, c.reason) || c.line > 0 && !strings.HasPrefix(err.Error(), fmt.Sprintf("%s, line %d:", c.name, c.line)) {
			t.Errorf("%.60q: got %v, want %s on line %d", c.text, err, c.reason, c.line)
		}
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	if _, err := ReadAll("stdin", endless{}); !exitcode.HasReason(err, "file_too_large") {
		t.Errorf("got %v", err)
	}
}

func TestALongKeyIsNotCopiedForEachValue(t *testing.T) {
	key, list := strings.Repeat("k", 100_000), "["+strings.Repeat("0,", 2000)+"0]"
	for name, text := range map[string]string{"a.json": `{"` + key + `":` + list + "}", "a.yaml": "? " + key + "\n: " + list} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse(name, []byte(text))
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err != nil || used > 20 {
			t.Errorf("%s took %d MB: %v", name, used, err)
		}
	}
}

func TestLineOfAPointer(t *testing.T) {
	for name, text := range map[string]string{"a.json": "{\"a\": 1,\n\"b/~1\": [\n0,\n{\"c\": 1}]}", "a.yaml": "a: 1\nb/~1:\n  - 0\n  - c: 1"} {
		d, err := Parse(name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		list := jsontext.Pointer("", "b/~1")
		for pointer, want := range map[string]int{"": 1, "/absent/a": 1, list: 2, list + "/0": 3, list + "/1/c": 4, list + "/1/absent": 4, list + "/9": 2} {
			if got := d.Line(pointer); got != want {
				t.Errorf("%s: %q is on line %d, want %d", name, pointer, got, want)
			}
		}
	}
}

func TestDecodeIsStrict(t *testing.T) {
	for text, want := range map[string]string{"id: a\nID: b": "line 2: unknown key", "\nid: [a]": "line 2: id cannot be", "- id": "line 1: expected an object"} {
		d, err := Parse("a.yaml", []byte(text))
		if err == nil {
			err = d.Decode(new(struct {
				ID string `json:"id"`
			}))
		}
		if !exitcode.Is(err, exitcode.Validation) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWriteFileGoesThroughALinkAndKeepsTheMode(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "new", "a.json"), filepath.Join(folder, "link.json")
	for _, err := range []error{WriteFile(file, []byte("1")), os.Chmod(file, 0o640), os.Symlink(file, link), WriteFile(link, []byte("2"))} {
		if err != nil {
			t.Fatal(err)
		}
	}
	content, _ := os.ReadFile(file)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o640 || string(content) != "2" {
		t.Errorf("%q in %v, %v", content, info, err)
	}
	if err := WriteFile(folder, nil); !exitcode.HasReason(err, "file_unwritable") {
		t.Errorf("writing over a folder: got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{clean, commented, asYAML, "a: &a {x: 1}\nb: {<<: [*a]}"} {
		f.Add([]byte(text))
	}
	for _, c := range faults {
		if len(c.text) < 100 {
			f.Add([]byte(c.text))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.json", "a.yaml"} {
			if d, err := Parse(name, data); err != nil && !exitcode.Is(err, exitcode.Validation) {
				t.Errorf("%s: unclassified: %v", name, err)
			} else if err == nil && (!json.Valid(d.JSON) || d.Line("/a/0") < 1) {
				t.Errorf("%s gave %s, from line %d", name, d.JSON, d.Line("/a/0"))
			}
		}
	})
}
