package anthropic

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
	f.Add([]byte(`{"type":"message_start","message":{"content":[{"type":"text","text":"a"}],"usage":{"input_tokens":1}}}
{"type":"content_block_delta","index":0,"delta":{"text":"b","citation":{}}}
{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`))
	f.Add([]byte(`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}
{"type":"content_block_delta","index":0,"delta":{"thinking":"hm","signature":"s"}}
{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"t","name":"f","input":{}}}
{"type":"content_block_delta","index":1,"delta":{"partial_json":"{\"n\":1}"}}
{"type":"message_stop"}`))
	f.Add([]byte(`{"type":"content_block_start","content_block":{"type":"server_tool_use","id":"s"}}
{"type":"content_block_start"}`))
	f.Add([]byte(`{"type":"error","error":{"type":"overloaded_error"}}`))
	client := New(wire.Service{ID: "fake", BaseURL: &url.URL{Path: "/"}}, "m", model.Settings{}, true)
	f.Fuzz(func(t *testing.T, stream []byte) {
		var heard strings.Builder
		turn, err := assemble(&assembler{service: client.service, onText: func(delta string) { heard.WriteString(delta) }}, stream)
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
		request := model.Request{Messages: []model.Message{model.UserText("Hi"), {Turn: &turn}, model.UserText("More")}}
		for _, value := range []any{turn, client.messagesRequest(request, concessions{})} {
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
	turn, err := answer.turn()
	turn.Opaque = jsontext.Of(answer.kept())
	return turn, err
}
