package toolbox

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

func TestAServerGetsOnlyBasicAndDeclaredVariables(t *testing.T) {
	f := newFixture(t)
	for name, value := range map[string]string{
		"OPENAI_API_KEY": "provider-key", "UNDECLARED": "1", "HTTPS_PROXY": "proxy",
		"REGION": "eu", "BOTH": "env", "TOKEN": "from-the-environment",
	} {
		t.Setenv(name, value)
	}
	tool := f.add(Proposal{Name: "t", Env: []string{"REGION", "BOTH", "TOKEN"}}).Definition
	f.store(tool, "BOTH", "key")
	env := f.call(f.start("t"), "env", "").Text
	wantParts(t, env, "PATH=", "REGION=eu", "BOTH=key", "TOKEN=[secret TOKEN]")
	wantNone(t, env, "OPENAI", "FRUXON_", "UNDECLARED", "PROXY", "DBUS")
}

func TestAProviderKeyIsNeverTakenFromTheEnvironment(t *testing.T) {
	f := newFixture(t)
	t.Setenv("OPENAI_API_KEY", "provider-key")
	tool := f.add(Proposal{Name: "t", Env: []string{"OPENAI_API_KEY"}}).Definition
	wantError(t, f.failure("t"), exitcode.Auth, ReasonNeedsSecret, "tools secret set t OPENAI_API_KEY --stdin")
	f.store(tool, "OPENAI_API_KEY", "own")
	wantParts(t, f.call(f.start("t"), "env", "").Text, "OPENAI_API_KEY=own")
}

func TestTheKeychainIsAskedOnlyForAStoredSecret(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TOKEN", "value")
	tool := f.add(Proposal{Name: "t", Env: []string{"TOKEN"}}).Definition
	t.Setenv("FRUXON_KEYRING", "any use of this fails")
	if missing := f.start("t").Missing(); len(missing) > 0 {
		t.Fatal(missing[0].Err)
	}
	t.Setenv("FRUXON_KEYRING", "file")
	f.store(tool, "TOKEN", "stored-value")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "wrong")
	wantError(t, f.failure("t"), exitcode.Auth, "keychain_unavailable")
}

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

func TestSecretsAreMaskedWhereverAServerSpeaks(t *testing.T) {
	f := newFixture(t)
	const secret = "hunter2\"<é>\nsecond line"
	t.Setenv("ANTHROPIC_API_KEY", "hunter2-of-our-own")
	f.store(f.add(Proposal{Name: "other", Env: []string{"TOKEN"}}).Definition, "TOKEN", secret)
	f.add(Proposal{Name: "t"})
	set := f.start("t", "other")
	arguments := `{"text":` + string(quote(secret+" hunter2-of-our-own")) + `}`
	for _, function := range []string{"echo", "fail", "refuse", "crash"} {
		result := f.call(set, function, arguments)
		wantParts(t, result.Text, "[secret TOKEN] [secret ANTHROPIC_API_KEY]")
		wantNone(t, result.Text+string(result.Structured), "hunter2")
	}
}

func TestMaskingKeepsJSONValidAndExact(t *testing.T) {
	m := &masker{}
	m.learn("PIN", "424242", 4)
	m.learn("KEY", "pä/ss word", 4)
	m.learn("LONG", "pä/ss word too", 4)
	const document = `{"n": 9007199254740993, "pin" : 424242,"p\u00e4\/ss word":["pä/ss word too", "\u003c"]}`
	const want = `{"n": 9007199254740993, "pin" : "[secret PIN]","[secret KEY]":["[secret LONG]", "\u003c"]}`
	if got := string(m.json(json.RawMessage(document))); got != want {
		t.Errorf("got %s", got)
	}
	if got := m.text(document); got != want {
		t.Errorf("as text, got %s", got)
	}
	if got := m.text("?key=p%C3%A4%2Fss+word NDI0MjQy"); got != "?key=[secret KEY] [secret PIN]" {
		t.Errorf("encoded, got %s", got)
	}
	if got := m.text("p%C3%A4/ss%20word, Basic dTpww6Qvc3Mgd29yZA=="); got != "[secret KEY], Basic dTp[secret KEY]==" {
		t.Errorf("as Python's quote and basic authentication write it, got %s", got)
	}
}
