package mcp

import (
	"os"
	"path/filepath"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

func TestAServerRunsWhereItWasAdded(t *testing.T) {
	f := newFixture(t)
	root, err := filepath.EvalSymlinks(filepath.Dir(f.server))
	must(t, err)
	project := filepath.Join(root, "project")
	must(t, os.Mkdir(project, 0o700))
	t.Setenv("HOME", root)
	t.Chdir(project)
	f.add(catalog.Proposal{Name: "t", Program: "../testserver"})
	t.Chdir(t.TempDir())

	if got := f.call(f.start("t"), "cwd", "").Text; got != project {
		t.Errorf("ran in %s, want %s", got, project)
	}
	must(t, os.Remove(project))
	if got := f.call(f.start("t"), "cwd", "").Text; got != root {
		t.Errorf("with its folder gone it ran in %s, want the user's home", got)
	}
}

func TestAServerGetsOnlyBasicAndDeclaredVariables(t *testing.T) {
	f := newFixture(t)
	for name, value := range map[string]string{
		"OPENAI_API_KEY": "provider-key", "UNDECLARED": "1", "HTTPS_PROXY": "proxy",
		"REGION": "eu", "BOTH": "env", "TOKEN": "from-the-environment",
	} {
		t.Setenv(name, value)
	}
	tool := f.add(catalog.Proposal{Name: "t", Env: []string{"REGION", "BOTH", "TOKEN"}}).Definition
	f.store(tool, "BOTH", "key")
	env := f.call(f.start("t"), "env", "").Text
	wantParts(t, env, "PATH=", "REGION=eu", "BOTH=key", "TOKEN=[secret TOKEN]")
	wantNone(t, env, "OPENAI", "FRUXON_", "UNDECLARED", "PROXY", "DBUS")
}

func TestAProviderKeyIsNeverTakenFromTheEnvironment(t *testing.T) {
	f := newFixture(t)
	t.Setenv("OPENAI_API_KEY", "provider-key")
	tool := f.add(catalog.Proposal{Name: "t", Env: []string{"OPENAI_API_KEY"}}).Definition
	wantError(t, f.failure("t"), exitcode.Auth, catalog.ReasonNeedsSecret, "tools secret set t OPENAI_API_KEY --stdin")
	f.store(tool, "OPENAI_API_KEY", "own")
	wantParts(t, f.call(f.start("t"), "env", "").Text, "OPENAI_API_KEY=own")
}

func TestTheKeychainIsAskedOnlyForAStoredSecret(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TOKEN", "value")
	tool := f.add(catalog.Proposal{Name: "t", Env: []string{"TOKEN"}}).Definition
	t.Setenv("FRUXON_KEYRING", "any use of this fails")
	if missing := f.start("t").Missing(); len(missing) > 0 {
		t.Fatal(missing[0].Err)
	}
	t.Setenv("FRUXON_KEYRING", "file")
	f.store(tool, "TOKEN", "stored-value")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "wrong")
	wantError(t, f.failure("t"), exitcode.Auth, "keychain_unavailable")
}

func TestSecretsAreMaskedWhereverAServerSpeaks(t *testing.T) {
	f := newFixture(t)
	const secret = "hunter2\"<é>\nsecond line"
	t.Setenv("ANTHROPIC_API_KEY", "hunter2-of-our-own")
	f.store(f.add(catalog.Proposal{Name: "other", Env: []string{"TOKEN"}}).Definition, "TOKEN", secret)
	f.add(catalog.Proposal{Name: "t"})
	set := f.start("t", "other")
	arguments := `{"text":` + string(jsontext.Of(secret+" hunter2-of-our-own")) + `}`
	for _, function := range []string{"echo", "fail", "refuse", "crash"} {
		result := f.call(set, function, arguments)
		wantParts(t, result.Text, "[secret TOKEN] [secret ANTHROPIC_API_KEY]")
		wantNone(t, result.Text+string(result.Structured), "hunter2")
	}
}
