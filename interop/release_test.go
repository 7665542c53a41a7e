//go:build interop

package interop

import (
	"bytes"
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	releaseTag  = "v1.2.3"
	hostTarget  = runtime.GOOS + "/" + runtime.GOARCH
	hostArchive = "fruxon-" + runtime.GOOS + "-" + runtime.GOARCH + ".tar.gz"

	archivedFile = "internal/base/buildinfo/archived.txt"
)

// TestRelease installs as the README says to, each time in a new home outside the checkout.
func TestRelease(t *testing.T) {
	t.Parallel()
	origin := newOrigin(t)
	commit := strings.TrimSpace(origin.bash("git rev-parse HEAD"))
	origin.bash("make dist TARGETS=" + hostTarget)
	released := func(name string) string {
		content, err := os.ReadFile(filepath.Join(origin.home, "dist", name))
		must(t, err)
		return string(content)
	}
	fromArchive := strings.ReplaceAll(readmeBlock(t, "sha256sum"), "fruxon-linux-amd64.tar.gz", hostArchive)
	identity := func(version, commit, dirty string) string {
		return `{"name":"fruxon","version":"` + version + `","commit":` + commit + `,"dirty":` + dirty + `,"platform":"` + hostTarget + `","go":"` + runtime.Version() + `","cgo":false}`
	}
	tagged := identity(releaseTag, `"`+commit+`"`, "false")

	t.Run("archive", func(t *testing.T) {
		user := newUser(t)
		user.write("SHA256SUMS", released("SHA256SUMS"))
		user.write(hostArchive, released(hostArchive))
		wantContains(t, user.bash(fromArchive), hostArchive+": OK")
		wantContains(t, user.startProject(), tagged)
		user.wantCompletions()
		user.wantLicences()
		user.wantWholeManual()

		// CI links no other target, and those for macOS and Windows are up to 1% larger.
		binary, err := os.Stat(filepath.Join(user.home, ".local/bin/fruxon"))
		must(t, err)
		if binary.Size()*101/100 >= 40_000_000 {
			t.Errorf("with %d bytes here, make dist would find another target too large", binary.Size())
		}
	})

	t.Run("damaged archive", func(t *testing.T) {
		user := newUser(t)
		user.write("SHA256SUMS", released("SHA256SUMS"))
		user.write(hostArchive, released(hostArchive)+"\x00") // tar alone would take this.
		// With no -e, as when the lines are pasted.
		wantContains(t, user.run(1, user.command("bash", "-c", fromArchive)).stdout, "FAILED")
		user.bash("test ! -e ~/.local/bin/fruxon")
	})

	t.Run("clone", func(t *testing.T) {
		user := newBuilder(t)
		user.setenv("REPOSITORY_URL", "file://"+origin.home)
		user.bash(readmeBlock(t, "git clone"))
		wantContains(t, user.startProject(), tagged)
		user.wantCompletions()

		// Another folder, time, time zone and umask give the same bytes.
		if sums := user.bash("cd fruxon; umask 077; TZ=Pacific/Chatham make dist TARGETS=" + hostTarget + " >&2; cat dist/SHA256SUMS"); sums != released("SHA256SUMS") {
			t.Errorf("the clone built %s, and its origin %s", sums, released("SHA256SUMS"))
		}
		wantContains(t, user.bash("cd fruxon; echo >> README.md; make build; CI=1 bin/fruxon --version"), identity(releaseTag+"+dirty", `"`+commit+`"`, "true"))
	})

	t.Run("source with no .git", func(t *testing.T) {
		user := newBuilder(t)
		// The tree lies in another repository, whose commit is not its own.
		user.bash("git init -q; git commit -q --allow-empty -m Other; git -C '" + origin.home + "' archive --prefix source/ HEAD | tar -x")
		wantContains(t, user.bash("cd source; make build; CI=1 bin/fruxon --version"), identity(releaseTag, `"`+commit+`"`, "null"))
		wantContains(t, user.bash("cd source; cp '"+origin.home+"'/"+archivedFile+" "+archivedFile+"; make build VERSION=ours; CI=1 bin/fruxon --version"), identity("ours", "null", "null"))
	})
}

// newUser has no fruxon, no workspace, and nothing of the developer's on its PATH.
func newUser(t *testing.T) *sandbox {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &sandbox{t: t, home: home, env: []string{"PATH=/usr/bin:/bin", "HOME=" + home, "LANG=C.UTF-8"}}
	t.Cleanup(s.wantNoProcesses)
	return s
}

// newBuilder is a user with Go, who borrows the developer's caches, and with a git identity.
func newBuilder(t *testing.T) *sandbox {
	s := newUser(t)
	s.setenv("PATH", os.Getenv("PATH"))
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		s.setenv(name, strings.TrimSpace(mustRun(t, exec.Command("go", "env", name))))
	}
	s.setenv("GOPROXY", "off") // Building fruxon here has fetched its modules.
	build(t, "./cmd/fruxon")
	s.bash("go telemetry off")
	s.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
	return s
}

// newOrigin commits and tags a copy of the working tree, as the checkout may be shallow, edited or no repository.
func newOrigin(t *testing.T) *sandbox {
	s := newBuilder(t)
	s.home = filepath.Join(s.home, "origin")
	must(t, os.Mkdir(s.home, 0o700))
	s.bash("tar -c -C '" + repository + "' --exclude ./.git --exclude ./.cache --exclude ./bin --exclude ./dist . | tar -x --no-same-owner\n" +
		// If git archive made the checkout, it has filled this in.
		"grep -q Format " + archivedFile + " || echo '$Format:%H %(describe:tags)$' > " + archivedFile + "\n" +
		"git init -q; git add .; git commit -q -m Release; git tag " + releaseTag)
	return s
}

// bash returns the output of a script in which every line must succeed.
func (s *sandbox) bash(script string) string {
	s.t.Helper()
	return s.run(0, s.command("bash", "-eo", "pipefail", "-c", script)).stdout
}

// readmeBlock returns the code block of the README that holds text.
func readmeBlock(t *testing.T, text string) string {
	t.Helper()
	return pageBlock(t, "README.md", text)
}

// pageBlock returns the first code block of a page that holds text.
func pageBlock(t *testing.T, page, text string) string {
	t.Helper()
	markdown, err := os.ReadFile(filepath.Join(repository, page))
	must(t, err)
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllSubmatch(markdown, -1) {
		if bytes.Contains(block[1], []byte(text)) {
			return string(block[1])
		}
	}
	t.Fatalf("no block of %s holds %q", page, text)
	return ""
}

// startProject runs and tests the starter project with the installed fruxon, and returns its --version.
func (s *sandbox) startProject() string {
	s.t.Helper()
	output := s.bash(readmeBlock(s.t, "fruxon init") + "command -v fruxon; CI=1 fruxon --version")
	for _, want := range []string{"This reply is scripted", "1 of 1 scenario passed", filepath.Join(s.home, ".local/bin/fruxon")} {
		wantContains(s.t, output, want)
	}
	return output
}

// wantLicences goes by the binary's own list of its modules.
func (s *sandbox) wantLicences() {
	s.t.Helper()
	linked, err := buildinfo.ReadFile(filepath.Join(s.home, ".local/bin/fruxon"))
	must(s.t, err)
	names := []string{"go"}
	for _, module := range linked.Deps {
		names = append(names, module.Path)
	}
	if !slices.Contains(names, "modernc.org/sqlite") {
		s.t.Fatalf("the binary lists only %v", names)
	}
	for _, name := range names {
		if found, _ := filepath.Glob(filepath.Join(s.home, ".local/share/doc/fruxon/licenses", name, "[LC]*")); len(found) == 0 {
			s.t.Errorf("%s is linked, and its licence was not installed", name)
		}
	}
}

// wantWholeManual follows each link of the installed pages.
func (s *sandbox) wantWholeManual() {
	s.t.Helper()
	manual := os.DirFS(filepath.Join(s.home, ".local/share/doc/fruxon"))
	pages, err := fs.Glob(manual, "docs/*.md")
	must(s.t, err)
	for _, page := range append(pages, "README.md") {
		text, err := fs.ReadFile(manual, page)
		must(s.t, err)
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllSubmatch(text, -1) {
			if _, err := fs.Stat(manual, filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				s.t.Errorf("%s has a dead link: %v", page, err)
			}
		}
	}
}
