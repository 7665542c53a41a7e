//go:build unix

package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"fruxon/internal/exitcode"
)

// site is a workspace with one of everything, on a machine that has a fault.
type site struct {
	desk
	shell string              // Sets the fault up, in the shell that then becomes fruxon.
	user  *syscall.Credential // Nil for the tests' own.
}

func newSite(t *testing.T) site {
	s := site{desk: desk{t, t.TempDir()}}
	all := releases(t)
	s.check(all[len(all)-1].unpack(s.work))
	s.check(s.database().Close()) // Any migration is over before bytes are compared.
	s.write("project/new.json", `{"id": "new"}`)
	return s
}

// try runs a command line in the project.
func (s site) try(line string) (got outcome, failure exitcode.Error) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	args := strings.Fields(line)
	process := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", s.shell + "\nexec fruxon \"$@\"", "sh"}, args...)...)
	process.Dir, process.Env, process.SysProcAttr = s.path("project"), environment(s.work), &syscall.SysProcAttr{Credential: s.user}
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader("another-made-up-secret"), &stdout, &stderr
	if err := process.Run(); ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
		s.Fatalf("fruxon %s: %v", line, err)
	}
	got = outcome{process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	if err := checkContract(args, got.exit, got.stdout, got.stderr); err != nil {
		s.Fatalf("fruxon %s: %v", line, err)
	}
	var envelope exitcode.Envelope
	if got.exit != 0 {
		s.check(json.Unmarshal([]byte(lastLine(got.stderr)), &envelope))
	}
	return got, envelope.Error.Error
}

func (s site) wantSuccess(lines ...string) {
	s.Helper()
	for _, line := range lines {
		if got, _ := s.try(line); got.exit != 0 {
			s.Errorf("fruxon %s: exit %d: %s", line, got.exit, got.stderr)
		}
	}
}

// refusal is how each of some command lines must fail.
type refusal struct {
	exit   int
	reason string
	lines  []string
}

func refuse(exit int, reason string, lines ...string) refusal { return refusal{exit, reason, lines} }

// wantRefusals also wants a next step with each, and every file as it was.
func (s site) wantRefusals(refusals ...refusal) {
	s.Helper()
	before := s.digests()
	for _, want := range refusals {
		for _, line := range want.lines {
			if got, failure := s.try(line); got.exit != want.exit || failure.Reason != want.reason || failure.Hint == "" {
				s.Errorf("fruxon %s: exit %d, want %d %s and a hint: %s", line, got.exit, want.exit, want.reason, got.stderr)
			}
			if after := s.digests(); !maps.Equal(before, after) {
				s.Fatalf("fruxon %s failed, and took the files from\n%x to\n%x", line, before, after)
			}
		}
	}
}

// digests leaves out what holds no data: empty files, such as locks, and SQLite's index of its log.
func (s site) digests() map[string][sha256.Size]byte {
	found := map[string][sha256.Size]byte{}
	s.check(fs.WalkDir(os.DirFS(s.work), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "-shm") {
			return err
		}
		if data := s.read(name); data != "" {
			found[name] = sha256.Sum256([]byte(data))
		}
		return nil
	}))
	return found
}

// rewrite edits every file that matches.
func (s site) rewrite(pattern string, edit func([]byte) []byte) {
	paths, _ := filepath.Glob(s.path(pattern)) // The patterns are well formed.
	if len(paths) == 0 {
		s.Fatalf("no file is %s", pattern)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		s.check(errors.Join(err, os.WriteFile(path, edit(data), 0o600)))
	}
}

const (
	runClerk   = "agents draft run clerk -p order=1"
	addTool    = "tools add more --command sh"
	setSecret  = "tools secret set kit KIT_TOKEN --stdin"
	setSetting = "config set relays=wss://other.invalid"
	pushDraft  = "agents draft push assistant --file starter/assistant.agent.yaml"
	createOne  = "agents create --file new.json"
)

// stateless must work whatever has become of the home.
var stateless = []string{"describe --brief", "agents draft validate --file desk.agent.yaml"}

func TestADamagedFileIsReportedAndKept(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a damaged key was sent") }))
	t.Cleanup(server.Close)
	files := map[string]refusal{
		".home/.fruxon/settings.json":           refuse(12, "config_unreadable", "agents list", "init", setSetting),
		".home/.fruxon/tools.json":              refuse(12, "catalog_corrupt", "tools list", addTool, setSecret),
		".home/.fruxon/local.db":                refuse(1, "store_corrupt", "agents list", "init", runClerk),
		".home/.fruxon/secrets/*.jwe":           refuse(10, "keychain_unavailable", "tools run kit --tool echo", setSecret),
		".home/.fruxon/keys/*.json":             refuse(10, "key_unreadable", "whoami --workspace headless --base-url "+server.URL),
		".home/.fruxon/skills/*/skill.json":     refuse(12, "skill_damaged", "skills show refunds"),
		".home/.fruxon/skills/*/files/SKILL.md": refuse(12, "skill_damaged", "skills show refunds"),
		"project/.fruxon/agents/*.meta.json":    refuse(12, "tracking_unreadable", pushDraft, "agents draft pull assistant"),
		"project/fruxon.lock":                   refuse(12, "invalid_lock_file", "tools lock desk"),
	}
	for pattern, want := range files {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			for _, damage := range []func([]byte) []byte{
				func(data []byte) []byte { return data[:len(data)/2] },
				func([]byte) []byte { return bytes.Repeat([]byte("\x00\xfe junk"), 1000) },
				func([]byte) []byte { return nil },
			} {
				s.rewrite(pattern, damage)
				s.wantRefusals(want)
			}
			s.wantSuccess(stateless...)
		})
	}
}

// Such damage is met only by the query that reaches it, long after the file has opened.
func TestDamageInsideTheDatabaseIsReportedAndKept(t *testing.T) {
	t.Parallel()
	for table, lines := range map[string][]string{
		"agents": {"agents list", "agents update desk --description x"}, "runs": {"agents executions list clerk"}, "drafts": {pushDraft}, "api_keys": {"keys list"},
	} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			var page struct{ Start, Size int }
			s.check(json.Unmarshal([]byte(s.column("SELECT json_object('start', (rootpage - 1) * page_size, 'size', page_size) FROM sqlite_schema, pragma_page_size WHERE name = $1", table)[0]), &page))
			s.rewrite(deskDatabase, func(data []byte) []byte {
				clear(data[page.Start:][:page.Size])
				return data
			})
			s.wantRefusals(refuse(1, "store_corrupt", lines...), refuse(12, "checks_failed", "doctor"))
		})
	}
	s := newSite(t)
	s.sql("UPDATE revisions SET body = substr(body, 2)")
	s.wantRefusals(refuse(1, "store_corrupt", "agents revisions get desk", runClerk))
}

func TestARunSaysWhatDamageItGoesWithout(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, pattern := range []string{".home/.fruxon/tools.json", ".home/.fruxon/skills/*/skill.json"} {
		s.rewrite(pattern, func(data []byte) []byte { return data[1:] })
	}
	for _, line := range []string{"agents draft run desk --strict", "doctor"} {
		if got, _ := s.try(line); got.exit == 0 || !strings.Contains(got.stdout, "catalog_corrupt") || !strings.Contains(got.stdout, "skill_damaged") {
			t.Errorf("fruxon %s: exit %d: %s", line, got.exit, got.stdout)
		}
	}
}

func TestAFileFromANewerReleaseIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// A new format may give any key another type.
	newer := func([]byte) []byte {
		return []byte(`{"version": 99, "lockVersion": 99, "workspaces": [], "tools": 1, "source": {}}`)
	}
	s.rewrite("project/fruxon.lock", newer)
	s.wantRefusals(refuse(12, "invalid_lock_file", "tools lock desk"))
	s.sql("INSERT INTO migrations VALUES (9999)")
	s.wantRefusals(refuse(12, "newer_format", "agents list", "init", runClerk, "apply .", "serve --listen 127.0.0.1:0"))
	for _, pattern := range []string{"settings.json", "tools.json", "skills/*/skill.json"} {
		s.rewrite(".home/.fruxon/"+pattern, newer)
	}
	s.wantRefusals(
		refuse(12, "newer_format", setSetting, "logout --all"),
		refuse(12, "catalog_too_new", "tools list", addTool, "tools remove kit --yes"),
		refuse(12, "skill_too_new", "skills show refunds"))
	s.wantSuccess(stateless...)
}

// unprivileged makes permissions count, which they do not for root.
func (s *site) unprivileged() {
	if os.Getuid() != 0 {
		return
	}
	const nobody = 65534
	s.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	s.check(errors.Join(os.Chmod(programs, 0o755), os.Chmod(filepath.Dir(s.work), 0o755)))
	s.check(filepath.WalkDir(s.work, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chown(path, nobody, nobody))
	}))
}

func (s site) protect(folder string) {
	chmod := func(mode string) { s.check(exec.Command("chmod", "-R", mode, s.path(folder)).Run()) }
	chmod("a-w")
	s.Cleanup(func() { chmod("u+w") })
}

// homeWrites is how each kind of write to the home fails, for want of room or of permission.
var homeWrites = []refusal{
	refuse(1, "store_unwritable", "init", createOne, pushDraft, runClerk),
	refuse(1, "home_unwritable", setSetting),
	refuse(1, "catalog_inaccessible", addTool, setSecret, "tools remove kit --yes", "tools add kit --command sh --replace"),
	refuse(1, "skills_inaccessible", "tools import skill --yes"),
}

const newSkill = "---\nname: more\ndescription: More.\n---\nMore.\n"

func TestReadOnlyFolders(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("project/skill/SKILL.md", newSkill)
	s.check(os.MkdirAll(s.path(".home/.fruxon/owners"), 0o700))
	s.unprivileged()

	s.protect("project")
	s.wantRefusals(refuse(12, "file_unwritable", "agents draft pull desk", "agents export --out more", "init more"))
	s.protect(".home/.fruxon/owners")
	s.wantRefusals(refuse(1, "home_unwritable", runClerk))
	s.protect(".home/.fruxon/secrets")
	s.wantRefusals(refuse(10, "keychain_unavailable", setSecret, "tools remove kit --yes"))
	s.protect(".home")
	s.wantRefusals(homeWrites...)
	s.wantSuccess(append(stateless, "tools list", "skills list")...)

	s.shell = "export FRUXON_HOME=$HOME/new"
	s.wantRefusals(refuse(1, "home_unwritable", "init"))
	s.wantSuccess(stateless...)
}
