package providertest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"fruxon/internal/model/provider/providertest"
)

func TestTheNewestClaudeHasItsRules(t *testing.T) {
	const (
		point = `{"type":"text","text":"a","cache_control":{"type":"ephemeral"}}`
		user  = `{"role":"user","content":"Hi"}`
		call  = `{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"f","input":{}}]}`
		stale = `"messages":[` + user + `,{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"x"}]},` + user + `]`
		drop  = `"thinking":{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}},`
		hello = `"messages":[` + user + `]`
	)
	for _, c := range []struct{ fields, beta, want string }{
		{hello, "", `"signature":""}}` + "\n\nevent: content_block_delta\n" +
			`data: {"type":"content_block_delta","index":0,"delta":{"type":"sig`},
		{`"thinking":{"type":"adaptive","display":"summarized"},` + hello, "", "thinking_delta"},
		{`"temperature":0,` + hello, "", "deprecated"},
		{`"thinking":{"type":"disabled"},` + hello, "", "not supported"},
		{`"output_config":{"format":{"type":"json_schema","schema":{"type":"object"}}},` + hello, "", "additionalProperties"},
		{`"system":[` + strings.Repeat(point+",", 4) + point + `],` + hello, "", "Found 5"},
		{`"messages":[` + user + `,` + call + `,` + user + `]`, "", "must come first"},
		{`"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"t"}]}]`, "", "unexpected"},
		{stale, "", "bound to a different conversation"},
		{drop + stale, "", "Extra inputs"},
		{drop + stale, "thinking-binding-controls-2026-08-01", "message_stop"},
	} {
		body := strings.NewReader(`{"model":"claude-opus-5-6","max_tokens":9,` + c.fields + `}`)
		request, response := httptest.NewRequest(http.MethodPost, "/v1/messages", body), httptest.NewRecorder()
		request.Header.Set("Anthropic-Beta", c.beta)
		providertest.New().ServeHTTP(response, request)
		if got, _ := io.ReadAll(response.Body); !strings.Contains(string(got), c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.fields, got, c.want)
		}
	}
}
