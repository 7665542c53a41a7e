package scripted

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// conversation spells messages as u for the user, m for the model and r for results.
func conversation(letters string) model.Request {
	kinds := map[rune]model.Message{'u': model.UserText("Hi"), 'm': {Turn: &model.Turn{}}, 'r': {Results: []model.ToolResult{{}}}}
	var request model.Request
	for _, letter := range letters {
		request.Messages = append(request.Messages, kinds[letter])
	}
	return request
}

func TestTheConversationSaysWhichTurnIsDue(t *testing.T) {
	script := Model{Script: []model.ScriptedTurn{{Text: "first"}, {Text: "second"}}}
	for letters, want := range map[string]string{"u": "first", "umr": "second", "umu": "second", "umrmu": "first", "umrmumr": "second", "umrmumrmu": "first"} {
		if turn, err := script.Next(t.Context(), conversation(letters), func(string) {}); err != nil || turn.Text != want {
			t.Errorf("%s: want %q, got %q, %v", letters, want, turn.Text, err)
		}
	}
	_, err := script.Next(t.Context(), conversation("umrmr"), func(string) {})
	if !exitcode.Is(err, exitcode.Validation) || !exitcode.HasReason(err, "script_exhausted") {
		t.Errorf("want script_exhausted, got %v", err)
	}
}

func TestAnEmptyScriptEchoesInPieces(t *testing.T) {
	request := conversation("um")
	request.Messages = append(request.Messages, model.UserText("one two three four"))
	var deltas []string
	turn, err := Model{}.Next(t.Context(), request, func(delta string) { deltas = append(deltas, delta) })
	if err != nil || turn.Text != "one two three four" || strings.Join(deltas, "|") != "one two |three |four" || turn.Usage != (model.Usage{}) {
		t.Errorf("got %+v, %q, %v", turn, deltas, err)
	}
}

func TestCalls(t *testing.T) {
	request := conversation("u")
	request.Tools = []model.Tool{{Name: "a__get"}, {Name: "a__list"}, {Name: "b__list"}}
	script := Model{Script: []model.ScriptedTurn{{ToolCalls: []model.ScriptedCall{
		{Name: "get", Arguments: json.RawMessage(`{"n":9007199254740993}`)}, {Name: "list"}, {Name: "b__list"}, {Name: "other", Arguments: json.RawMessage("[1]")},
	}}}}
	turn, err := script.Next(t.Context(), request, func(string) {})
	var got string
	for _, call := range turn.ToolCalls {
		got += call.Name + string(call.Arguments) + call.Malformed + " "
	}
	if want := `a__get{"n":9007199254740993} list{} b__list{} other{}[1] `; err != nil || got != want {
		t.Errorf("want %s, got %s, %v", want, got, err)
	}
}
