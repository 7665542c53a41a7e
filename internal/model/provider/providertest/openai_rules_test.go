package providertest

import (
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOpenAIRules(t *testing.T) {
	const (
		chat      = "/v1/chat/completions"
		responses = "/v1/responses"
		call      = `{"type":"function_call","id":"fc_1_1","call_id":"c"}`
		result    = `{"type":"function_call_output","call_id":"c"}`
		openRoot  = `{"name":"n","strict":true,"schema":{"type":"object"}}`
	)
	thought := `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + ciphertext("rs_1", "") + `"}`
	input := func(items ...string) string { return `"store":false,"input":[` + strings.Join(items, ",") + `]` }
	for _, c := range []struct{ path, fields, want string }{
		{chat, `"tools":[{}],"reasoning_effort":"none"`, ""},
		{chat, `"tools":[{}]`, "/v1/responses"},
		{chat, `"tools":[{}` + strings.Repeat(",{}", 128) + `]`, "too long"},
		{chat, `"max_tokens":9`, "max_completion_tokens"},
		{chat, `"response_format":{"json_schema":` + openRoot + `}`, "additionalProperties"},
		{responses, input(thought, call, result), ""},
		{responses, `"input":"Hi"`, "'store' must be false"},
		{responses, input() + `,"temperature":0`, "temperature"},
		{responses, input() + `,"tools":[{"name":"f"}]`, "strict"},
		{responses, input() + `,"text":{"format":` + openRoot + `}`, "additionalProperties"},
		{responses, input(thought), "following item"},
		{responses, input(call, result), "required 'reasoning' item"},
		{responses, input(thought, call), "No tool output"},
		{responses, input(result), "No tool call"},
		{responses, input(thought, call, result, thought), "Duplicate"},
		{responses, input(thought, `{"type":"message","id":"msg_1"}`), "phase"},
		{responses, input(strings.Replace(thought, "gAAAA", "", 1), call, result), "could not be verified"},
		{responses, input(strings.Replace(thought, "encrypted_", "", 1), call, result), "not persisted"},
		{responses, input(strings.Replace(thought, "summary", "other", 1), call, result), "summary"},
	} {
		for name, want := range map[string]string{"gpt-6-luna": c.want, Model: ""} {
			server, answer := New(), httptest.NewRecorder()
			server.ServeHTTP(answer, httptest.NewRequest("POST", c.path, strings.NewReader(`{"model":"`+name+`",`+c.fields+`}`)))
			if got := server.Requests()[0].Refused; !strings.Contains(got, want) || (answer.Code == 200) != (want == "") {
				t.Errorf("%s, %s: HTTP %d %q, want %q", name, c.fields, answer.Code, got, want)
			}
		}
	}
}
