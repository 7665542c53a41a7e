package provider_test

import (
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

const plainCall = `"id":"a","function":{"name":"f","arguments":"{}"}`

func TestChatSettings(t *testing.T) {
	settings := model.Settings{Temperature: new(0.0), MaxTokens: 50, ReasoningEffort: "low"}
	f := start(t, provider.Config{ID: "openai", Settings: settings})
	f.turn(model.Request{System: "Be brief.", Messages: []model.Message{model.UserText("Hi"), {Turn: &model.Turn{}}}})
	f.sent("messages", `[{"role":"system","content":"Be brief."},{"role":"user","content":"Hi"}]`)
	for path, want := range map[string]string{
		"temperature": "0", "max_tokens": "50", "reasoning_effort": `"low"`, "stream_options.include_usage": "true", "tools": "", "reasoning": "",
	} {
		f.sent(path, want)
	}
	f = start(t, provider.Config{ID: "openrouter", Settings: settings})
	f.turn(hello)
	f.sent("reasoning", `{"effort":"low"}`)
	f.sent("reasoning_effort", "")
}

func TestOpaqueFieldsGoBackToTheirProviderAlone(t *testing.T) {
	const signature = `{"google":{"thought_signature":"c2ln+/=="}}`
	detail := func(fields string) string { return delta(`"reasoning_details":[{` + fields + `}]`) }
	for id, c := range map[string]struct {
		chunks     []string
		path, want string
	}{
		"google":   {[]string{piece(plainCall + `,"extra_content":` + signature)}, "tool_calls.0.extra_content", signature},
		"deepseek": {[]string{delta(`"reasoning_content":"I "`), delta(`"reasoning_content":"see"`), piece(plainCall)}, "reasoning_content", `"I see"`},
		"ollama":   {[]string{delta(`"reasoning":"I see"`), piece(plainCall)}, "reasoning", `"I see"`},
		"openrouter": {[]string{
			detail(`"type":"reasoning.text","index":0,"text":"I ","signature":""`), detail(`"type":"reasoning.text","index":0,"text":"see"`),
			detail(`"type":"reasoning.text","index":0,"signature":"s"`),
			detail(`"type":"reasoning.encrypted","index":0,"data":"x"`), detail(`"type":"reasoning.encrypted","index":0,"data":"y"`), piece(plainCall),
		}, "reasoning_details", `[{"type":"reasoning.text","index":0,"text":"I see","signature":"s"},
			{"type":"reasoning.encrypted","index":0,"data":"x"},{"type":"reasoning.encrypted","index":0,"data":"y"}]`},
	} {
		t.Run(id, func(t *testing.T) {
			turn := play(t, id, events(append(c.chunks, done)...)).turn(hello)
			if id != "google" {
				equal(t, "thinking", turn.Thinking, "I see")
			}
			resumed, other := play(t, id), play(t, "openai")
			resumed.turn(answered(turn))
			resumed.sent("messages.1."+c.path, c.want)
			other.turn(answered(turn))
			other.sent("messages.1", `{"role":"assistant","content":null,"tool_calls":[{"type":"function",`+plainCall+`}]}`)
		})
	}
}

func TestAnotherModelsCallsAreMadeAcceptable(t *testing.T) {
	request := withResults(model.ToolResult{CallID: "a", Name: "f"})
	google, deepSeek := play(t, "google"), play(t, "deepseek")
	google.turn(request)
	google.sent("messages.1.tool_calls.0.extra_content.google.thought_signature", `"skip_thought_signature_validator"`)
	deepSeek.turn(request)
	deepSeek.sent("messages.1.reasoning_content", `""`)
	deepSeek.sent("messages.2.content", `"(no output)"`)
}

func TestChatImagesFollowAllResults(t *testing.T) {
	f := play(t, "openai")
	f.turn(withResults(
		model.ToolResult{CallID: "a", Name: "f", Images: []model.Image{picture}},
		model.ToolResult{CallID: "b", Name: "g", Text: "No.", IsError: true, Images: []model.Image{{MediaType: "image/svg+xml", Data: []byte("<svg/>")}}},
	))
	f.sent("messages.3", `{"role":"tool","tool_call_id":"b","content":"Error: No.\n[An image (image/svg+xml) was left out: only PNG, JPEG, GIF and WebP can be shown.]"}`)
	f.sent("messages.4.content.1", `{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}}`)
	f.sent("messages.4.content.2", "")
}

func TestWhatAServerRefusesIsGivenUpAndRemembered(t *testing.T) {
	f := start(t, provider.Config{ID: "openai", Settings: model.Settings{MaxTokens: 50}},
		reply{Status: 422, Body: `{"detail":"stream_options: Extra inputs are not permitted"}`},
		reply{Status: 400, Body: `{"error":{"message":"Use 'max_completion_tokens' instead."}}`},
		reply{Status: 500, Body: `{"error":{"message":"image input is not supported"}}`},
		reply{Text: "Hi"})
	request := withResults(model.ToolResult{CallID: "a", Name: "f", Images: []model.Image{picture}})
	f.turn(request)
	equal(t, "warning", warned(f.turn(request), "no images"), true)
	equal(t, "requests", len(f.server.Requests()), 5)
	for path, want := range map[string]string{"stream_options": "", "max_tokens": "", "max_completion_tokens": "50", "messages.3": ""} {
		f.sent(path, want)
	}

	f = play(t, "openai", reply{Status: 400, Body: "stream_options"})
	f.fails(verdict{exitcode.Validation, "provider_rejected", false}, "stream_options")
	equal(t, "requests to a server that always refuses", len(f.server.Requests()), 2)
}
