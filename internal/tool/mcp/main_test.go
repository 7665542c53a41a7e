package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp/testserver"
)

// TestMain lets the test binary play other programs, by the name it is run under.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "testserver":
		testserver.Main()
	case "host":
		home := os.Args[1]
		set := Start(context.Background(), catalog.Open(home, keychain.Open(home)), []string{"t"})
		fmt.Println("missing:", len(set.Missing()))
		time.Sleep(time.Minute)
	default:
		os.Exit(m.Run())
	}
}

type fixture struct {
	*testing.T
	*catalog.Catalog
	server string
}

func newFixture(t *testing.T) fixture {
	t.Setenv("FRUXON_KEYRING", "file")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "correct horse battery")
	home := filepath.Join(t.TempDir(), "home")
	return fixture{t, catalog.Open(home, keychain.Open(home)), program(t, "testserver")}
}

func program(t *testing.T, role string) string {
	self, err := os.Executable()
	must(t, err)
	link := filepath.Join(t.TempDir(), role)
	must(t, os.Symlink(self, link))
	return link
}

func (f fixture) propose(proposal catalog.Proposal, replace bool) (catalog.Addition, error) {
	f.Helper()
	if proposal.Program == "" {
		proposal.Program = f.server
	}
	definition, err := catalog.Define(proposal)
	must(f.T, err)
	return f.Add(f.Context(), definition, replace)
}

func (f fixture) add(proposal catalog.Proposal) catalog.Addition {
	f.Helper()
	addition, err := f.propose(proposal, true)
	must(f.T, err)
	return addition
}

func (f fixture) store(tool catalog.Definition, variable, value string) {
	f.Helper()
	_, err := f.SetSecret(f.Context(), tool, variable, value)
	must(f.T, err)
}

func (f fixture) start(names ...string) *Set {
	set := Start(f.Context(), f.Catalog, names)
	f.Cleanup(set.Close)
	return set
}

// serve runs the test server, with these flags, as the tool t.
func (f fixture) serve(flags ...string) *Set {
	f.Helper()
	f.add(catalog.Proposal{Name: "t", Args: flags})
	set := f.start("t")
	for _, missing := range set.Missing() {
		f.Fatal(missing.Err)
	}
	return set
}

func (f fixture) call(set *Set, function, arguments string) Result {
	return set.Call(f.Context(), "t", function, json.RawMessage(arguments))
}

func (f fixture) failure(name string) error {
	f.Helper()
	missing := f.start(name).Missing()
	if len(missing) != 1 {
		f.Fatalf("%s started", name)
	}
	return missing[0].Err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, code exitcode.Code, reason string, parts ...string) {
	t.Helper()
	if !exitcode.Is(err, code) || !exitcode.HasReason(err, reason) {
		t.Fatalf("got %#v, want exit %d with reason %s", err, code, reason)
	}
	if exitcode.From(err).Hint == "" {
		t.Errorf("%v has no next step", err)
	}
	wantParts(t, err.Error()+"\n"+exitcode.From(err).Hint, parts...)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.2000q lacks %q", text, part)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%.2000q holds %q", text, part)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}
