package providers

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/model/pricing"
	"fruxon/internal/server/store/db/dbtest"
)

var free = pricing.Prices{pricing.AnyModel: {Rates: pricing.Rates{Input: new(0.0), Output: new(0.0)}}}

func TestConfigsArePagedByNameWithinAWorkspace(t *testing.T) {
	f := newFixture(t)
	settings := api.ProviderSettings{Address: "https://llm.example.com/v1", KeyEnv: "GATEWAY_KEY", Prices: free}
	created := f.add("openai", "é", settings, "")
	f.add("anthropic", "b", api.ProviderSettings{}, "")
	f.add("openai", "Z", api.ProviderSettings{}, "")
	other := api.Principal{Workspace: "other", Admin: true}
	_, err := f.Create(t.Context(), other, payload("openai", "b", api.ProviderSettings{}, ""))
	wantReason(t, err, "")

	for provider, want := range map[string][]string{api.AllProviders: {"Z", "b", "é"}, "openai": {"Z", "é"}, "google": nil} {
		var names []string
		for query := (api.ProviderPage{Provider: provider, Paging: api.Paging{PageSize: 1}}); ; {
			page, err := f.Configs(t.Context(), admin, query)
			wantReason(t, err, "")
			for _, config := range page.Items {
				names = append(names, config.DisplayName)
			}
			if query.PageToken = page.NextPageToken; query.PageToken == "" {
				break
			}
		}
		if !slices.Equal(names, want) {
			t.Errorf("%s: got %v, want %v", provider, names, want)
		}
	}
	ref := api.ProviderConfigRef{Provider: "openai", Config: strings.ToUpper(created.ID)}
	if found, err := f.find(t.Context(), admin, ref); err != nil || !reflect.DeepEqual(found.ProviderSettings, settings) || found.CreatedBy != "ann" {
		t.Errorf("got %+v, %v", found, err)
	}
	_, err = f.Delete(t.Context(), other, ref)
	wantReason(t, err, "config_not_found")
}

func TestOneOfRacingCreatesWins(t *testing.T) {
	f := newFixture(t)
	var racers sync.WaitGroup
	var won atomic.Int32
	for range 8 {
		racers.Go(func() {
			if _, err := f.Create(t.Context(), admin, payload("openai", "same", api.ProviderSettings{}, "")); err == nil {
				won.Add(1)
			} else {
				wantReason(t, err, "config_exists")
			}
		})
	}
	if racers.Wait(); won.Load() != 1 {
		t.Errorf("%d won", won.Load())
	}
}

func TestAnAddressOrKeyNeedsAnAdmin(t *testing.T) {
	f := newFixture(t)
	member := api.Principal{Workspace: admin.Workspace, User: "bob", Scopes: []api.Scope{api.WriteProviders}}
	for _, request := range []api.ProviderConfigPayload{
		payload("openai", "address", api.ProviderSettings{Address: "https://llm.example.com"}, ""),
		payload("openai", "variable", api.ProviderSettings{KeyEnv: "GATEWAY_KEY"}, ""),
		payload("openai", "stored", api.ProviderSettings{}, "sk-stored"),
	} {
		_, err := f.Create(t.Context(), member, request)
		wantReason(t, err, "admin_required")
		_, err = f.Create(t.Context(), admin, request)
		wantReason(t, err, "")
		_, err = f.Delete(t.Context(), member, api.ProviderConfigRef{Provider: "openai", Config: request.Body.DisplayName})
		wantReason(t, err, "admin_required")
	}
	_, err := f.Create(t.Context(), member, payload("ollama", "free", api.ProviderSettings{Prices: free}, ""))
	wantReason(t, err, "")
}

func TestDeleteWaitsForTheDeployedRevisionAndTakesTheKey(t *testing.T) {
	f := newFixture(t)
	config := f.add("openai", "main", api.ProviderSettings{}, "sk-stored")
	dbtest.AddAgent(t, f.DB, admin.Workspace, "bot")
	for i, reference := range []string{config.ID, "main", "another"} {
		f.exec(`INSERT INTO revisions (workspace, agent, number, comment, created_by, created_at, body) VALUES ($1, 'bot', $2, '""', '', 0, $3)`,
			admin.Workspace, i+1, `{"definition":{"provider":{"tenantConfigId":"`+reference+`"}}}`)
	}
	for i, reason := range []string{"config_in_use", "config_in_use", ""} {
		f.exec("UPDATE agents SET current_revision = $1", i+1)
		_, err := f.Delete(t.Context(), admin, api.ProviderConfigRef{Provider: "openai", Config: "main"})
		wantReason(t, err, reason)
		if _, kept, err := f.Secrets.Get(t.Context(), account(admin, config)); err != nil || kept != (reason != "") {
			t.Errorf("with revision %d deployed, the key was kept: %v, %v", i+1, kept, err)
		}
	}
}
