package integrations

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/tool/python"
)

func TestACredentialBelongsToAnAdminAndAnOrigin(t *testing.T) {
	t.Setenv("FRUXON_KEYRING", "file")
	t.Setenv("FRUXON_KEYRING_PASSWORD", "test")
	store, ctx := Store{DB: dbtest.Open(t), Secrets: keychain.Open(t.TempDir())}, t.Context()
	admin, member := api.Principal{Workspace: "acme", Admin: true}, api.Principal{Workspace: "acme"}
	want := func(reason string) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if reason == "" && err != nil || reason != "" && !exitcode.HasReason(err, reason) {
				t.Fatalf("got %v, want the reason %q", err, reason)
			}
		}
	}
	config := func(origin string) api.IntegrationPayload[api.NewIntegrationConfig] {
		auth := &api.ConfigAuth{MethodID: "key", Parameters: map[string]string{"token": "hunter2"}}
		return api.IntegrationPayload[api.NewIntegrationConfig]{Integration: "shop", Body: api.NewIntegrationConfig{DisplayName: "live", Auth: auth, Origin: origin}}
	}
	shop := api.IntegrationRef{Integration: "shop"}
	want("")(store.Create(ctx, member, api.Payload[json.RawMessage]{Body: []byte(`{"id":"shop","configMetadata":{"authMetadata":[{"id":"key","type":"BEARER_TOKEN"}]}}`)}))
	want("integration_not_found")(store.Get(ctx, api.Principal{Workspace: "other"}, shop))
	want("origin_required")(store.CreateConfig(ctx, admin, config("")))
	want("insecure_address")(store.CreateConfig(ctx, admin, config("http://shop.example.com")))
	want("")(store.CreateTool(ctx, member, api.IntegrationPayload[json.RawMessage]{Integration: "shop", Body: []byte(`{"id":"get","descriptor":{"apiTool":{"url":"https://Shop.example.com:443/a"}}}`)}))
	want("admin_required")(store.CreateConfig(ctx, member, config("")))
	created, err := store.CreateConfig(ctx, admin, config(""))
	want("")(created, err)
	want("config_exists")(store.CreateConfig(ctx, admin, config("")))
	want("admin_required")(store.DeleteConfig(ctx, member, api.IntegrationConfigRef{Integration: "shop", Config: "live"}))
	want("admin_required")(store.Delete(ctx, member, shop))

	owner, _ := store.find(ctx, member, "shop")
	if via, err := store.Connect(ctx, member, owner, "live"); err != nil || via.Credential.Value != "hunter2" || via.Credential.Origin != "https://shop.example.com" {
		t.Fatalf("got %+v, %v", via.Credential, err)
	}
	want("")(store.DB.ExecContext(ctx, "UPDATE integration_configs SET origin = 'https://other.example.com'"))
	want("needs_secret")(store.Connect(ctx, member, owner, "live"))
	want("")(store.DB.ExecContext(ctx, "UPDATE integration_configs SET origin = $1", created.Origin))

	want("")(store.Delete(ctx, admin, shop))
	if _, found, err := store.Secrets.Get(ctx, account(admin, created)); found || err != nil {
		t.Errorf("the credential outlived its integration: %v", err)
	}
}

func TestAnApprovalIsStoredOnlyForTheDefinitionThatWasRead(t *testing.T) {
	t.Setenv("FRUXON_PYTHON", filepath.Join(t.TempDir(), "none"))
	store, ctx, who := Store{DB: dbtest.Open(t), Python: python.Open(t.TempDir())}, t.Context(), api.Principal{Workspace: "acme"}
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	script := func(code string) json.RawMessage {
		return []byte(`{"id":"sum","descriptor":{"codeTool":{"code":"` + code + `","packages":["six"]}}}`)
	}
	ref, approval := api.IntegrationToolRef{Integration: "calc", Tool: "sum"}, &api.CodeApproval{Packages: []string{"six"}}
	must(store.Create(ctx, who, api.Payload[json.RawMessage]{Body: []byte(`{"id":"calc"}`)}))
	must(store.CreateTool(ctx, who, api.IntegrationPayload[json.RawMessage]{Integration: "calc", Body: script("result = 1")}))
	_, first, err := store.Find(ctx, who, ref)
	must(first, err)
	must(store.SetApproval(ctx, who, first, approval))
	must(store.ReplaceTool(ctx, who, api.IntegrationToolPayload{IntegrationToolRef: ref, Body: script("result = 2")}))
	if _, err := store.SetApproval(ctx, who, first, approval); !exitcode.HasReason(err, "tool_changed") {
		t.Errorf("got %v for a definition that is gone", err)
	}
	got, err := store.GetTool(ctx, who, ref)
	if err != nil || got.Approval == nil || got.Definition().Descriptor.CodeTool.Code != "result = 2" {
		t.Errorf("got %+v, %v", got, err)
	}
}
