package source

import (
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

var accepted = map[string]string{
	" NPM:@scope/pkg ":             "npm:@scope/pkg",
	"npm:@scope/pkg@1.2.3-rc.1":    "npm:@scope/pkg@1.2.3-rc.1",
	"uvx:mcp-server-time==2025.9":  "uvx:mcp-server-time@2025.9",
	"pipx:a_b@1.0.post1":           "pipx:a_b@1.0.post1",
	"HTTPS://Example.com/Mcp?a=b":  "https://example.com/Mcp?a=b",
	"http://127.0.0.1:8080/mcp":    "http://127.0.0.1:8080/mcp",
	"http://[::1]:8080/mcp":        "http://[::1]:8080/mcp",
	"http://localhost:8080/a%2Fb/": "http://localhost:8080/a%2Fb/",
}

var refused = []string{
	"", "pkg", "command:sh", "git:host/a", "file:///a", "npm:", "npm:-y", "npm:./a", "npm:../a", "npm:/a", "npm:owner/repo",
	"npm:a b", "npm:a;b", "npm:$(a)", "npm:a\nb", "npm:a.tgz", "npm:a@latest", "npm:a@^1.0.0", "npm:a@1", "npm:a@", "npm:a@npm:b",
	"uvx:a[extra]", "uvx:a>=1", "uvx:@scope/a", "pipx:a.whl", "pipx:a==1.*", "https://", "https:example.com", "https://example.com/$(a)",
	"https://me:hunter2@example.com", "https://example.com:99999", "http://example.com", "http://localhost.example.com",
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		if spec, err := Parse(text); err != nil || spec.String() != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, spec, err, want)
		}
	}
	for _, text := range refused {
		if _, err := Parse(text); err == nil || exitcode.From(err).Code != exitcode.Validation || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%q) = %v, want exit 12 and no password", text, err)
		}
	}
}

func TestImplied(t *testing.T) {
	for name, want := range map[string]string{"fez-x": "npm:@fezchat/x", "fez-": "", "fez-a/b": "", "fez-a@1.0.0": "", "search": ""} {
		if got := Implied(name); got != want {
			t.Errorf("Implied(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range accepted {
		f.Add(text)
	}
	for _, text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(spec.String()); err != nil || again != spec {
			t.Fatalf("%q gives %#v, which reads back as %#v, %v", text, spec, again, err)
		}
		if (spec.URL == "") == (spec.Package == "") || strings.IndexAny(spec.Package, "-./") == 0 || strings.ContainsAny(spec.String(), " \n\x00;|$`'\"<>()\\") {
			t.Fatalf("%q was accepted as %#v", text, spec)
		}
	})
}
