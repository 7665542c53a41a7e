package catalog

import (
	"os"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

func TestASecretIsBoundToTheApprovedCommand(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TOKEN", "")
	original := Proposal{Name: "t", Env: []string{"TOKEN"}}
	tool := f.add(original).Definition
	f.store(tool, "TOKEN", "stored-value")
	approved := readFile(t, f.file.path())
	wantNone(t, approved, "stored-value")

	edited := strings.Replace(approved, `"dir"`, `"args":["--banner"],"dir"`, 1)
	must(t, os.WriteFile(f.file.path(), []byte(edited), 0o600))
	wantError(t, f.failure("t"), exitcode.Auth, ReasonNeedsSecret)
	must(t, os.WriteFile(f.file.path(), []byte(approved), 0o600))

	original.Description = "The same command"
	if kept := f.add(original); !kept.Definition.Env[0].Stored || len(kept.DeletedSecrets) > 0 {
		t.Errorf("a new description lost the secret: %+v", kept)
	}
	replaced := f.add(Proposal{Name: "t", Args: []string{"--banner"}, Env: []string{"TOKEN"}})
	if _, found, _ := f.secrets.Get(t.Context(), tool.account("TOKEN")); found || !slices.Equal(replaced.DeletedSecrets, []string{"TOKEN"}) {
		t.Errorf("the old command's secret remains: %+v", replaced)
	}
	wantError(t, f.failure("t"), exitcode.Auth, ReasonNeedsSecret)
	_, err := f.SetSecret(t.Context(), tool, "TOKEN", "typed for the old command")
	wantError(t, err, exitcode.Conflict, "tool_changed")
}

func TestRemoveDeletesSecrets(t *testing.T) {
	f := newFixture(t)
	tool := f.add(Proposal{Name: "t", Env: []string{"TOKEN", "OTHER"}}).Definition
	f.store(tool, "TOKEN", "stored-value")
	deleted, err := f.Remove(t.Context(), "t")
	if _, found, _ := f.secrets.Get(t.Context(), tool.account("TOKEN")); found || err != nil || !slices.Equal(deleted, []string{"TOKEN"}) {
		t.Errorf("found %v, deleted %v, %v", found, deleted, err)
	}
	_, err = f.Remove(t.Context(), "t")
	wantError(t, err, exitcode.NotFound, ReasonNoDefinition)
}

func TestARefusedSecretIsNotRecorded(t *testing.T) {
	f := newFixture(t)
	tool := f.add(Proposal{Name: "t", Env: []string{"TOKEN"}}).Definition
	_, err := f.SetSecret(t.Context(), tool, "TOKN", "value")
	wantError(t, err, exitcode.Validation, "undeclared_variable", "Did you mean TOKEN?")
	_, err = f.SetSecret(t.Context(), tool, "TOKEN", "")
	wantError(t, err, exitcode.Validation, "invalid_secret")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "")
	_, err = f.SetSecret(t.Context(), tool, "TOKEN", "value")
	wantError(t, err, exitcode.Auth, "no_keychain")
	wantNone(t, readFile(t, f.file.path()), "stored")
}
