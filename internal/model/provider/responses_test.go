package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

// flagship is a model whose name has the fake server keep OpenAI's rules.
const flagship = "gpt-6.2-sol"

var (
	onResponses = model.Settings{API: model.ResponsesAPI}
	oneTool     = []model.Tool{{Name: "look", InputSchema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"}}}`)}}
	looks       = reply{Thinking: "Hm.", Text: "Let me see.",
		ToolCalls: []providertest.ToolCall{{Name: "look", Arguments: json.RawMessage(`{"id": 7}`)}}}
)

// reach is a new client of a server, as each process has its own.
func reach(t *testing.T, server *providertest.Server, name, apiKey string, settings model.Settings) fixture {
	t.Helper()
	connected, err := provider.New(provider.Config{ID: "openai", Model: name, Settings: settings,
		Endpoint: provider.Endpoint{BaseURL: server.URL, APIKey: apiKey}})
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, server, connected}
}

func playResponses(t *testing.T, name string, replies ...reply) fixture {
	t.Helper()
	return reach(t, providertest.Start(t, replies...), name, key, onResponses)
}

// inputs names each item of the last request: by its id, or else its role or type.
func (f fixture) inputs() string {
	var body struct {
		Input []struct{ ID, Role, Type string }
	}
	requests := f.server.Requests()
	if err := json.Unmarshal(requests[len(requests)-1].Body, &body); err != nil {
		f.Fatal(err)
	}
	var names []string
	for _, item := range body.Input {
		names = append(names, strings.Fields(item.ID + " " + item.Role + " " + item.Type)[0])
	}
	return strings.Join(names, " ")
}

func (f fixture) routes() string {
	var routes []string
	for _, request := range f.server.Requests() {
		routes = append(routes, strings.Split(request.Path, "/")[2])
	}
	return strings.Join(routes, " ")
}

func refusedWith(status int, message string) reply {
	return reply{Status: status, Body: fmt.Sprintf(`{"error":{"message":%q,"type":"invalid_request_error"}}`, message)}
}

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

func responseEnds(kind, fields string) string {
	return `{"type":"response.` + kind + `","response":{"usage":{"input_tokens":9,"output_tokens":3}` + fields + `}}`
}

const (
	thoughtItem = `{"type":"reasoning","id":"rs_9","summary":[],"encrypted_content":"sealed"}`
	lookItem    = `{"type":"function_call","id":"fc_9","call_id":"c","name":"look","arguments":"{}"}`
)

func spokenItem(id, phase, text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","id":%q,"phase":%q,"content":[{"type":"output_text","text":%q}]}`,
		id, phase, text)
}

func TestResponsesSendsItsOutputBack(t *testing.T) {
	first := looks
	first.Usage = model.Usage{InputTokens: 100, OutputTokens: 20, CachedTokens: 60, CacheWriteTokens: 30, ThinkingTokens: 5}
	f := playResponses(t, flagship, first, reply{Text: "Found."})
	turn := f.turn(model.Request{System: "Be brief.", Messages: hello.Messages, Tools: oneTool})
	equal(t, "turn", []any{turn.Text, turn.Thinking, callsOf(turn), turn.API, turn.Usage, len(turn.Warnings)},
		[]any{"Let me see.", "Hm.", `call_1_1:look{"id":7}`, model.ResponsesAPI, first.Usage, 0})
	f.sent("instructions", `"Be brief."`)
	f.sent("tools.0.strict", "false")
	f.sent("include", `["reasoning.encrypted_content"]`)

	equal(t, "reply", f.turn(answered(turn)).Text, "Found.")
	equal(t, "input", f.inputs(), "user rs_1 msg_1 fc_1_1 function_call_output")
	f.sent("input.2.phase", `"commentary"`)
	f.sent("input.3.arguments", `"{\"id\": 7}"`)
	equal(t, "requests", f.routes(), "responses responses")
}

func TestResponsesSendsBackWhatATurnHasBecome(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*model.Turn)
		want   string
	}{
		"a renamed call":   {func(turn *model.Turn) { turn.ToolCalls[0].ID = "call00001" }, "rs_1 msg_1 fc_1_1 function_call_output"},
		"other text":       {func(turn *model.Turn) { turn.Text = "See." }, "assistant function_call function_call_output"},
		"no calls":         {func(turn *model.Turn) { turn.ToolCalls = nil }, "rs_1 msg_1 user"},
		"nothing":          {func(turn *model.Turn) { turn.Text, turn.ToolCalls = "", nil }, "user"},
		"by chat":          {func(turn *model.Turn) { turn.API = "" }, "assistant function_call function_call_output"},
		"another's":        {func(turn *model.Turn) { turn.Provider = "anthropic" }, "assistant function_call function_call_output"},
		"unreadable items": {func(turn *model.Turn) { turn.Opaque = []byte(`[1]`) }, "assistant function_call function_call_output"},
		"no ciphertext": {func(turn *model.Turn) {
			turn.Opaque = []byte(strings.Replace(string(turn.Opaque), "encrypted_content", "other", 1))
		}, "assistant function_call function_call_output"},
	} {
		f := playResponses(t, flagship, looks)
		turn := f.turn(hello)
		c.change(&turn)
		f.turn(answered(turn))
		equal(t, name, f.inputs(), "user "+c.want)
		equal(t, name+", never refused", f.routes(), "responses responses")
	}
}

func TestResponsesSendsNoItemTwice(t *testing.T) {
	f := playResponses(t, "m", events(itemDone(thoughtItem), itemDone(lookItem), itemDone(lookItem), responseEnds("completed", "")))
	turn := f.turn(hello)
	equal(t, "calls", callsOf(turn), "c:look{}")
	twice := answered(turn)
	twice.Messages = append(twice.Messages, twice.Messages[1:]...)
	f.turn(twice)
	equal(t, "input", f.inputs(), "user rs_9 fc_9 function_call_output function_call function_call_output")
}

func TestChatIsSentNoItemsOfResponses(t *testing.T) {
	f := playResponses(t, "m", looks)
	turn := f.turn(hello)
	chat := reach(t, f.server, "m", key, model.Settings{})
	chat.turn(answered(turn))
	chat.sent("messages.1.tool_calls", `[{"id":"call_1_1","type":"function","function":{"name":"look","arguments":"{\"id\":7}"}}]`)
}

func TestRefusedReasoningIsLeftBehindOnce(t *testing.T) {
	f := playResponses(t, flagship, looks)
	request := answered(f.turn(hello))
	second := reach(t, f.server, flagship, "another-key", onResponses).turn(request)
	equal(t, "warning", warned(second, "refused the reasoning"), true)

	request.Messages = append(request.Messages, answered(second).Messages[1:]...)
	third := reach(t, f.server, flagship, "another-key", onResponses).turn(request)
	equal(t, "input", f.inputs(), "user assistant function_call function_call_output rs_3 msg_3 fc_3_1 function_call_output")
	equal(t, "requests and warnings", []int{len(f.server.Requests()), len(third.Warnings)}, []int{4, 0})
}

func TestResponsesGivesUpWhatIsRefused(t *testing.T) {
	request := withResults(model.ToolResult{CallID: "c", Name: "look", Images: []model.Image{picture}})
	request.Output = &model.Output{Name: "out", Schema: json.RawMessage(`{"type":"object"}`)}
	settings := model.Settings{API: model.ResponsesAPI, Temperature: new(0.2), MaxTokens: 5}
	for said, c := range map[string]struct{ path, want, warning string }{
		"Encrypted content is not supported with this model.":                    {"include", "", ""},
		"Your organization must be verified to generate reasoning summaries.":    {"reasoning", "", ""},
		"Your organization must be verified to stream this model.":               {"stream", "false", ""},
		"Unsupported parameter: 'temperature' is not supported with this model.": {"temperature", "", "no temperature"},
		"Invalid 'max_output_tokens': integer below minimum value.":              {"max_output_tokens", "16", "below 16"},
		"Invalid parameter: 'text.format' of type 'json_schema' is unsupported.": {"text", "", "refused the output schema"},
		"This model does not support image inputs.":                              {"input.2.output.0", "", "takes no images"},
	} {
		f := reach(t, providertest.Start(t, refusedWith(400, said), reply{Text: "{}"}), "gpt-5", key, settings)
		for range 2 {
			turn := f.turn(request)
			f.sent(c.path, c.want)
			equal(t, said, len(turn.Warnings) == 1 && warned(turn, c.warning), c.warning != "")
		}
		equal(t, said+" is learnt", len(f.server.Requests()), 3)

		stubborn := reach(t, providertest.Start(t, refusedWith(400, said)), "gpt-5", key, settings)
		_, err := stubborn.model.Next(t.Context(), request, func(string) {})
		failed(t, err, verdict{exitcode.Validation, "provider_rejected", false}, said)
	}
}

func TestResponsesSettings(t *testing.T) {
	settings := model.Settings{API: model.ResponsesAPI, Temperature: new(0.2), ReasoningEffort: "high"}
	f := reach(t, providertest.Start(t), flagship, key, settings)
	equal(t, "warning", warned(f.turn(hello), "no temperature"), true)
	f.sent("reasoning", `{"effort":"high","summary":"auto"}`)
	equal(t, "requests", f.routes(), "responses")

	settings.ReasoningEffort = ""
	f = reach(t, f.server, "gpt-4.1", key, settings)
	f.turn(hello)
	f.sent("temperature", "0.2")
	f.sent("reasoning", "")
	f.sent("include", "")
}

func TestResponsesParts(t *testing.T) {
	request := withResults(model.ToolResult{CallID: "c", Name: "look", Text: "Blurred.", IsError: true, Images: []model.Image{picture}})
	request.Messages[0].Parts = append(request.Messages[0].Parts,
		model.Part{Kind: model.ImagePart, MediaType: "image/png", Data: []byte("png")},
		model.Part{Kind: model.FilePart, Name: "a.pdf", MediaType: "application/pdf", Data: []byte("pdf")})
	f := playResponses(t, flagship)
	f.turn(request)
	const image = `{"type":"input_image","image_url":"data:image/png;base64,cG5n","detail":"auto"}`
	f.sent("input.0.content", `[{"type":"input_text","text":"Hello"},`+image+
		`,{"type":"input_file","filename":"a.pdf","file_data":"data:application/pdf;base64,cGRm"}]`)
	f.sent("input.2.output", `[{"type":"input_text","text":"Error: Blurred."},`+image+`]`)

	request.Messages[0].Parts[1].MediaType = "image/tiff"
	_, err := f.model.Next(t.Context(), request, func(string) {})
	failed(t, err, verdict{exitcode.Validation, "unsupported_capability", false}, "image/tiff")
}

func TestResponsesCountsTokensAsChatDoes(t *testing.T) {
	const usage = `{"input_tokens":"10","output_tokens":2.0,"total_tokens":17,"output_tokens_details":{"reasoning_tokens":5}}`
	turn := playResponses(t, "m", reply{Body: `{"status":"completed","output":[` + lookItem + `],"usage":` + usage + `}`}).turn(hello)
	equal(t, "usage", turn.Usage, model.Usage{InputTokens: 10, OutputTokens: 7, ThinkingTokens: 5})
}

func TestResponsesOutputSchemas(t *testing.T) {
	closed := func(property string) string {
		return `{"type":"object","properties":{"a":` + property + `},"required":["a"],"additionalProperties":false}`
	}
	for schema, strict := range map[string]string{
		closed(`{"type":["string","null"]}`):                                "true",
		closed(`{"type":"array","items":` + closed(`{"$ref":"#"}`) + `}`):   "true",
		closed(`{"type":"object"}`):                                         "false",
		closed(`{"oneOf":[{"type":"string"}]}`):                             "false",
		closed(`true`):                                                      "false",
		strings.Replace(closed(`{"type":"string"}`), `["a"]`, `[]`, 1):      "false",
		strings.Replace(closed(`{"type":"string"}`), `:false`, `:true`, 1):  "false",
		`{"type":"array","items":{"type":"string"}}`:                        "",
		`{"type":"object","anyOf":[{"required":["a"]},{"required":["b"]}]}`: "",
	} {
		f := playResponses(t, flagship)
		f.turn(model.Request{Messages: hello.Messages, Tools: oneTool, Output: &model.Output{Name: "out", Schema: json.RawMessage(schema)}})
		if strict == "" {
			f.sent("text", "")
		} else {
			f.sent("text.format", `{"type":"json_schema","name":"out","strict":`+strict+`,"schema":`+schema+`}`)
		}
		equal(t, schema, f.routes(), "responses")
	}

	// A local server could not call a tool under a schema, and takes any root.
	f := playResponses(t, "m")
	request := model.Request{Messages: hello.Messages, Tools: oneTool, Output: &model.Output{Schema: json.RawMessage(`{"type":"array"}`)}}
	f.turn(request)
	f.sent("text", "")
	request.Output.Due = true
	f.turn(request)
	f.sent("text.format.schema", `{"type":"array"}`)
}

func TestCommentaryStaysOutOfAStructuredReply(t *testing.T) {
	var stream []string
	for _, said := range [][2]string{{"commentary", "Working."}, {"final_answer", "{}"}} {
		stream = append(stream, `{"type":"response.output_item.added","item":`+spokenItem(said[0], said[0], "")+`}`,
			`{"type":"response.output_text.delta","delta":"`+said[1]+`"}`, itemDone(spokenItem(said[0], said[0], said[1])))
	}
	f := playResponses(t, "m", events(append(stream, responseEnds("completed", ""))...))
	equal(t, "plain text", f.turn(hello).Text, "Working.\n\n{}")
	turn := f.turn(model.Request{Messages: hello.Messages, Output: &model.Output{Schema: json.RawMessage(`{"type":"object"}`)}})
	equal(t, "text and thinking", turn.Text+turn.Thinking, "{}Working.")
	f.turn(answered(turn))
	equal(t, "input", f.inputs(), "user commentary final_answer user")
}

func TestResponsesEndings(t *testing.T) {
	cut := func(reason string) reply {
		return events(itemDone(thoughtItem), itemDone(lookItem), responseEnds("incomplete", `,"incomplete_details":{"reason":"`+reason+`"}`))
	}
	both := `"output":[` + spokenItem("m", "commentary", "Hi") + `,` + lookItem + `]`
	for name, c := range map[string]struct {
		reply reply
		want  string
	}{
		"length":       {cut("max_output_tokens"), "length"},
		"filter":       {cut("content_filter"), "refused"},
		"not streamed": {reply{Body: `{"status":"completed","error":null,` + both + `}`}, "Hi c:look{}"},
		"only the end": {events(`{"type":"response.audio.delta","delta":{}}`, responseEnds("completed", ","+both)), "Hi c:look{}"},
		"refusal": {events(itemDone(`{"type":"message","content":[{"type":"refusal","refusal":"No."}]}`), responseEnds("completed", "")),
			"No. refused"},
	} {
		turn := playResponses(t, "m", c.reply).turn(hello)
		equal(t, name, strings.Join(strings.Fields(fmt.Sprintln(turn.Text, turn.Stop, turn.Flaw, callsOf(turn))), " "), c.want)
	}

	f := playResponses(t, "m", events(itemDone(spokenItem("m", "", "So")), itemDone(thoughtItem), itemDone(lookItem),
		responseEnds("incomplete", `,"incomplete_details":{"reason":"steered"}`)))
	turn := f.turn(hello)
	equal(t, "an unknown ending", []any{turn.Flaw, callsOf(turn), warned(turn, "steered")}, []any{model.UnknownFinish, "", true})
	f.turn(answered(turn))
	equal(t, "reasoning goes with its call", f.inputs(), "user m user")
}

func TestResponsesFailures(t *testing.T) {
	final := verdict{exitcode.Server, "provider_error", false}
	for _, c := range []struct {
		reply reply
		want  verdict
		words string
	}{
		{events(itemDone(lookItem)), passingFault, "truncated"},
		{events(itemDone(lookItem), "[DONE]"), passingFault, "truncated"},
		{events(`{"type":"response.output_item.added","item":`+lookItem+`}`, responseEnds("completed", "")), passingFault, "truncated"},
		{events(`{"type":"response.output_text.delta","delta":7}`), passingFault, "malformed"},
		{events(responseEnds("failed", `,"error":{"code":"server_error","message":"Oops"}`)), passingFault, "Oops"},
		{events(responseEnds("failed", "")), passingFault, "gave up"},
		{events(responseEnds("failed", `,"error":{"code":"invalid_prompt","message":"Flagged"}`)), final, "Flagged"},
		{events(`{"type":"error","code":"rate_limit_exceeded","message":"Slow"}`), verdict{exitcode.Server, "rate_limited", true}, "Slow"},
		{events(`{"type":"error","error":{"code":"context_length_exceeded","message":"Long"}}`), final, "too large"},
		{reply{Body: `{"choices":[]}`}, passingFault, "not an answer"},
	} {
		playResponses(t, "m", c.reply).fails(c.want, c.words)
	}
}

func TestOpenRouterReportsCostOnResponses(t *testing.T) {
	answer := reply{Body: `{"status":"completed","output":[` + lookItem + `],"usage":{"input_tokens":1,"cost":0.25}}`}
	equal(t, "cost", start(t, provider.Config{ID: "openrouter", Settings: onResponses}, answer).turn(hello).ReportedCost, new(0.25))
}

func TestARefusalLeadsToResponses(t *testing.T) {
	for _, chosen := range []model.API{"", model.ChatAPI} {
		server := providertest.Start(t, looks)
		f := reach(t, server, flagship, key, model.Settings{API: chosen})
		turn := f.turn(model.Request{Messages: hello.Messages, Tools: oneTool})
		equal(t, "a choice is overruled aloud", warned(turn, "refused Chat Completions"), chosen != "")
		f.turn(answered(turn))
		reach(t, server, flagship, key, model.Settings{API: chosen}).turn(answered(turn))
		equal(t, "requests", f.routes(), "chat responses responses responses")

		// The session has moved to a server that has only Chat Completions.
		moved := reach(t, providertest.Start(t, refusedWith(404, "Not found"), looks), flagship, key, model.Settings{API: chosen})
		moved.turn(answered(turn))
		equal(t, "requests", moved.routes(), "responses chat")
	}

	f := play(t, "openai", refusedWith(400, "Use /v1/responses."), refusedWith(404, "Not found"))
	f.fails(verdict{exitcode.Validation, "provider_rejected", false}, "Use /v1/responses")
	f = playResponses(t, "m", refusedWith(404, "Not found"), looks)
	f.fails(verdict{exitcode.NotFound, "model_not_found", false}, "no such model or route")
}
