package reply_test

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/reply"
)

// client streams its chunks, and returns its turn with them as the text.
type client struct {
	chunks []string
	turn   model.Turn
}

func (c *client) Next(_ context.Context, _ model.Request, onText func(string)) (model.Turn, error) {
	for _, chunk := range c.chunks {
		onText(chunk)
	}
	turn := c.turn
	turn.Text = strings.Join(c.chunks, "")
	return turn, nil
}

var withTools = model.Request{Tools: []model.Tool{{Name: "orders__lookup"}}}

func next(t *testing.T, wrapped model.Model, request model.Request) (turn model.Turn, heard []string) {
	t.Helper()
	turn, err := wrapped.Next(t.Context(), request, func(delta string) { heard = append(heard, delta) })
	if err != nil {
		t.Fatal(err)
	}
	return turn, heard
}

func read(t *testing.T, request model.Request, given model.Turn, chunks ...string) (model.Turn, string) {
	t.Helper()
	turn, heard := next(t, reply.Wrap(&client{chunks, given}), request)
	return turn, strings.Join(heard, "")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

const lookup = `{"name":"orders__lookup","arguments":{"id":7}}`

func TestThinkingLeavesTheReply(t *testing.T) {
	for _, content := range []string{
		"<think>No.</think>\n\nIt is lost.", " \n<thinking>\nNo.\n</thinking>It is lost.", "[THINK]No.[/THINK]It is lost.",
		"◁think▷No.◁/think▷It is lost.", "<think></think><think>No.</think> It is lost.", "<|channel>thought\nNo.<channel|>It is lost.",
		"<|channel|>analysis<|message|>No.<|end|><|start|>assistant<|channel|>final<|message|>It is lost.",
	} {
		turn, heard := read(t, withTools, model.Turn{}, strings.Split(content, "")...)
		equal(t, content, turn, model.Turn{Text: "It is lost.", Thinking: "No."})
		equal(t, content, heard, "It is lost.")
	}
	turn, _ := read(t, withTools, model.Turn{Thinking: "First."}, "Well.\n<think>"+lookup+"</think>\nLost.")
	equal(t, "within the reply", turn, model.Turn{Text: "Well.\nLost.", Thinking: "First.\n\n" + lookup})
	turn, _ = read(t, withTools, model.Turn{Stop: model.StopLength}, "<think> so it</thi")
	equal(t, "cut short", turn, model.Turn{Thinking: "so it</thi", Stop: model.StopLength})
}

func TestThinkingThatTheTemplateOpened(t *testing.T) {
	for _, thought := range []string{"No.\n", "No.", "No. ", "Perhaps\n<tool_call>" + lookup + "</tool_call>\n"} {
		turn, heard := read(t, withTools, model.Turn{}, thought+"</think>\n\nIt is lost.")
		equal(t, thought, []string{turn.Text, turn.Thinking}, []string{"It is lost.", strings.TrimSpace(thought)})
		equal(t, thought, strings.HasSuffix(heard, "It is lost.") && !strings.Contains(heard, "No"), true)
	}
	wrapped := reply.Wrap(&client{chunks: []string{"No.", "</think>", "It is", " lost."}})
	turn, heard := next(t, wrapped, withTools)
	equal(t, "first turn", []any{turn.Text, len(turn.Warnings), heard}, []any{"It is lost.", 1, []string{"No.", "\n\n", "It is", " lost."}})
	turn, heard = next(t, wrapped, withTools)
	equal(t, "second turn", []any{turn.Text, len(turn.Warnings), heard}, []any{"It is lost.", 0, []string{"It is", " lost."}})
}

func TestAReplyThatOnlyShowsATagIsUntouched(t *testing.T) {
	for _, content := range []string{
		"  Plain, 1 < 2 [a] ◁ <thi", "Models write <think>a thought</think> first.", "It ends at </think> and goes on.", "It ends at </think>",
		"<think> is a tag.", "Use `</think>`.", "``a`</think>``", "```\n<think>a</think>\n<tool_call>" + lookup + "\n```", "~~~\nx</think>\n~~~",
		`{"raw":"<think>a</think>","end":"\"x</think>Y"}`, `{"raw":"<tool_call>{\"name\":\"orders__lookup\"}"}`, "So:\n\n    <think>a</think>",
		"A tag:\n<think>\nopens it.", "The <tool_call> tag wraps orders__lookup.", `Write <tool_call>{"name":"f"}</tool_call> for it.`,
		`{"name":"Ada","arguments":[]}`, `{"name":"orders__lookup","healthy":true}`, "Like so:\n```json\n" + lookup + "\n```",
		lookup + "\nis what I would send.", `{"name":"orders__lookup","description":"Finds.","parameters":{}}`, "orders__lookup(id) finds one.",
	} {
		turn, heard := read(t, withTools, model.Turn{}, strings.Split(content, "")...)
		equal(t, content, turn, model.Turn{Text: content})
		equal(t, content, heard, content)
	}
	for content, request := range map[string]model.Request{
		"<reasoning>a</reasoning>b": {System: "Explain in <reasoning> tags."},
		"<tool_call>" + lookup:      {},
		lookup:                      {Tools: withTools.Tools, Output: &model.Output{Schema: json.RawMessage(`{"required":["name"]}`)}},
	} {
		turn, _ := read(t, request, model.Turn{}, content)
		equal(t, "asked for", turn, model.Turn{Text: content})
	}
}

func TestACallWrittenAsText(t *testing.T) {
	for _, call := range []string{
		"<tool_call>" + lookup + "</tool_call>", "<tool_call>\n<function=orders__lookup>\n<parameter=id>7", "<tool_call>made_up\n<arg_key>id",
		"[TOOL_CALLS]orders__lookup[ARGS]{}", "[TOOL_CALLS] [" + lookup + "]", "<|python_tag|>" + lookup, `<function=orders__lookup>{"id":7}`,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>orders__lookup", "<function_calls>\n<invoke name=\"orders__lookup\">",
		"<|channel|>commentary to=functions.orders__lookup", "```tool_code\nlookup(id=7)\n```",
		lookup, "[" + lookup + "]", lookup + "\n" + lookup, "```json\n" + lookup + "\n```", `{"parameters":{"id":7},"name":"lookup"}`,
		`{"tool_calls":[{"type":"function","function":` + lookup + `}]}`, "[orders__lookup(id=7)]", `orders__lookup {"id":7}`,
	} {
		turn, heard := read(t, withTools, model.Turn{}, strings.Split("<think>Hm.</think>\n"+call+"\n", "")...)
		equal(t, call, []any{turn.WrittenCall, turn.Flaw, turn.Text, heard, len(turn.Warnings)}, []any{call, model.CallAsText, "", "", 1})
	}
	for before, call := range map[string]string{"I will look. ": "<tool_call>" + lookup, "I will look.\n": lookup} {
		turn, heard := read(t, withTools, model.Turn{}, before+call)
		equal(t, "after text", []string{turn.Text, heard, turn.WrittenCall}, []string{before, before, call})
	}
	calls := []model.ToolCall{{Name: "orders__lookup"}}
	turn, _ := read(t, withTools, model.Turn{ToolCalls: calls}, lookup)
	equal(t, "beside a real call", turn, model.Turn{Text: lookup, ToolCalls: calls})
}

func TestAnEmptyReplyIsAFlaw(t *testing.T) {
	for _, content := range []string{"", " \n", "<think>Hm.</think>\n", "<think>Hm."} {
		turn, heard := read(t, withTools, model.Turn{}, content)
		equal(t, content, []any{turn.Flaw, turn.Text, heard, len(turn.Warnings)}, []any{model.EmptyReply, "", "", 1})
	}
}

func TestARepeatedCallCountsOnce(t *testing.T) {
	call := func(id, name, arguments string) model.ToolCall {
		return model.ToolCall{ID: id, Name: name, Arguments: json.RawMessage(arguments)}
	}
	distinct := []model.ToolCall{
		call("a", "f", `{"n":9007199254740993,"m":1}`), call("a", "f", `{"n":9007199254740992,"m":1}`),
		call("b", "f", `{}`), call("b", "g", `{}`), call("c", "f", `{}`), call("", "f", `{}`), call("", "f", `{}`),
	}
	repeats := []model.ToolCall{call("a", "f", `{"m": 1, "n": 9007199254740993}`), call("b", "g", `{ }`)}
	turn, _ := read(t, withTools, model.Turn{ToolCalls: slices.Concat(distinct, repeats)})
	equal(t, "calls", turn.ToolCalls, distinct)
}

func TestCountsThatCannotBeRight(t *testing.T) {
	for given, want := range map[model.Usage]model.Usage{
		{InputTokens: 9, OutputTokens: -1}:                                         {},
		{InputTokens: math.MaxInt32, OutputTokens: 1}:                              {},
		{InputTokens: 9, OutputTokens: 2, CachedTokens: -1, ThinkingTokens: 5}:     {InputTokens: 9, OutputTokens: 2, ThinkingTokens: 2},
		{InputTokens: 9, CachedTokens: 5, CacheWriteTokens: 5, WebSearchCalls: -1}: {InputTokens: 9, CachedTokens: 5, CacheWriteTokens: 4},
	} {
		turn, _ := read(t, withTools, model.Turn{Usage: given}, "Hi")
		equal(t, "usage", turn.Usage, want)
	}
}

func TestChunkingNeverChangesTheOutcome(t *testing.T) {
	pieces := []string{
		"<think>", "</think>", "<thinking>", "</thinking>", "◁think▷", "◁/think▷", "<tool_call>", "[TOOL_CALLS]", lookup, "orders__lookup", "<thi",
		"\n", "\n", " ", "`", "```", "json", `"`, `\`, "{", "[", "(", ")", "<", "word", "It.", "é", `{"name":`, strings.Repeat(" ", 250),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var content string
		for range random.IntN(10) {
			content += pieces[random.IntN(len(pieces))]
		}
		var chunks []string
		for rest := content; rest != ""; {
			size := min(1+random.IntN(9), len(rest))
			chunks, rest = append(chunks, rest[:size]), rest[size:]
		}
		want, _ := read(t, withTools, model.Turn{}, content)
		got, heard := read(t, withTools, model.Turn{}, chunks...)
		// Only thinking that nothing opened can be streamed before it is known.
		leaked := strings.Contains(strings.Join(got.Warnings, ""), "no opening tag")
		if heard != got.Text && (!leaked || !strings.HasSuffix(heard, got.Text)) {
			t.Fatalf("%q: streamed %q of %q", chunks, heard, got.Text)
		}
		got.Warnings, want.Warnings = nil, nil
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q:\n got %#v\nwant %#v", chunks, got, want)
		}
	}
}

func TestLongStreamsTakeLinearMemory(t *testing.T) {
	const repeats = 20_000
	for opening, chunk := range map[string]string{
		"": " ", "<think>": "word ", "<tool_call>": "word ", "a": "<", "b": "\n" + `{"args":1}`, "c": "\n<think>a</think>", "d": " <tool_call>{",
	} {
		var before, after runtime.MemStats
		chunks := append([]string{opening}, slices.Repeat([]string{chunk}, repeats)...)
		runtime.ReadMemStats(&before)
		read(t, withTools, model.Turn{}, chunks...)
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / repeats; each > 1024 {
			t.Errorf("%q allocates %d bytes for each chunk", chunk, each)
		}
	}
}
