package providers

import (
	"encoding/json"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/store/allowances"
	"fruxon/internal/server/store/db/dbtest"
)

var admin = api.Principal{Workspace: "acme", User: "ann", Admin: true}

// fixture is a store, with the environment that it reads.
type fixture struct {
	Store
	t   *testing.T
	env map[string]string
}

func newFixture(t *testing.T) fixture {
	t.Setenv("FRUXON_KEYRING", "file")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "test")
	env := map[string]string{}
	store := Store{DB: dbtest.Open(t), Secrets: keychain.Open(t.TempDir()), Getenv: func(name string) string { return env[name] }}
	store.MayRead = allowances.Store{DB: store.DB}.MayRead
	return fixture{store, t, env}
}

func payload(provider, name string, settings api.ProviderSettings, key string) api.ProviderConfigPayload {
	body := api.NewProviderConfig{DisplayName: name, ProviderSettings: settings}
	if key != "" {
		body.Parameters = map[string]json.RawMessage{api.KeyParameter: jsontext.Of(key)}
	}
	return api.ProviderConfigPayload{Provider: provider, Body: body}
}

func (f fixture) add(provider, name string, settings api.ProviderSettings, key string) api.ProviderConfig {
	f.t.Helper()
	config, err := f.Create(f.t.Context(), admin, payload(provider, name, settings, key))
	if err != nil {
		f.t.Fatal(err)
	}
	return config
}

func (f fixture) exec(query string, args ...any) {
	f.t.Helper()
	if _, err := f.DB.ExecContext(f.t.Context(), query, args...); err != nil {
		f.t.Fatal(err)
	}
}

// wantReason expects success for "", and otherwise that reason with a hint.
func wantReason(t *testing.T, err error, reason string) {
	t.Helper()
	if reason == "" && err != nil || reason != "" && (!exitcode.HasReason(err, reason) || exitcode.From(err).Hint == "") {
		t.Errorf("got %#v, want the reason %q", err, reason)
	}
}
