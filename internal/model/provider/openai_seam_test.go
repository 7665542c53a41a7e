package provider_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

const closedSchema = `{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],"additionalProperties":false}`

func chatOutputRequest(schema string, due bool, tools int) model.Request {
	request := model.Request{System: "Reply in JSON.", Messages: hello.Messages}
	request.Output = &model.Output{Name: "verdict", Schema: json.RawMessage(schema), Due: due}
	for i := range tools {
		request.Tools = append(request.Tools, model.Tool{Name: fmt.Sprint("f", i), InputSchema: json.RawMessage(`{"type":"object"}`)})
	}
	return request
}

func TestChatOutputSchema(t *testing.T) {
	f := play(t, "ollama")
	f.turn(chatOutputRequest(closedSchema, false, 0))
	f.sent("response_format", `{"type":"json_schema","json_schema":{"name":"verdict","strict":true,"schema":`+closedSchema+`}}`)
	f.turn(chatOutputRequest(closedSchema, false, 1))
	f.sent("response_format", "")
	f.sent("tools.0.function.name", `"f0"`)
	f.turn(chatOutputRequest(`{"type":"object","properties":{"ok":{"type":"boolean"}}}`, true, 1))
	f.sent("response_format.json_schema.strict", "false")
	f.sent("tools", "")

	f = play(t, "deepseek")
	equal(t, "DeepSeek's warnings", f.turn(chatOutputRequest(closedSchema, false, 0)).Warnings, nil)
	f.sent("response_format", `{"type":"json_object"}`)

	refusal := reply{Status: 400, Body: `{"error":{"message":"This response_format type is unavailable now"}}`}
	f = play(t, "openai", refusal, refusal, reply{Text: "{}"})
	equal(t, "warning", warned(f.turn(chatOutputRequest(closedSchema, true, 1)), "refused the output schema"), true)
	f.turn(chatOutputRequest(closedSchema, true, 1))
	equal(t, "requests", len(f.server.Requests()), 4)
	f.sent("response_format", "")
}

func TestChatParts(t *testing.T) {
	text := model.Part{Kind: model.TextPart, Text: "See"}
	image := model.Part{Kind: model.ImagePart, Name: "a.png", MediaType: "image/png", Data: []byte("png")}
	document := model.Part{Kind: model.FilePart, Name: "b.pdf", Data: []byte("%PDF-")}
	sheet := model.Part{Kind: model.FilePart, Name: "c.xlsx", MediaType: "application/zip", Data: []byte("PK")}
	saying := func(parts ...model.Part) model.Request {
		return model.Request{Messages: []model.Message{{Parts: parts}}}
	}

	f := play(t, "openai")
	f.turn(saying(text, text))
	f.sent("messages.0.content", `"See\n\nSee"`)
	f.turn(saying(text, image, document))
	f.sent("messages.0.content", `[{"type":"text","text":"See"},{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}},
		{"type":"file","file":{"filename":"b.pdf","file_data":"data:application/pdf;base64,JVBERi0="}}]`)
	f = play(t, "google")
	f.turn(saying(document))
	f.sent("messages.0.content.0.image_url.url", `"data:application/pdf;base64,JVBERi0="`)

	for _, c := range []struct {
		id       string
		part     model.Part
		requests int
	}{{"deepseek", image, 0}, {"deepseek", document, 0}, {"ollama", document, 0}, {"openai", sheet, 0}, {"openai", image, 1}} {
		f = play(t, c.id, reply{Status: 500, Body: `{"error":{"message":"image input is not supported"}}`})
		_, err := f.model.Next(t.Context(), saying(text, c.part), func(string) {})
		failed(t, err, verdict{exitcode.Validation, "unsupported_capability", false}, c.part.Name)
		equal(t, "requests", len(f.server.Requests()), c.requests)
	}
}

func TestChatSendsBackFlawedAndForeignTurns(t *testing.T) {
	again := model.UserText("Again")
	foreign := model.Turn{Provider: "openai", API: model.ResponsesAPI, Text: "Hi", Opaque: json.RawMessage(`{"reasoning":"secret"}`)}
	f := play(t, "openai")
	f.turn(model.Request{Messages: []model.Message{
		again, {Turn: &foreign}, again, {Turn: &model.Turn{Text: "So: ", WrittenCall: "<tool_call>"}},
		again, {Turn: &model.Turn{Flaw: model.EmptyReply}}, again,
	}})
	f.sent("messages.1", `{"role":"assistant","content":"Hi"}`)
	f.sent("messages.3", `{"role":"assistant","content":"So: <tool_call>"}`)
	f.sent("messages.5", `{"role":"assistant","content":"(no reply)"}`)
}

func TestClaudeThroughOpenRouterIsCached(t *testing.T) {
	request := withResults(model.ToolResult{CallID: "a", Name: "f", Text: "done"})
	request.System = "Be brief."
	for _, c := range []struct {
		model   string
		caching *bool
		want    string
	}{
		{"anthropic/claude-opus-5", nil, `{"type":"ephemeral"}`}, {"anthropic/claude-opus-5", new(false), ""}, {"openai/gpt-5", nil, ""},
	} {
		f := play(t, "openrouter")
		connected, err := provider.New(provider.Config{
			ID: "openrouter", Model: c.model, Settings: model.Settings{PromptCaching: c.caching},
			Endpoint: provider.Endpoint{BaseURL: f.server.URL, APIKey: key},
		})
		if err != nil {
			t.Fatal(err)
		}
		f.model = connected
		f.turn(request)
		f.sent("messages.0.content.0.cache_control", c.want)
		f.sent("messages.1.content", `"Hello"`)
		f.sent("messages.3.content.0.cache_control", c.want)
	}
}

func TestTooManyTools(t *testing.T) {
	tooMany := verdict{exitcode.Validation, "too_many_tools", false}
	f := play(t, "deepseek")
	f.turn(chatOutputRequest(closedSchema, false, 128))
	_, err := f.model.Next(t.Context(), chatOutputRequest(closedSchema, false, 129), func(string) {})
	failed(t, err, tooMany, "129 functions")
	equal(t, "requests", len(f.server.Requests()), 1)

	play(t, "openai").turn(chatOutputRequest(closedSchema, false, 129))
	for _, said := range []string{
		"Invalid 'tools': array too long.", "'tools' : maximum number of items is 128", "At most 512 function declarations can be specified.",
	} {
		play(t, "openai", reply{Status: 400, Body: `{"error":{"message":"` + said + `"}}`}).fails(tooMany, "definition.tools")
	}
}
