//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"slices"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

// requestKind is a conversation that makes our clients send one kind of request.
// It drives them directly, which reaches every part of model.Request.
type requestKind struct {
	name     string
	speakers []provider.Config // Each answers one question, in turn, and sees what came before.
	request  model.Request     // With no messages, it begins with a question.
	replies  []providertest.Reply
	reworded bool     // The system prompt changes after each question.
	marks    []string // What the requests must hold between them.
	beyond   []string // See sentRequest.
}

func speaker(id, name string, settings model.Settings) provider.Config {
	return provider.Config{ID: id, Model: name, Settings: settings}
}

func refusal(message string) providertest.Reply {
	body := jsontext.Of(object{"type": "error", "error": object{"type": "invalid_request_error", "message": message}})
	return providertest.Reply{Status: http.StatusBadRequest, Body: string(body)}
}

func pixel() []byte {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

func requestKinds() []requestKind {
	type speakers = []provider.Config
	type replies = []providertest.Reply
	var (
		schema = json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false}`)
		tools  = model.Request{System: "Be brief.", Tools: []model.Tool{{Name: "lookup", Description: "Finds an order.", InputSchema: schema}}}
		shaped = model.Request{System: "Reply in JSON.", Output: &model.Output{Name: "reply", Schema: schema, Due: true}}
		parts  = model.Request{Messages: []model.Message{{Parts: []model.Part{
			{Kind: model.TextPart, Text: "What are these?"},
			{Kind: model.ImagePart, Name: "a.png", MediaType: "image/png", Data: pixel()},
			{Kind: model.FilePart, Name: "b.pdf", MediaType: "application/pdf", Data: []byte("%PDF-1.7")},
		}}}}
		textFile = model.Request{Messages: []model.Message{{Parts: []model.Part{
			{Kind: model.FilePart, Name: "c.csv", MediaType: "text/plain", Data: []byte("order,total")},
			{Kind: model.TextPart, Text: "What is this?"},
		}}}}

		lookup   = providertest.ToolCall{Name: "lookup", Arguments: json.RawMessage(`{"id":7}`)}
		calls    = providertest.Reply{Text: "One moment.", ToolCalls: []providertest.ToolCall{lookup, lookup}}
		thinks   = providertest.Reply{Thinking: "Let me see.", ToolCalls: []providertest.ToolCall{lookup}}
		done     = providertest.Reply{Text: "Done."}
		thought  = providertest.Reply{Thinking: "That is all.", Text: "Done."}
		tuned    = model.Settings{Temperature: new(0.5), MaxTokens: 900}
		effort   = model.Settings{ReasoningEffort: "high"}
		chat     = speaker("openai", "gpt-5.2", model.Settings{API: model.ChatAPI})
		response = speaker("openai", "gpt-6.3-astra", model.Settings{API: model.ResponsesAPI, ReasoningEffort: "high", MaxTokens: 900})
		claude   = speaker("anthropic", "claude-opus-5-6", effort)
		searcher = provider.Config{ID: "anthropic", Model: "claude-opus-5-6", BuiltInTools: []string{"web_search"}}
	)
	var kinds []requestKind
	for _, api := range []struct {
		name, result, image, file string
		speaker                   provider.Config
	}{
		{"chat", `"tool_call_id"`, `"image_url"`, `"file_data"`, chat},
		{"responses", `"function_call_output"`, `"input_image"`, `"input_file"`, response},
		{"messages", `"tool_result"`, `"image"`, `"document"`, claude},
	} {
		one, twice := speakers{api.speaker}, speakers{api.speaker, api.speaker}
		kinds = append(kinds,
			requestKind{name: api.name + " plain", speakers: twice, marks: []string{`"assistant"`}},
			requestKind{name: api.name + " tools", speakers: twice, request: tools, replies: replies{calls, done}, marks: []string{api.result, api.image}},
			requestKind{name: api.name + " parts", speakers: one, request: parts, marks: []string{api.image, api.file}},
			requestKind{name: api.name + " parts in a later turn", speakers: twice, request: parts,
				marks: []string{api.file, `"assistant"`}},
			requestKind{name: api.name + " text file", speakers: one, request: textFile, marks: []string{"c.csv", "order,total"}},
			requestKind{name: api.name + " schema", speakers: one, request: shaped, marks: []string{`"json_schema"`}},
			requestKind{name: api.name + " schema refused", speakers: one, request: shaped, replies: replies{
				refusal("json_schema is not supported in response_format, text.format or output_config.format."), done,
			}},
		)
	}
	return append(kinds, []requestKind{
		{name: "chat settings", speakers: speakers{speaker("openai", "gpt-4o", tuned), speaker("openai", "gpt-5.2", effort)},
			marks: []string{`"temperature"`, `"max_tokens"`, `"reasoning_effort"`}},
		{name: "chat concessions", speakers: speakers{speaker("openai", "gpt-4o", tuned)}, request: tools, replies: replies{
			refusal("Unknown field stream_options."), refusal("Use max_completion_tokens."), calls, refusal("It takes no image_url."), done,
		}, marks: []string{`"max_completion_tokens"`}},
		{name: "chat JSON mode", speakers: speakers{speaker("deepseek", "deepseek-v4-pro", model.Settings{})}, request: shaped,
			marks: []string{`"json_object"`}},
		{name: "chat refused", speakers: speakers{speaker("openai", "gpt-6.3-astra", model.Settings{})}, request: tools,
			replies: replies{thinks, done}, marks: []string{`"messages"`, `"function_call_output"`}},

		{name: "responses settings", speakers: speakers{speaker("openai", "gpt-4o", model.Settings{API: model.ResponsesAPI, Temperature: new(0.5)})},
			marks: []string{`"temperature"`}},
		{name: "responses thinking", speakers: speakers{response, response}, request: tools, replies: replies{thinks, thought},
			marks: []string{`"encrypted_content":`}},
		{name: "responses concessions", speakers: speakers{response}, replies: replies{
			refusal("Encrypted content is not supported with this model: include."),
			refusal("Your organization must be verified to generate reasoning summaries: reasoning.summary."), done,
		}},
		{name: "responses without reasoning or images", speakers: speakers{response}, request: tools, replies: replies{
			thinks, refusal("The encrypted content could not be verified."), refusal("It takes no input_image."), done,
		}},
		{name: "responses unstreamed", speakers: speakers{response}, replies: replies{refusal("You must be verified to stream this model."), done}},

		{name: "messages thinking and caching", speakers: speakers{claude, claude}, request: tools, replies: replies{thinks, thought},
			marks: []string{`"signature"`, `"adaptive"`, `"cache_control"`}},
		{name: "messages after a change", speakers: speakers{claude, claude}, request: tools, replies: replies{thinks, thought}, reworded: true},
		{name: "messages concessions", speakers: speakers{claude}, request: tools, replies: replies{
			thinks, refusal("Invalid signature in thinking block."), refusal("Unknown field display."), done,
		}},
		{name: "messages search", speakers: speakers{searcher}, marks: []string{`"web_search"`}},
		{name: "messages budget", speakers: speakers{
			speaker("anthropic", "claude-haiku-4-5", model.Settings{ThinkingBudget: 2000, PromptCaching: new(false)}),
			speaker("anthropic", "claude-sonnet-4-6", model.Settings{ReasoningEffort: "none"}),
		}, marks: []string{`"budget_tokens"`, `"disabled"`}},
		// The SDK has dropped temperature, which the older models still take.
		{name: "messages temperature", speakers: speakers{speaker("anthropic", "claude-haiku-4-5", tuned)}, beyond: []string{"temperature"}},

		{name: "openrouter", speakers: speakers{speaker("openrouter", "anthropic/claude-opus-5.6", effort)}, request: tools,
			replies: replies{calls, done}, beyond: []string{"cache_control", "reasoning"}},
		{name: "deepseek", speakers: speakers{speaker("deepseek", "deepseek-v4-pro", model.Settings{})}, request: tools,
			replies: replies{thinks, done}, beyond: []string{"reasoning_content"}},
		{name: "gemini parts", speakers: speakers{speaker("google", "gemini-3.8-flash", model.Settings{})}, request: parts,
			marks: []string{`"url":"data:application/pdf`}},
		{name: "gemini after claude", speakers: speakers{claude, speaker("google", "gemini-3.8-flash", model.Settings{})}, request: tools,
			replies: replies{thinks, done}, beyond: []string{"extra_content"}},
		{name: "mixed session", speakers: speakers{claude, response, chat, claude, response}, request: tools,
			replies: replies{thinks, thought, thinks, thought, calls, done, thinks, thought},
			marks:   []string{`"tool_result"`, `"function_call_output"`, `"tool_call_id"`}},
	}...)
}

// send holds the conversation with a stand-in, and returns what that received.
func (k requestKind) send(t *testing.T) []providertest.Request {
	t.Helper()
	server := providertest.Start(t, k.replies...)
	request := k.request
	request.Messages = slices.Clone(request.Messages)
	for _, config := range k.speakers {
		config.Endpoint = provider.Endpoint{BaseURL: server.URL, APIKey: "only-for-this-test"}
		client, err := provider.New(config)
		must(t, err)
		if last := len(request.Messages) - 1; last < 0 || !request.Messages[last].FromUser() {
			request.Messages = append(request.Messages, model.UserText("Where is order 7?"))
		}
		for {
			turn, err := client.Next(t.Context(), request, func(string) {})
			if err != nil {
				t.Errorf("%s: %v", k.name, err)
				return server.Requests()
			}
			turn.Provider, turn.Model = config.ID, config.Model
			request.Messages = append(request.Messages, model.Message{Turn: &turn})
			if len(turn.ToolCalls) == 0 {
				break
			}
			request.Messages = append(request.Messages, resultsOf(turn.ToolCalls))
		}
		if k.reworded {
			request.System += " Be kind."
		}
	}
	return server.Requests()
}

// resultsOf answers the first call with a picture, and fails the others.
func resultsOf(calls []model.ToolCall) model.Message {
	var results []model.ToolResult
	for _, call := range calls {
		results = append(results, model.ToolResult{CallID: call.ID, Name: call.Name, Text: "No such order.", IsError: true})
	}
	results[0].Text, results[0].IsError, results[0].Images = "Shipped.", false, []model.Image{{MediaType: "image/png", Data: pixel()}}
	return model.Message{Results: results}
}
