package scenario

import (
	"encoding/json"
	"slices"
	"testing"

	"fruxon/internal/api"
)

func TestRunsBelongToTheirSteps(t *testing.T) {
	recording := api.Recording{Conversations: []api.RecordedConversation{
		{Conversation: api.Conversation{Step: 2, Turns: 3}}, {Conversation: api.Conversation{Step: 4, Turns: 2}},
	}}
	steps := []int{0, 1, 1, 1, 2, 3, 3, 4}
	for _, step := range steps {
		recording.Runs = append(recording.Runs, api.RecordedRun{Input: api.RunInput{Text: string(rune('a' + step))}})
	}
	var got []int
	for step := range stepsOf(recording) + 1 {
		for _, run := range runsOf(recording, step) {
			if run.Input.Text != string(rune('a'+step)) || stepOfRun(recording, len(got)) != step {
				t.Errorf("run %d is not of step %d", len(got), step)
			}
			got = append(got, step)
		}
	}
	if !slices.Equal(got, steps) {
		t.Errorf("got %v", got)
	}
}

func TestStateIncludes(t *testing.T) {
	for includes, want := range map[string]bool{`{"refunded": 5.0}`: true, `{"refunded": 6}`: false, `"shipped"`: true, `"lost"`: false} {
		problem, err := StateCheck{Includes: json.RawMessage(includes)}.problem(generousJudge{})
		if err != nil || (problem == "") != want {
			t.Errorf("%s: %q, %v", includes, problem, err)
		}
	}
}

func TestFreeTextIsNotCaptured(t *testing.T) {
	const schema = `{"properties": {"reason": {"enum": ["came broken"]}}}`
	for arguments, want := range map[string]string{
		`{"id": "A-1", "amount": 5, "why": "It is broken", "note": "broken"}`: `{"id":"A-1","amount":5}`,
		`{"reason": "came broken", "to": ["a@b.c"], "lines": ["Hi there"]}`:   `{"reason":"came broken","to":["a@b.c"]}`,
		`{"items": [{"sku": "x1", "about": "a lamp"}], "say": "壊れています"}`:      `{"items":[{"sku":"x1"}]}`,
		`{"text": "Hi"}`: ``,
	} {
		if got := stablePart(json.RawMessage(arguments), json.RawMessage(schema)); string(got) != want {
			t.Errorf("%s became %s", arguments, got)
		}
	}
}
