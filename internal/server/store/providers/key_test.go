package providers

import (
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/model/provider"
)

// No test here sends a request: they stop at the endpoint that one would use.
func (f fixture) endpointOf(id, config string) (provider.Endpoint, error) {
	target, err := f.resolve(f.t.Context(), admin, api.ProviderConfigRef{Provider: id, Config: config})
	if err != nil {
		return provider.Endpoint{}, err
	}
	return f.endpoint(f.t.Context(), admin, target.info, target.config)
}

func TestWhichKeyGoesWhere(t *testing.T) {
	f := newFixture(t)
	f.env["OPENAI_API_KEY"], f.env["DEEPSEEK_API_KEY"], f.env["MINE"] = "usual", "deep", "mine"
	f.env["OPENAI_BASE_URL"] = "https://gateway.example.com/openai/v1"
	for name, test := range map[string]struct{ address, variable, key, reason string }{
		"no address":               {"", "", "usual", ""},
		"its own address":          {"https://API.openai.com:443/v1/", "", "usual", ""},
		"its variable":             {"https://gateway.example.com/openai/v1/", "OPENAI_API_KEY", "usual", ""},
		"elsewhere, with no key":   {"https://llm.example.com/v1", "", "", ""},
		"elsewhere, with its own":  {"https://llm.example.com/v1", "MINE", "mine", ""},
		"a vendor's key, to it":    {"https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deep", ""},
		"http, with no key":        {"http://llm.example.com/v1", "", "", ""},
		"http on loopback":         {"http://[::1]:8000/v1", "MINE", "mine", ""},
		"http on localhost":        {"http://LOCALHOST:8000/v1", "MINE", "mine", ""},
		"the usual key, elsewhere": {"https://llm.example.com/v1", "OPENAI_API_KEY", "", "key_not_allowed"},
		"in lower case":            {"https://llm.example.com/v1", "openai_api_key", "", "key_not_allowed"},
		"a longer host":            {"https://api.openai.com.example.com/v1", "OPENAI_API_KEY", "", "key_not_allowed"},
		"the gateway's other path": {"https://gateway.example.com/other/v1", "OPENAI_API_KEY", "", "key_not_allowed"},
		"another vendor's key":     {"", "DEEPSEEK_API_KEY", "", "key_not_allowed"},
		"our own variable":         {"", "fruxon_token", "", "key_not_allowed"},
		"a key as the name":        {"", "sk-abc", "", "invalid_key_env"},
		"http, with a key":         {"http://llm.example.com/v1", "MINE", "", "insecure_address"},
		"a host like localhost":    {"http://localhost.example.com/v1", "MINE", "", "insecure_address"},
		"a password":               {"https://me:pw@llm.example.com/v1", "", "", "invalid_address"},
		"a query":                  {"https://llm.example.com/v1?key=k", "", "", "invalid_address"},
		"no scheme":                {"llm.example.com/v1", "", "", "invalid_address"},
	} {
		_, err := f.Create(t.Context(), admin, payload("openai", name, api.ProviderSettings{Address: test.address, KeyEnv: test.variable}, ""))
		if wantReason(t, err, test.reason); err != nil {
			continue
		}
		if got, err := f.endpointOf("openai", name); err != nil || got.APIKey != test.key {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTheRulesHoldWhenTheEnvironmentChanges(t *testing.T) {
	f := newFixture(t)
	const first = "https://first.example.com/v1"
	f.env["OPENAI_BASE_URL"], f.env["OPENAI_API_KEY"], f.env["MINE"] = first, "usual", "mine"
	f.add("openai", "usual", api.ProviderSettings{Address: first, KeyEnv: "OPENAI_API_KEY"}, "")
	f.add("openai", "named", api.ProviderSettings{KeyEnv: "MINE"}, "")
	f.add("openai", "stored", api.ProviderSettings{}, "sk-stored\n")

	f.env["OPENAI_BASE_URL"] = "http://second.example.com/v1"
	for config, key := range map[string]string{"named": "mine", "stored": "sk-stored"} {
		if got, err := f.endpointOf("openai", config); err != nil || got != (provider.Endpoint{BaseURL: first, APIKey: key}) {
			t.Errorf("%s: got %+v, %v", config, got, err)
		}
	}
	delete(f.env, "MINE")
	f.exec("UPDATE provider_configs SET address = 'https://third.example.com/v1' WHERE name = 'stored'")
	for config, reason := range map[string]string{"usual": "key_not_allowed", "": "insecure_address", "named": "provider_auth", "stored": "provider_auth"} {
		_, err := f.endpointOf("openai", config)
		wantReason(t, err, reason)
	}
}

func TestWhichModelsArePriced(t *testing.T) {
	f := newFixture(t)
	f.env["OPENAI_API_KEY"], f.env["OPENROUTER_API_KEY"] = "key", "key"
	f.add("openai", "elsewhere", api.ProviderSettings{Address: "https://llm.example.com/v1"}, "")
	f.add("ollama", "free", api.ProviderSettings{Prices: free}, "")
	for _, test := range []struct {
		provider, model, config string
		priced                  bool
	}{
		{"openai", "gpt-5.5", "", true}, {"openai", "gpt-5.5-mini", "", false}, {"openai", "gpt-5.5", "elsewhere", false},
		{"ollama", "llama3", "", false}, {"ollama", "llama3", "free", true}, {"openrouter", "any/model", "", true}, {"scripted", "", "", true},
	} {
		opened, err := f.Open(t.Context(), admin, api.Provider{ProviderID: test.provider, Model: test.model, TenantConfigID: test.config})
		if err != nil || opened.Priced != test.priced {
			t.Errorf("%+v: got %v, %v", test, opened.Priced, err)
		}
	}
}
