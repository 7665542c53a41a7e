package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
)

type fixture struct {
	*testing.T
	*Catalog
	home string
}

func newFixture(t *testing.T) fixture {
	t.Setenv("FRUXON_KEYRING", "file")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "correct horse battery")
	home := filepath.Join(t.TempDir(), "home")
	return fixture{t, Open(home, keychain.Open(home)), home}
}

func (f fixture) propose(proposal Proposal, replace bool) (Addition, error) {
	f.Helper()
	if proposal.Program == "" {
		proposal.Program = "server"
	}
	definition, err := Define(proposal)
	must(f.T, err)
	return f.Add(f.Context(), definition, replace)
}

func (f fixture) add(proposal Proposal) Addition {
	f.Helper()
	addition, err := f.propose(proposal, true)
	must(f.T, err)
	return addition
}

func (f fixture) store(tool Definition, variable, value string) {
	f.Helper()
	_, err := f.SetSecret(f.Context(), tool, variable, value)
	must(f.T, err)
}

// failure is why a tool cannot be given what it declares.
func (f fixture) failure(name string) error {
	tool, err := f.Get(name)
	if err == nil {
		_, err = f.Grant(f.Context(), tool)
	}
	return err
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
