package catalog

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
)

func TestReadingCreatesNothing(t *testing.T) {
	f := newFixture(t)
	if all, err := f.List(); err != nil || len(all) != 0 {
		t.Fatal(all, err)
	}
	if _, err := os.Stat(f.home); !os.IsNotExist(err) {
		t.Errorf("the state folder exists: %v", err)
	}
}

func TestOnlyADifferentDefinitionNeedsReplace(t *testing.T) {
	f := newFixture(t)
	f.add(Proposal{Name: "t", Env: []string{"A", "B"}})
	again, err := f.propose(Proposal{Name: "t", Args: []string{}, Env: []string{"B", "A", "A"}}, false)
	if err != nil || again.Change != Unchanged {
		t.Fatal(again, err)
	}
	_, err = f.propose(Proposal{Name: "t", Args: []string{"--banner"}}, false)
	wantError(t, err, exitcode.Conflict, "tool_exists", "another command", "--replace")
	if change := f.add(Proposal{Name: "t"}).Change; change != Replaced {
		t.Errorf("change = %s", change)
	}
	info, err := os.Stat(f.file.path())
	if err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("catalog file: %v, %v", info, err)
	}
}

func TestConcurrentAddsLoseNothing(t *testing.T) {
	f := newFixture(t)
	const writers = 24
	var adding sync.WaitGroup
	for i := range writers {
		definition, err := Define(Proposal{Name: fmt.Sprint("t", i), Program: "server"})
		must(t, err)
		adding.Go(func() {
			if _, err := Open(f.home, keychain.Open(f.home)).Add(t.Context(), definition, false); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	if all, err := f.List(); len(all) != writers {
		t.Errorf("%d of %d tools remain: %v", len(all), writers, err)
	}
}

func TestAnUnreadableCatalogIsNeverOverwritten(t *testing.T) {
	const tool = `{"name":"t","stdio":{"command":"x"}}`
	for content, reason := range map[string]string{
		``:                                     "catalog_corrupt",
		`{"version":1,"tools":[`:               "catalog_corrupt",
		`{"tools":[]}`:                         "catalog_corrupt",
		`{"version":1,"other":[]}`:             "catalog_corrupt",
		`{"version":1,"tools":[{"name":"t"}]}`: "catalog_corrupt",
		`{"version":1,"tools":[` + tool + `,` + tool + `]}`: "catalog_corrupt",
		`{"version":99,"tools":{}}`:                         "catalog_too_new",
	} {
		f := newFixture(t)
		must(t, os.MkdirAll(f.home, 0o700))
		must(t, os.WriteFile(f.file.path(), []byte(content), 0o600))
		_, err := f.propose(Proposal{Name: "new"}, true)
		wantError(t, err, exitcode.Validation, reason, f.file.path())
		wantError(t, f.failure("t"), exitcode.Validation, reason)
		if got := readFile(t, f.file.path()); got != content {
			t.Errorf("%q became %q", content, got)
		}
	}
}

func TestDefineRefusesWithoutRepeatingASecret(t *testing.T) {
	for _, proposal := range []Proposal{
		{Name: "", Program: "x"},
		{Name: "-t", Program: "x"},
		{Name: "a b", Program: "x"},
		{Name: "t", Program: " "},
		{Name: "t", Program: "server --key hunter2"},
		{Name: "t", Program: "x", Args: []string{"\xff"}},
		{Name: "t", Program: "x", Env: []string{"KEY=hunter2"}},
		{Name: "t", Program: "x", Env: []string{"sk-hunter2"}},
		{Name: "t", Program: "x", Env: []string{"FRUXON_KEYRING_PASSWORD"}},
	} {
		_, err := Define(proposal)
		if !exitcode.Is(err, exitcode.Validation) {
			t.Fatalf("%+v: %v", proposal, err)
		}
		wantNone(t, err.Error()+exitcode.From(err).Hint, "hunter2")
	}
}
