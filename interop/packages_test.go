//go:build interop

package interop

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type importedPackage struct {
	Package struct{ Commit, Version string }
	Skills  []struct {
		Name, Change string
		Files        []string
	}
	Personas          []struct{ Name string }
	Reported, Skipped []struct{ Reason string }
}

// withGitHub makes github.com/acme/pack a repository in the sandbox, and lets git reach nothing but files.
func withGitHub(t *testing.T) (s *sandbox, git func(args ...string) string) {
	s = newSandbox(t)
	s.setenv("GIT_ALLOW_PROTOCOL", "file")
	s.setenv("GIT_CONFIG_NOSYSTEM", "1")
	s.write(".gitconfig", fmt.Sprintf("[url \"file://%s/\"]\ninsteadOf = https://github.com/\n[user]\nname = Test\nemail = test@example.com\n", s.home))
	s.run(0, s.command("git", "init", "-q", "-b", "main", "acme/pack"))
	must(t, os.Symlink("pack", filepath.Join(s.home, "acme/pack.git")))
	return s, func(args ...string) string {
		t.Helper()
		return strings.TrimSpace(s.run(0, s.command("git", append([]string{"-C", "acme/pack"}, args...)...)).stdout)
	}
}

func skillText(body string) string { return "---\ndescription: A skill.\n---\n" + body + "\n" }

// review returns what an import would do, and the arguments with which its hint approves that.
func (s *sandbox) review(argument string) (importedPackage, []string) {
	s.t.Helper()
	var refusal struct {
		Error struct {
			Hint    string
			Details importedPackage
		}
	}
	must(s.t, json.Unmarshal([]byte(s.fruxon(16, "tools", "import", argument).stderr), &refusal))
	_, approval, _ := strings.Cut(refusal.Error.Hint, "run: fruxon ")
	return refusal.Error.Details, strings.Fields(strings.ReplaceAll(approval, "'", ""))
}

func (p importedPackage) skillNames() (names []string) {
	for _, skill := range p.Skills {
		names = append(names, skill.Name)
	}
	return names
}

func TestAGitHubImportInstallsTheCommitThatWasReviewed(t *testing.T) {
	s, git := withGitHub(t)
	commit := func() string {
		git("add", "-A")
		git("commit", "-q", "-m", "Change")
		return git("rev-parse", "HEAD")
	}
	s.write("acme/pack/skills/pdf/SKILL.md", skillText("First."))
	s.write("acme/pack/examples/demo/SKILL.md", skillText("Demo."))
	s.write("acme/pack/plugins/x/skills/listed/SKILL.md", skillText("Listed."))
	s.write("acme/pack/.claude-plugin/marketplace.json", `{"plugins": [{"source": "./plugins/x"}]}`)
	s.write("acme/pack/agents/clerk.md", "You are a clerk.")
	first := commit()
	git("tag", "-a", "-m", "A tag that begins as a branch does", "feature")
	git("checkout", "-q", "-b", "feature/skills")
	s.write("acme/pack/skills/draft/SKILL.md", skillText("Draft."))
	branch := commit()
	git("checkout", "-q", "main")

	for link, want := range map[string][]string{
		"github.com/acme/pack":                                         {first, "pdf", "listed"},
		"github.com/acme/pack#feature":                                 {first, "pdf", "listed"},
		"github.com/acme/pack/tree/main/examples":                      {first, "demo"},
		"github.com/acme/pack/tree/feature/skills/skills":              {branch, "draft", "pdf"},
		"github.com/acme/pack/tree/main/skills#feature/skills":         {branch, "draft", "pdf"},
		"github.com/acme/pack/blob/feature/skills/skills/pdf/SKILL.md": {branch, "pdf"},
	} {
		reviewed, approval := s.review(link)
		pinned, _ := s.review(approval[2])
		for _, got := range []importedPackage{reviewed, pinned} {
			if got := append([]string{got.Package.Commit}, got.skillNames()...); !slices.Equal(got, want) {
				t.Errorf("%s, pinned as %s: got %v, want %v", link, approval[2], got, want)
			}
		}
	}
	for link, reason := range map[string]string{
		"absent": "no_such_repository", "pack#mian": "no_such_ref", "pack#" + strings.Repeat("a", 40): "no_such_ref",
		"pack/tree/main/absent": "no_such_path", "pack/tree/main/agents/clerk.md": "no_such_path",
	} {
		wantContains(t, s.fruxon(11, "tools", "import", "github.com/acme/"+link).stderr, reason)
	}

	_, approval := s.review("https://github.com/acme/pack")
	s.write("acme/pack/skills/pdf/SKILL.md", skillText("Second."))
	commit()
	s.fruxon(0, approval...)
	shown := s.fruxon(0, "skills", "show", "pdf").stdout
	wantContains(t, shown, "First.")
	wantContains(t, shown, first)
	s.fruxon(13, "tools", "import", "github.com/acme/pack", "--yes")
	s.fruxon(0, "tools", "import", "github.com/acme/pack", "--yes", "--replace")
	wantContains(t, s.fruxon(0, "skills", "show", "pdf").stdout, "Second.")
}

func TestAGitHubImportRunsNothingAndFollowsNoLink(t *testing.T) {
	s, git := withGitHub(t)
	s.write("acme/pack/SKILL.md", skillText("$Format:%H$"))
	s.write("acme/pack/.gitattributes", "*.md filter=mark export-subst\nnotes.txt export-ignore\n")
	s.write("acme/pack/notes.txt", "Kept.")
	s.write("acme/pack/.gitmodules", "")
	must(t, os.Symlink(s.write("private.txt", "hunter2"), filepath.Join(s.home, "acme/pack/link.txt")))
	git("add", "-A")
	git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("a", 40)+",module")
	git("commit", "-q", "-m", "First")

	// The user's own filter and hook leave a mark if git starts them.
	mark := filepath.Join(s.home, "ran")
	hook := s.write("hooks/reference-transaction", "#!/bin/sh\ntouch "+mark+"\ncat\n")
	must(t, os.Chmod(hook, 0o700))
	git("config", "--global", "filter.mark.smudge", hook)
	git("config", "--global", "core.hooksPath", filepath.Dir(hook))

	var got importedPackage
	s.fruxon(0, "tools", "import", "github.com/acme/pack", "--yes").decode(&got)
	if want := "[{pack added [.gitattributes .gitmodules SKILL.md notes.txt]}] [{submodules}] [{symlink}]"; fmt.Sprint(got.Skills, got.Reported, got.Skipped) != want {
		t.Errorf("got %+v, want %s", got, want)
	}
	wantContains(t, s.fruxon(0, "skills", "show", "pack").stdout, "$Format:%H$")
	if _, err := os.Stat(mark); err == nil {
		t.Error("a filter or a hook ran")
	}
}

func TestAPrivateRepositoryAsksForNoPassword(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer host.Close()
	s := newSandbox(t)
	s.setenv("GIT_ALLOW_PROTOCOL", "http")
	s.setenv("GIT_CONFIG_NOSYSTEM", "1")
	s.write(".gitconfig", fmt.Sprintf("[url \"%s/\"]\ninsteadOf = https://github.com/\n", host.URL))
	asker := s.write("ask", "#!/bin/sh\ntouch \"$HOME/asked\"\n")
	must(t, os.Chmod(asker, 0o700))
	s.setenv("GIT_ASKPASS", asker)
	wantContains(t, s.fruxon(11, "tools", "import", "github.com/acme/private").stderr, "no_such_repository")
	if _, err := os.Stat(filepath.Join(s.home, "asked")); err == nil {
		t.Error("git asked for a password")
	}
}

// registryOf serves packages, each as its files, at version 1.0.0.
func registryOf(t *testing.T, packages map[string]map[string]string) string {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isArchive := strings.CutSuffix(r.URL.Path[1:], "/-/archive.tgz")
		files := packages[name]
		switch {
		case files == nil:
			http.NotFound(w, r)
		case isArchive:
			zipped := gzip.NewWriter(w)
			archive := tar.NewWriter(zipped)
			for file, text := range files {
				_ = archive.WriteHeader(&tar.Header{Name: "package/" + file, Mode: 0o644, Size: int64(len(text))})
				_, _ = archive.Write([]byte(text))
			}
			_, _ = archive.Close(), zipped.Close()
		default:
			manifest := object{}
			_ = json.Unmarshal([]byte(files["package.json"]), &manifest)
			manifest["dist"] = object{"tarball": "http://" + r.Host + "/" + name + "/-/archive.tgz"}
			_ = json.NewEncoder(w).Encode(object{"name": name, "dist-tags": object{"latest": "1.0.0"}, "versions": object{"1.0.0": manifest}})
		}
	}))
	t.Cleanup(registry.Close)
	return registry.URL
}

func TestAnExtensionFromNPMRunsWithItsDependencies(t *testing.T) {
	s := newSandbox(t)
	const scripts = `"scripts": {"prepack": "touch $HOME/ran", "prepare": "touch $HOME/ran", "postinstall": "touch $HOME/ran"}`
	s.write(".npmrc", "registry="+registryOf(t, map[string]map[string]string{
		"@acme/kit": {
			"package.json": `{"name": "@acme/kit", "version": "1.0.0", "type": "module", "dependencies": {"starter": "^1.0.0"}, ` + scripts + `,
				"fez": {"type": "extension", "skills": {"dir": "skills"}, "parts": {"skill": {"command": "node", "args": ["dist/mcp.js"]}}}}`,
			"dist/mcp.js":           `import "starter"`,
			"skills/usage/SKILL.md": skillText("Call echo."),
		},
		"starter": {
			"package.json": `{"name": "starter", "version": "1.0.0", ` + scripts + `}`,
			"index.js":     fmt.Sprintf(`require("child_process").spawnSync(%q, {stdio: "inherit"})`, build(t, "./interop/testdata/testserver")),
		},
	})+"\n")

	reviewed, approval := s.review("npm:@acme/kit")
	if reviewed.Package.Version != "1.0.0" || !slices.Contains(approval, "npm:@acme/kit@1.0.0") {
		t.Errorf("got %+v, approved by %v", reviewed, approval)
	}
	s.fruxon(0, approval...)
	wantContains(t, s.fruxon(0, "tools", "run", "acme-kit", "--tool", "echo", "-p", "text=hello", "--yes").stdout, "hello")
	wantContains(t, s.fruxon(0, "skills", "show", "usage").stdout, "Call echo.")
	if _, err := os.Stat(filepath.Join(s.home, "ran")); err == nil {
		t.Error("a package's script ran")
	}
	s.fruxon(11, "tools", "import", "npm:@acme/kit@2.0.0")
	s.fruxon(11, "tools", "import", "npm:absent")
}
