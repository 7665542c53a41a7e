package mcp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

// pinned is the tool t, which has started well once. Its script can be rewritten.
type pinned struct {
	fixture
	tool          catalog.Definition
	script, files string
}

func newPinned(t *testing.T) pinned {
	p := pinned{fixture: newFixture(t), files: t.TempDir()}
	p.script = filepath.Join(p.files, "server")
	p.becomes("")
	t.Setenv("MODE", "first")
	p.tool = catalog.Definition{Name: "t", Source: "npm:t", Version: "1.0.0", Stdio: catalog.Command{Program: p.script, Dir: p.files}, Env: []catalog.Variable{{Name: "MODE", FromEnvironment: true}}}
	p.define()
	p.start("t").Close()
	return p
}

func (p pinned) define() {
	_, err := p.Add(p.Context(), p.tool, true)
	must(p.T, err)
}

func (p pinned) becomes(flags string) {
	must(p.T, os.WriteFile(p.script, []byte("#!/bin/sh\nexec "+p.server+" --pids pids --log log "+flags+"\n"), 0o700))
}

func (p pinned) wantStarts(want int) {
	p.Helper()
	if got := strings.Count(readFile(p.T, filepath.Join(p.files, "pids")), "\n"); got != want {
		p.Fatalf("started %d times, want %d", got, want)
	}
}

func TestAPinnedToolStartsOnlyWhenNeeded(t *testing.T) {
	p := newPinned(t)
	set := p.start("t")
	p.wantStarts(1)
	wantParts(t, p.call(set, "echo", `{"text":"late"}`).Text, "late")
	must(t, set.Ensure(t.Context(), "t"))
	p.wantStarts(2)
	StartNow(t.Context(), p.Catalog, []string{"t"}).Close()
	p.wantStarts(3)

	t.Setenv("MODE", "second")
	p.start("t")
	p.wantStarts(4)
	p.tool.ReadOnly = map[string]bool{"write": true, "echo": false}
	p.define()
	for _, function := range p.start("t").Functions() {
		if want, overruled := p.tool.ReadOnly[function.Name]; overruled && function.ReadOnly != want {
			t.Errorf("%s was not overruled", function.Name)
		}
	}
	p.wantStarts(5)
}

func TestAHeldToolStillReportsWhatItLacks(t *testing.T) {
	p := newPinned(t)
	t.Setenv("MODE", "")
	wantError(t, p.failure("t"), exitcode.Auth, catalog.ReasonNeedsSecret)
	t.Setenv("MODE", "first")
	must(t, os.Remove(p.script))
	wantError(t, p.failure("t"), exitcode.Server, ReasonStartFailed)
}

func TestALateFailureToStartSendsNothing(t *testing.T) {
	p := newPinned(t)
	p.becomes("--die")
	result := p.call(p.start("t"), "write", `{}`)
	if wantParts(t, result.Text, notSent, "dying at start"); result.Unknown || !result.IsError {
		t.Errorf("got %+v", result)
	}
	wantError(t, p.failure("t"), exitcode.Server, ReasonStartFailed)
}

func TestAStaleListLetsNothingThrough(t *testing.T) {
	p := newPinned(t)
	p.becomes("--drift")
	set := p.start("t")
	wantParts(t, p.call(set, "sleep", `{}`).Text, "may now write", notSent)
	wantParts(t, p.call(set, "big", `{}`).Text, "no longer has", notSent)
	wantParts(t, p.call(p.start("t"), "sleep", `{}`).Text, "slept")
}

func TestAnAnnouncedChangeIsFollowed(t *testing.T) {
	f := newFixture(t)
	set := f.serve("--can-drift")
	wantParts(t, f.call(set, "drift", `{}`).Text, "drifted")
	deadline := time.Now().Add(time.Minute)
	for !f.call(set, "sleep", `{}`).IsError && time.Now().Before(deadline) { // The server delays its announcement.
		time.Sleep(10 * time.Millisecond)
	}
	wantParts(t, f.call(set, "sleep", `{}`).Text, "may now write", notSent)
}
