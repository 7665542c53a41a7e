package provider_test

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

const opus = "claude-opus-5-6"

// asClaude is a new client of the same server, as each run of a session has.
func (f fixture) asClaude(name string, settings model.Settings) fixture {
	f.Helper()
	connected, err := provider.New(provider.Config{ID: "anthropic", Model: name, Settings: settings,
		Endpoint: provider.Endpoint{BaseURL: f.server.URL, APIKey: key}})
	if err != nil {
		f.Fatal(err)
	}
	f.model = connected
	return f
}

// converse adds a turn of a new client and the user's answer, and returns how many thinking blocks went back.
func (f fixture) converse(name string, request *model.Request) int {
	f.Helper()
	turn := f.asClaude(name, model.Settings{}).turn(*request)
	turn.Model = name
	request.Messages = append(request.Messages, model.Message{Turn: &turn}, model.UserText("More"))
	requests := f.server.Requests()
	return strings.Count(string(requests[len(requests)-1].Body), `"signature"`)
}

func refusal(words string) reply {
	return reply{Status: 400, Body: `{"error":{"type":"invalid_request_error","message":"` + words + `"}}`}
}

func TestAConversationOutlivesEachChangeWithNoFailedRequest(t *testing.T) {
	for what, change := range map[string]func(*model.Request, *string){
		"system":  func(r *model.Request, _ *string) { r.System = "Be kind." },
		"tools":   func(r *model.Request, _ *string) { r.Tools = []model.Tool{{Name: "f"}} },
		"edited":  func(r *model.Request, _ *string) { r.Messages[0] = model.UserText("Hi") },
		"trimmed": func(r *model.Request, _ *string) { r.Messages = r.Messages[2:] },
		"model":   func(_ *model.Request, name *string) { *name = "us.anthropic.claude-sonnet-5-6" },
	} {
		f, name := play(t, "anthropic"), opus
		request := model.Request{System: "Be brief.", Messages: []model.Message{model.UserText("Hello")}}
		counts := []int{f.converse(name, &request), f.converse(name, &request)}
		change(&request, &name)
		counts = append(counts, f.converse(name, &request), f.converse(name, &request), f.converse(name, &request))
		equal(t, what+": thinking sent back", counts, []int{0, 1, 0, 1, 2})
		equal(t, what+": requests", len(f.server.Requests()), 5)
		usage := func(back int) model.Usage { return request.Messages[len(request.Messages)-2*back].Turn.Usage }
		equal(t, what+": read from the cache", usage(1).CachedTokens, usage(2).InputTokens)
	}
}

func TestAToolLoopResumesWithOtherTools(t *testing.T) {
	f := play(t, "anthropic", reply{ToolCalls: []providertest.ToolCall{{Name: "f"}}}, reply{Text: "OK"})
	request := answered(f.asClaude(opus, model.Settings{}).turn(hello))
	request.Tools = []model.Tool{{Name: "g"}}
	f.asClaude(opus, model.Settings{}).turn(request)
	f.sent("messages.1.content.0.type", `"tool_use"`)
	equal(t, "requests", len(f.server.Requests()), 2)
}

func TestThinkingWithNoDigestCostsOneRefusal(t *testing.T) {
	released := model.Turn{Provider: "anthropic", Text: "Yes",
		Opaque: json.RawMessage(`[{"type":"thinking","thinking":"","signature":"old"},{"type":"text","text":"Yes"}]`)}
	request := model.Request{Messages: []model.Message{model.UserText("Hello"), {Turn: &released}, model.UserText("More")}}
	f := play(t, "anthropic")
	equal(t, "thinking sent back",
		[]int{f.converse(opus, &request), f.converse(opus, &request), f.converse(opus, &request)}, []int{0, 1, 2})
	equal(t, "requests", len(f.server.Requests()), 4)
}

func TestAGatewayThatSpoilsEverySignatureCostsTwoRefusals(t *testing.T) {
	thought, refused := reply{Text: "OK", Thinking: "Hm"}, refusal("The block is bound to a different conversation.")
	f, request := play(t, "anthropic", thought, refused, thought, refused, thought), model.Request{Messages: hello.Messages}
	for range 5 {
		equal(t, "thinking sent back", f.converse("alias", &request), 0)
	}
	equal(t, "requests", len(f.server.Requests()), 7)
}

func TestAnOlderClaudeKeepsItsThinking(t *testing.T) {
	f, request := play(t, "anthropic", reply{Text: "OK", Thinking: "Hm"}), model.Request{Messages: hello.Messages}
	f.converse("claude-opus-4-6", &request)
	request.System = "New."
	equal(t, "thinking sent back", f.converse("claude-opus-4-6", &request), 1)
	f.sent("thinking", "")
}

func TestAModelThatThinksUnaskedShowsIt(t *testing.T) {
	refused := refusal("thinking.display: Extra inputs are not permitted")
	f := play(t, "anthropic", reply{Text: "OK", Thinking: "Hm"}, refused, reply{Text: "OK"}).asClaude(opus, model.Settings{})
	equal(t, "thinking", f.turn(hello).Thinking, "Hm")
	f.turn(hello)
	f.turn(hello)
	f.sent("thinking", "")
	f.sent("max_tokens", "32000")
	equal(t, "requests", len(f.server.Requests()), 4)

	f.asClaude("claude-sonnet-5-5", model.Settings{ReasoningEffort: "none"}).turn(hello)
	f.sent("thinking", `{"type":"between_tools"}`)
}

func TestClaudeTakesOverAToolLoop(t *testing.T) {
	request := withResults(model.ToolResult{CallID: "functions.f:0", Name: "f", Text: "done"})
	f := play(t, "anthropic")
	f.asClaude(opus, model.Settings{}).turn(request)

	f = f.asClaude("claude-haiku-4-5", model.Settings{ThinkingBudget: 2000})
	turn := f.turn(request)
	f.sent("thinking", "")
	request.Messages = append(request.Messages, model.Message{Turn: &turn}, model.UserText("More"))
	f.turn(request)
	f.sent("thinking.type", `"enabled"`)
}

func TestADroppedCallLeavesTheOthersPaired(t *testing.T) {
	stored := `[{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"tool_use","id":"a","name":"f","input":{}},
		{"type":"tool_use","id":"a","name":"g","input":{"n":1},"caller":{"type":"direct"}}]`
	f := play(t, "anthropic").asClaude(opus, model.Settings{})
	f.turn(answered(model.Turn{Provider: "anthropic", Opaque: json.RawMessage(stored),
		ToolCalls: []model.ToolCall{{ID: "a", Name: "f"}, {ID: "b", Name: "g", Arguments: json.RawMessage(`{"n":1}`)}}}))
	f.sent("messages.1.content", `[{"type":"tool_use","id":"a","name":"f","input":{}},
		{"type":"tool_use","id":"b","name":"g","input":{"n":1},"caller":{"type":"direct"}}]`)
}

func TestClaudeReadsEachKindOfPart(t *testing.T) {
	f := start(t, provider.Config{ID: "anthropic", Settings: model.Settings{PromptCaching: new(false)}})
	turn := f.turn(model.Request{Messages: []model.Message{{Parts: []model.Part{
		{Kind: model.TextPart, Text: "One"}, {Kind: model.TextPart, Text: " "}, {Kind: model.TextPart, Text: "Two"},
		{Kind: model.ImagePart, MediaType: "image/png", Data: []byte("GIF89a")},
		{Kind: model.FilePart, Name: "a.pdf", Data: []byte("%PDF-1")},
		{Kind: model.FilePart, Name: "a.csv", MediaType: "text/csv", Data: []byte("\uFEFFa,b")},
	}}, {Parts: []model.Part{{Kind: model.FilePart, Name: "a.zip", Data: []byte("PK\x00")}}}}})
	for index, want := range map[string]string{
		"1":      `{"type":"text","text":"Two"}`,
		"2":      `{"type":"image","source":{"type":"base64","media_type":"image/gif","data":"R0lGODlh"}}`,
		"3":      `{"type":"document","title":"a.pdf","source":{"type":"base64","media_type":"application/pdf","data":"JVBERi0x"}}`,
		"4":      `{"type":"document","title":"a.csv","source":{"type":"text","media_type":"text/plain","data":"a,b"}}`,
		"5.type": `"text"`,
	} {
		f.sent("messages.0.content."+index, want)
	}
	equal(t, "warning", warned(turn, "a.zip"), true)
}

func TestClaudesOutputSchema(t *testing.T) {
	withSchema := func(schema string) model.Request {
		return model.Request{Messages: hello.Messages, Output: &model.Output{Name: "reply", Schema: json.RawMessage(schema)}}
	}
	request, good := withSchema(`{"type":"object","properties":{"n":{"type":"integer","minimum":1}}}`), reply{Text: `{"n": 1}`}

	f := play(t, "anthropic", good).asClaude(opus, model.Settings{})
	equal(t, "warnings", len(f.turn(request).Warnings), 0)
	f.sent("output_config.format.schema.additionalProperties", "false")
	equal(t, "free-form warning", warned(f.turn(withSchema(`{"type":"object"}`)), "not all named"), true)
	f.sent("output_config", "")

	f = play(t, "anthropic", refusal("output_config: Extra inputs are not permitted"), good)
	f.turn(request)
	equal(t, "refused warning", warned(f.turn(request), "Extra inputs"), true)
	equal(t, "requests", len(f.server.Requests()), 3)

	broken := message("schema_enforcement_failed", block(0, emptyText, `"text":"{bad"`), block(1, toolUse))
	good.Usage = model.Usage{InputTokens: 1, OutputTokens: 1}
	turn := play(t, "anthropic", broken, good).turn(request)
	equal(t, "what is left", turn.Text+callsOf(turn), good.Text)
	equal(t, "both are paid for", turn.Usage, model.Usage{InputTokens: 76, CachedTokens: 5, OutputTokens: 10})
	play(t, "anthropic", broken).fails(passingFault, "discarded")
}

func TestAnUnknownStopReasonIsAFlaw(t *testing.T) {
	turn := play(t, "anthropic", message("tired", block(0, emptyText, `"text":"So"`))).turn(hello)
	equal(t, "flaw", turn.Flaw, model.UnknownFinish)
	equal(t, "warning", warned(turn, "tired"), true)
}

func TestASpendLimitIsNotRetried(t *testing.T) {
	limit := reply{Status: 429, Body: `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`}
	play(t, "anthropic", limit).fails(verdict{passingFault.code, "rate_limited", false}, "will not help")
}

func TestGatewaysCountClaudesTokensInTheirOwnWays(t *testing.T) {
	for _, c := range [][2]string{
		{`"input_tokens":20,"cache_read_input_tokens":80`, `"input_tokens":0,"cache_read_input_tokens":80`},
		{`"input_tokens":100`, `"input_tokens":20,"cache_read_input_tokens":80`},
		{`"input_tokens":100`, `"input_tokens":0,"cache_read_input_tokens":80,"cache_creation_input_tokens":20`},
		{`"input_tokens":100,"prompt_tokens":100`, `"cache_read_input_tokens":80`},
		{`"input_tokens":-1`, `"input_tokens":100,"cache_read_input_tokens":80,"total_tokens":105`},
	} {
		stream := providertest.Events(`{"type":"message_start","message":{"content":[{"type":"text","text":"Hi"}],"usage":{`+c[0]+`}}}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":5,`+c[1]+`}}`)
		usage := play(t, "anthropic", reply{SSE: stream}).turn(hello).Usage
		equal(t, string(jsontext.Of(c)), [3]int64{usage.InputTokens, usage.CachedTokens, usage.OutputTokens}, [3]int64{100, 80, 5})
	}
}
