package openai

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/wire"
)

// FuzzAssembly takes one event a line. Whatever they hold, the outcome is a
// classified error, or a turn that can be stored and sent back.
func FuzzAssembly(f *testing.F) {
	f.Add([]byte(`{"choices":[{"delta":{"content":"Hi\n","reasoning_content":"hm"},"finish_reason":"length"}]}
{"choices":[],"usage":{"prompt_tokens":1,"total_tokens":3,"cost":0.1}}
[DONE]`))
	f.Add([]byte(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\":"},"extra_content":{}}]}}]}
{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"1}"}},{"function":{"name":"g","arguments":{}}}]}}]}`))
	f.Add([]byte(`{"choices":[{"message":{"content":[{"text":"a"}],"reasoning_details":[{"type":"reasoning.text","text":"a"},null]}}]}`))
	f.Add([]byte(`{"error":{"code":429,"message":"Slow"}}`))
	client := New(wire.Service{ID: "fake", BaseURL: &url.URL{Path: "/"}}, OpenRouter, "m", model.Settings{})
	f.Fuzz(func(t *testing.T, stream []byte) {
		var heard strings.Builder
		turn, err := assemble(&assembler{service: client.service, preset: client.preset, onText: func(delta string) { heard.WriteString(delta) }}, stream)
		if err != nil {
			if !exitcode.Is(err, exitcode.Server) || exitcode.From(err).Hint == "" {
				t.Fatalf("unclassified: %v", err)
			}
			return
		}
		if turn.Text != heard.String() {
			t.Fatalf("streamed %q, but the turn says %q", heard.String(), turn.Text)
		}
		for _, call := range turn.ToolCalls {
			if turn.Stop == model.StopLength || call.Name == "" || call.Arguments[0] != '{' || !json.Valid(call.Arguments) {
				t.Fatalf("unusable call in %+v", turn)
			}
		}
		for _, value := range []any{turn, client.chatRequest(model.Request{Messages: []model.Message{model.UserText("Hi"), {Turn: &turn}, model.UserText("More")}}, concessions{})} {
			if _, err := jsontext.Marshal(value); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func assemble(answer *assembler, stream []byte) (model.Turn, error) {
	for line := range bytes.Lines(stream) {
		if data := bytes.TrimSpace(line); len(data) > 0 {
			if _, err := answer.Event(data); err != nil {
				return model.Turn{}, err
			}
		}
	}
	return answer.turn()
}
