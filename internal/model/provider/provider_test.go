package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

func TestEveryProviderRunsATurn(t *testing.T) {
	usage := model.Usage{InputTokens: 100, OutputTokens: 20, CachedTokens: 60, CacheWriteTokens: 30, ThinkingTokens: 5, WebSearchCalls: 2}
	const arguments = `{"id":9007199254740993,"note":"<é>"}`
	for _, info := range provider.All() {
		if info.ID == provider.Scripted {
			continue
		}
		t.Run(info.ID, func(t *testing.T) {
			f := play(t, info.ID, reply{Text: "Let me \"look\" ✓", Usage: usage,
				ToolCalls: []providertest.ToolCall{{Name: "a", Arguments: json.RawMessage(arguments)}, {Name: "b"}}})
			turn := f.turn(hello)
			equal(t, "text", turn.Text, `Let me "look" ✓`)
			equal(t, "usage", turn.Usage, usage)
			equal(t, "warnings", turn.Warnings, nil)
			equal(t, "arguments", string(turn.ToolCalls[0].Arguments)+string(turn.ToolCalls[1].Arguments), arguments+"{}")
			f.turn(answered(turn))
			second := f.server.Requests()[1]
			equal(t, "key", strings.TrimPrefix(second.Auth, "Bearer "), key)
			equal(t, "every digit goes back", strings.Contains(string(second.Body), "9007199254740993"), true)
		})
	}
}

func TestAKeyStaysWithItsProvider(t *testing.T) {
	env := map[string]string{"OPENAI_API_KEY": "one\n", "OLLAMA_BASE_URL": "http://box:1"}
	for id, want := range map[string]provider.Endpoint{
		"openai":   {BaseURL: "https://api.openai.com/v1", APIKey: "one"},
		"ollama":   {BaseURL: "http://box:1"},
		"deepseek": {BaseURL: "https://api.deepseek.com/v1"},
		"scripted": {},
	} {
		info, _ := provider.Lookup(id)
		equal(t, id, info.EndpointFromEnv(func(name string) string { return env[name] }), want)
	}
}

func TestNewRefuses(t *testing.T) {
	noKey := verdict{exitcode.Auth, "provider_auth", false}
	unsupported := verdict{exitcode.Validation, "unsupported_capability", false}
	for words, c := range map[string]struct {
		config provider.Config
		want   verdict
	}{
		"OPENAI_API_KEY":    {provider.Config{ID: "openai", Endpoint: provider.Endpoint{BaseURL: "https://api.openai.com/v1/"}}, noKey},
		"ANTHROPIC_API_KEY": {provider.Config{ID: "anthropic"}, noKey},
		"line break":        {provider.Config{ID: "google", Endpoint: provider.Endpoint{APIKey: key + "\nx"}}, noKey},
		"OPENAI_BASE_URL":   {provider.Config{ID: "openai", Endpoint: provider.Endpoint{BaseURL: key}}, verdict{exitcode.Validation, "invalid_base_url", false}},
		"openrouter":        {provider.Config{ID: "nonesuch"}, unsupported},
		"web_search":        {provider.Config{ID: "ollama", BuiltInTools: []string{"web_search"}}, unsupported},
	} {
		_, err := provider.New(c.config)
		failed(t, err, c.want, words)
	}
}

func TestBaseURLForms(t *testing.T) {
	for _, c := range []struct{ id, suffix, key, path string }{
		{"openai", "/v1/", "", "/v1/chat/completions"},
		{"openai", "/v1?api-version=1", "", "/v1/chat/completions"},
		{"ollama", "", "", "/v1/chat/completions"},
		{"anthropic", "", key, "/v1/messages"},
		{"anthropic", "/v1/", key, "/v1/messages"},
	} {
		server := providertest.Start(t)
		connected, err := provider.New(provider.Config{ID: c.id, Endpoint: provider.Endpoint{BaseURL: strings.TrimSuffix(server.URL, "/v1") + c.suffix, APIKey: c.key}})
		if err != nil {
			t.Fatal(err)
		}
		fixture{t, server, connected}.turn(hello)
		equal(t, c.id+c.suffix, [2]string{server.Requests()[0].Path, server.Requests()[0].Auth}, [2]string{c.path, c.key})
	}
}

func TestOneBadSchemaCostsOnlyItsTool(t *testing.T) {
	request := hello
	request.Tools = []model.Tool{
		{Name: "scalar", InputSchema: json.RawMessage(`{"type":"string"}`)},
		{Name: "union", InputSchema: json.RawMessage(`{"anyOf":[{"properties":{"n":{"type":"integer","maximum":9007199254740993}}}]}`)},
	}
	for id, path := range map[string]string{"openai": "function.parameters", "google": "function.parameters", "anthropic": "input_schema"} {
		f := play(t, id)
		equal(t, "warning", warned(f.turn(request), "scalar was not offered"), true)
		f.sent("tools.0."+path, `{"type":"object","properties":{"n":{"type":"integer","maximum":9007199254740993}}}`)
		f.sent("tools.1", "")
		info, _ := provider.Lookup(id)
		equal(t, "refusal", info.Refuses(request.Tools[0]), "its input schema does not describe an object")
		equal(t, "refusal", info.Refuses(request.Tools[1]), "")
	}
}

func TestListModelsReadsEveryPage(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/gemini/models":
			fmt.Fprint(w, `{"data":[{"id":"models/g"}]}`)
		case r.URL.Path == "/v1/models" && r.URL.RawQuery != "":
			fmt.Fprintf(w, `{"data":[{"id":"a:%s"}]}`, r.URL.RawQuery)
		default:
			fmt.Fprint(w, `{"data":[{"id":"b"},{"id":"c"}],"has_more":true}`)
		}
	}))
	defer server.Close()
	list := func(id, path string) ([]string, error) {
		return provider.ListModels(t.Context(), id, provider.Endpoint{BaseURL: server.URL + path, APIKey: key})
	}
	for _, c := range [][3]string{{"openai", "/v1", "a:after=c b c"}, {"anthropic", "", "a:after_id=c b c"}, {"google", "/gemini", "g"}} {
		ids, err := list(c[0], c[1])
		equal(t, "error", err, nil)
		equal(t, c[0], strings.Join(ids, " "), c[2])
	}
	_, err := list("openai", "/endless")
	failed(t, err, passingFault, "does not end")
}
