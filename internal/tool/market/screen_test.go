package market

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

func reasonFor(s Submission) string {
	if _, err := s.Draft(); err != nil {
		return exitcode.From(err).Reason
	}
	return ""
}

func withArgs(dir string, args ...string) catalog.Definition {
	return catalog.Definition{Name: "t", Source: "npm:@a/b", Version: "1.0.0", Stdio: catalog.Command{Program: "/packages/b", Args: args, Dir: dir}}
}

func TestAKnownSecretIsFoundInAnySpelling(t *testing.T) {
	const secret = `open "se/sa~me"?`
	spellings := []string{
		"--a=" + secret, url.QueryEscape(secret), url.PathEscape(url.PathEscape(secret)), `%6fpen "se%2fsa~me"?`,
		`{"a":"open \"se/sa~me\"?"}`, hex.EncodeToString([]byte(secret)),
	}
	for _, around := range []string{"", "u", "u:", "me:"} {
		whole := []byte(around + secret + around)
		spellings = append(spellings, base64.RawURLEncoding.EncodeToString(whole), url.QueryEscape(base64.StdEncoding.EncodeToString(whole)))
	}
	for _, text := range spellings {
		for _, s := range []Submission{{Tool: withArgs("", text)}, {Tool: withArgs(""), Description: text}, {Tool: catalog.Definition{Name: "t", URL: "https://a.example/" + text}}} {
			if s.Secrets, s.NotSecret = []catalog.Secret{{Name: "KEY", Value: secret}}, true; reasonFor(s) != "secret_in_listing" {
				t.Errorf("%q: got %q", text, reasonFor(s))
			}
		}
	}
}

func TestArgumentsAreScreened(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "notes.db"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"local_path": {
			"/srv", "~", "~/a", ".", "..", "./a", "../a", `C:\a`, `\\host\a`, "--root=/srv", "--root=.", "-I/srv", "a,/srv", "data:/data", "@/srv/args", `{"root":"/srv"}`,
			"file:///srv", "sqlite:///srv/a.db", "$HOME/a", `%APPDATA%\a`, "notes.db", "--db=notes.db", "dist/server.js", "http://localhost:3000/mcp", "--a=%2Fsrv", "https://a.example,/srv",
		},
		"may_be_secret": {"--api-key=abc", "postgres://me:pw@db.example/a", "https://a.example/?k=1", "https://a.example/123e4567-e89b-12d3-a456-426614174000/mcp", "Authorization: Bearer abcdefgh"},
		"":              {"--stdio", "--zone=Europe/Paris", "https://a.example/mcp", "@scope/name", "1.5", "-v", "owner/repository", "a, b"},
	} {
		for _, arg := range args {
			if got := reasonFor(Submission{Tool: withArgs(dir, arg)}); got != want {
				t.Errorf("%s: got %q, want %q", arg, got, want)
			}
		}
	}
	if got := reasonFor(Submission{Tool: withArgs(dir, "--token", "abc")}); got != "may_be_secret" {
		t.Errorf("a value after --token: got %q", got)
	}
	if got := reasonFor(Submission{Tool: catalog.Definition{Name: "t", Stdio: catalog.Command{Program: "/opt/server"}}}); got != "local_path" {
		t.Errorf("a program of this machine: got %q", got)
	}
}

func TestEverySourceComesBackFromItsListing(t *testing.T) {
	for _, tool := range []catalog.Definition{{Source: "npm:@a/b", Version: "1.0.0"}, {Source: "uvx:b", Version: "1.0"}, {Source: "pipx:b", Version: "2"}, {URL: "https://a.example/mcp"}} {
		tool.Name = "t"
		draft, err := Submission{Tool: tool}.Draft()
		if got := read("t", draft.Content); err != nil || draft.Refusal != "" || got.Source != tool.PinnedSource() {
			t.Errorf("%s: got %+v, %v", tool.PinnedSource(), got, err)
		}
	}
}

func TestFirstUsesAtOnceMakeOneKey(t *testing.T) {
	t.Setenv("FRUXON_KEYRING", "file")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "password")
	home, authors := t.TempDir(), make([]string, 4)
	var using sync.WaitGroup
	for i := range authors {
		using.Go(func() {
			if key, err := SigningKey(t.Context(), home); err == nil {
				authors[i] = key.Author()
			}
		})
	}
	using.Wait()
	for _, author := range authors {
		if author == "" || author != authors[0] {
			t.Fatalf("got %q", authors)
		}
	}
}
