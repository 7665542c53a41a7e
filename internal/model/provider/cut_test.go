package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fruxon/internal/base/jsontext"
)

func TestAnAnswerAssemblesAlikeHoweverItIsCut(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"{", "}", "{}", `"`, `\`, " ", "\n", "é", "🦊", "data: ", "[DONE]"}), 0, 12)
	lengths := rapid.SliceOfN(rapid.IntRange(1, 5), 1, 8)
	for seed := range 150 {
		text := "a" + strings.Join(pieces.Example(seed), "")
		arguments := fmt.Sprintf(`{"a":{},"b":[{"c":%s},{}]}`, jsontext.Of(text))
		cuts := lengths.Example(seed)
		cut := func(whole, event string) (events []string) {
			for rest := []rune(whole); len(rest) > 0; {
				n := min(cuts[len(events)%len(cuts)], len(rest))
				events, rest = append(events, fmt.Sprintf(event, jsontext.Of(string(rest[:n])))), rest[n:]
			}
			return events
		}
		for id, stream := range map[string][][]string{
			"openai": {
				cut(text, `{"choices":[{"delta":{"content":%s}}]}`),
				cut(arguments, `{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":%s}}]}}]}`),
				{"[DONE]"},
			},
			"anthropic": {
				{`{"type":"content_block_start","index":0,"content_block":{"type":"text"}}`},
				cut(text, `{"type":"content_block_delta","index":0,"delta":{"text":%s}}`),
				{`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c","name":"f","input":{}}}`},
				cut(arguments, `{"type":"content_block_delta","index":1,"delta":{"partial_json":%s}}`),
				{`{"type":"message_stop"}`},
			},
		} {
			turn := play(t, id, events(slices.Concat(stream...)...)).turn(hello)
			if turn.Text != text || len(turn.ToolCalls) != 1 || string(turn.ToolCalls[0].Arguments) != arguments {
				t.Fatalf("%s: %q and %s, cut by %v, gave %q and %s", id, text, arguments, cuts, turn.Text, callsOf(turn))
			}
		}
	}
}
