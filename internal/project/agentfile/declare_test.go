package agentfile

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
)

func TestASourceChangesOnlyItsEntry(t *testing.T) {
	const spec, entry = "npm:@acme/web", "web=npm:@acme/web"
	// In each file, § stands where the entry is.
	cases := []struct{ name, file, old string }{
		{"a.yaml", "# web é\ndescription: web\ndefinition:\n  mcpServers: [ web-2,§ ,  b]  # web\n", "web"},
		{"a.yaml", "definition:\n    mcpServers:\n    # web\n    -   §\n    - b", "web"},
		{"a.yaml", "definition: {mcpServers: ['§']}\n", "web = npm:other"},
		{"a.yaml", "definition: {mcpServers: [\"§\"]}\n", "web"},
		{"a.json", "{\"id\": \"web\", // \"web\"\n\t\"definition\": {\"mcpServers\": [/* web */ \"§\",],},\n}", "web"},
		{"a.agent.md", "---\ndescription: web\nmcpServers: [web]\nmcpServers: [a, §]\n---\nUse web here.\n", "web"},
		{"a.agent.md", "---\nmcpServers:\n  - §\n---\nweb\n", "web=uvx:old"},
	}
	encodings := []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}
	for _, c := range cases {
		for _, saved := range encodings {
			for _, newline := range []string{"\n", "\r\n"} {
				with := func(entry string) []byte {
					data, _ := saved.NewEncoder().Bytes([]byte(strings.NewReplacer("§", entry, "\n", newline).Replace(c.file)))
					return data
				}
				if got, err := withSource(c.name, with(c.old), "web", spec); err != nil || !bytes.Equal(got, with(entry)) {
					t.Errorf("%q as %v: got %q, %v", c.file, saved, got, err)
				}
			}
		}
	}
}

func TestASourceIsQuotedOrRefused(t *testing.T) {
	const spec = "https://example.com/mcp?a=1,2"
	got, err := withSource("a.yaml", []byte("definition: {mcpServers: [web]}"), "web", spec)
	if want := `definition: {mcpServers: ["web=` + spec + `"]}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	for name, file := range map[string]string{"a.md": "---\nmcpServers: [web]\n---\n", "a.yaml": "tags: &both [web]\ndefinition: {mcpServers: *both}"} {
		if got, err := withSource(name, []byte(file), "web", spec); !exitcode.HasReason(err, "cannot_declare") {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

// FuzzDeclare wants an edit to give the tool its source, and to keep all that is around one place.
func FuzzDeclare(f *testing.F) {
	f.Add("# web\ntags: [web]\ndefinition: {mcpServers: [a, web]}", "npm:a,b")
	f.Add(`{"definition": {"mcpServers": ["web=uvx:a" /* web */]}}`, "npm:a")
	f.Add("---\nmcpServers:\n  - web\n---\nweb", "https://example.com/#a")
	f.Fuzz(func(t *testing.T, text, spec string) {
		for _, name := range []string{"a.yaml", "a.json", "a.agent.md"} {
			edited, err := withSource(name, []byte(text), "web", spec)
			if err != nil {
				if exitcode.From(err).Hint == "" {
					t.Errorf("%s: unclassified: %v", name, err)
				}
				continue
			}
			was, _ := document.Text(name, []byte(text))
			now, err := document.Text(name, edited)
			before, _, _ := readServers(name, was)
			after, _, _ := readServers(name, now)
			at := slices.Index(after, "web="+spec)
			if err != nil || at < 0 || len(after) != len(before) {
				t.Fatalf("%s: %q became %q (%v)", name, text, edited, err)
			}
			old := before[slices.IndexFunc(before, func(entry string) bool { return api.ServerName(entry) == "web" })]
			if !slices.ContainsFunc(occurrences(was, old), func(start int) bool {
				return strings.HasPrefix(now, was[:start]) && strings.HasSuffix(now, was[start+len(old):])
			}) {
				t.Errorf("%s: %q changed elsewhere too: %q", name, was, now)
			}
		}
	})
}
