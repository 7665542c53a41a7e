package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

const (
	messageStart = `{"type":"message_start","message":{"content":[],"usage":{"input_tokens":10,"cache_read_input_tokens":5,"output_tokens":1}}}`
	overloaded   = `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	emptyText    = `"type":"text","text":""`
	toolUse      = `"type":"tool_use","id":"t1","name":"f","input":{}`
	search       = `"type":"server_tool_use","id":"s1","name":"web_search","input":{}`
)

// block is the events of one content block.
func block(index int, opening string, deltas ...string) []string {
	all := []string{fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, opening)}
	for _, fields := range deltas {
		all = append(all, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, index, fields))
	}
	return append(all, `{"type":"ping"}`, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
}

func message(stop string, blocks ...[]string) reply {
	return events(slices.Concat([]string{messageStart, `{"type":"a_new_event"}`}, slices.Concat(blocks...), []string{
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"input_tokens":70,"output_tokens":9}}`, `{"type":"message_stop"}`})...)
}

func TestBlocksGoBackUnchangedAndInOrder(t *testing.T) {
	turn := play(t, "anthropic", message("tool_use",
		block(0, `"type":"thinking","thinking":""`, `"thinking":"I <"`, `"thinking":"see"`, `"signature":"c2ln"`),
		block(1, `"type":"redacted_thinking","data":"xyz"`),
		block(2, search, `"partial_json":"{\"query\":"`, `"partial_json":"\"go\"}"`),
		block(3, `"type":"web_search_tool_result","tool_use_id":"s1","content":[{"encrypted_content":"e"}]`),
		block(4, emptyText, `"citation":{"url":"u"}`, `"text":"Found."`),
		block(5, `"type":"a_new_block","n":9007199254740993`),
		block(6, emptyText),
		block(7, toolUse+`,"caller":{"type":"direct"}`, `"partial_json":""`),
	)).turn(hello)
	equal(t, "thinking", turn.Thinking, "I <see")
	equal(t, "calls", callsOf(turn), "t1:f{}")
	equal(t, "usage", turn.Usage, model.Usage{InputTokens: 75, CachedTokens: 5, OutputTokens: 9})

	turn.ToolCalls[0].ID = "renamed"
	resumed := play(t, "anthropic")
	resumed.turn(answered(turn))
	resumed.sent("messages.1.content", `[
		{"type":"thinking","thinking":"I <see","signature":"c2ln"},
		{"type":"redacted_thinking","data":"xyz"},
		{"type":"server_tool_use","id":"s1","name":"web_search","input":{"query":"go"}},
		{"type":"web_search_tool_result","tool_use_id":"s1","content":[{"encrypted_content":"e"}]},
		{"type":"text","text":"Found.","citations":[{"url":"u"}]},
		{"type":"a_new_block","n":9007199254740993},
		{"type":"tool_use","id":"renamed","name":"f","input":{},"caller":{"type":"direct"}}]`)
	resumed.sent("messages.2.content.0.tool_use_id", `"renamed"`)
}

func TestAPausedSearch(t *testing.T) {
	f := start(t, provider.Config{ID: "anthropic", BuiltInTools: []string{"web_search"}},
		message("pause_turn", block(0, emptyText, `"text":"Wait."`), block(1, search)),
		message("end_turn", block(0, `"type":"web_search_tool_result","tool_use_id":"s1","content":{"error_code":"unavailable"}`)))
	paused := f.turn(hello)
	equal(t, "stop", paused.Stop, model.StopPaused)
	f.sent("tools.0.type", `"web_search_20250305"`)

	rest := f.turn(model.Request{Messages: []model.Message{model.UserText("Hello"), {Turn: &paused}}})
	f.sent("messages.1.content.1", "{"+search+"}")
	equal(t, "warning", warned(rest, "search failed: unavailable"), true)

	f.turn(model.Request{Messages: []model.Message{model.UserText("Hello"), {Turn: &paused}, {Turn: &rest}, model.UserText("More")}})
	f.sent("messages.1.content.2.type", `"web_search_tool_result"`)

	f.turn(model.Request{Messages: []model.Message{model.UserText("Hello"), {Turn: &paused}, model.UserText("Never mind")}})
	f.sent("messages.1.content", `[{"type":"text","text":"Wait."}]`)
}

func TestATurnCutShortKeepsNothingHalfWritten(t *testing.T) {
	for reason, want := range map[string]model.Stop{"max_tokens": model.StopLength, "refusal": model.StopRefused} {
		turn := play(t, "anthropic", message(reason, block(0, emptyText, `"text":"So"`), block(1, toolUse, `"partial_json":"{\"a"`),
			block(2, `"type":"thinking"`, `"thinking":"Hm"`))).turn(hello)
		equal(t, "stop", turn.Stop, want)
		equal(t, "calls", callsOf(turn), "")
		equal(t, "blocks", string(turn.Opaque), `[{"type":"text","text":"So"}]`)
	}
}

func TestMessagesBrokenStreams(t *testing.T) {
	play(t, "anthropic", reply{SSE: "event: error\ndata: " + overloaded + "\n\n"}).fails(passingFault, "Overloaded")
	play(t, "anthropic", events(append(block(0, emptyText, `"text":"Hi"`), overloaded)...)).fails(passingFault, "Overloaded")
	play(t, "anthropic", events(block(0, toolUse)...)).fails(passingFault, "truncated")
	play(t, "anthropic", events(block(0, emptyText, `"text":"Hi"`)[1])).fails(passingFault, "had not begun")
	play(t, "anthropic", events(append(block(0, toolUse), messageStart)...)).fails(passingFault, "second answer")
	play(t, "anthropic", events(`{"type":"message_stop"}`)).fails(passingFault, "without an answer")
	play(t, "anthropic", events(`{"type":"error","error":{"type":"rate_limit_error","message":"Slow"}}`)).
		fails(verdict{exitcode.Server, "rate_limited", true}, "Slow")
}

func TestAMessageThatIsNotStreamed(t *testing.T) {
	turn := play(t, "anthropic", reply{Body: `{"content":[{"type":"text","text":"Hi"},{"type":"tool_use","id":"t","name":"f","input":{"n":1}}],
		"stop_reason":"tool_use","usage":{"input_tokens":3}}`}).turn(hello)
	equal(t, "turn", fmt.Sprint(turn.Text, " ", callsOf(turn), " ", turn.Usage.InputTokens), `Hi t:f{"n":1} 3`)
}

func TestThinkingSettings(t *testing.T) {
	for _, c := range []struct {
		settings                model.Settings
		thinking, effort, limit string
	}{
		{model.Settings{}, "", "", "16384"},
		{model.Settings{ReasoningEffort: "high"}, `{"type":"adaptive","display":"summarized"}`, `"high"`, "32000"},
		{model.Settings{ReasoningEffort: "none", MaxTokens: 9}, `{"type":"disabled"}`, "", "9"},
		{model.Settings{ThinkingBudget: 20000}, `{"type":"enabled","budget_tokens":20000}`, "", "28192"},
	} {
		f := start(t, provider.Config{ID: "anthropic", Settings: c.settings})
		f.turn(hello)
		f.sent("thinking", c.thinking)
		f.sent("output_config.effort", c.effort)
		f.sent("max_tokens", c.limit)
		equal(t, "version", f.server.Requests()[0].Header.Get("Anthropic-Version"), "2023-06-01")
	}
}

func TestPromptCachingUsesAtMostFourPoints(t *testing.T) {
	said := model.Message{Turn: &model.Turn{Text: "Yes"}}
	request := model.Request{System: "Be brief.", Tools: []model.Tool{{Name: "a"}, {Name: "b"}},
		Messages: []model.Message{model.UserText("1"), said, model.UserText("2"), said, model.UserText("3")}}
	f := play(t, "anthropic")
	f.turn(request)
	for _, path := range []string{"tools.1", "system.0", "messages.2.content.0", "messages.4.content.0"} {
		f.sent(path+".cache_control", `{"type":"ephemeral"}`)
	}
	equal(t, "points", strings.Count(string(f.server.Requests()[0].Body), "cache_control"), 4)

	f = start(t, provider.Config{ID: "anthropic", Settings: model.Settings{PromptCaching: new(false)}})
	f.turn(request)
	equal(t, "points when off", strings.Count(string(f.server.Requests()[0].Body), "cache_control"), 0)
}

func TestAnotherProvidersConversation(t *testing.T) {
	request := withResults(
		model.ToolResult{CallID: "functions.f:0", Name: "f", Images: []model.Image{picture}},
		model.ToolResult{CallID: "b", Name: "g", Text: "No.", IsError: true})
	request.Messages = append(request.Messages, model.Message{Turn: &model.Turn{Text: " "}}, model.Message{})
	f := play(t, "anthropic")
	f.turn(request)
	f.sent("messages.1.content.1", `{"type":"tool_use","id":"b","name":"g","input":{}}`)
	f.sent("messages.2.content.0.content", `[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"cG5n"}}]`)
	f.sent("messages.2.content.1.is_error", "true")
	f.sent("messages.2.content.2.text", `"(empty message)"`)
	equal(t, "illegal id is sent", strings.Contains(string(f.server.Requests()[0].Body), "functions.f:0"), false)
}
