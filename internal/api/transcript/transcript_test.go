package transcript

import (
	"encoding/json"
	"slices"
	"testing"

	"fruxon/internal/api"
)

func run(callID, arguments, result, reply string) []Line {
	tool := api.TracedTool{ToolKey: api.ToolKey{IntegrationID: "shop", ID: "find"}}
	call := api.Step{
		ID: callID, ToolTrace: &api.ToolTrace{Tool: tool, Parameters: json.RawMessage(arguments)},
		HITLTrace: json.RawMessage(`{"outcome":"approved"}`), Result: &api.Value{StrValue: result},
	}
	first := &api.ModelTrace{Model: callID, SystemInstructions: json.RawMessage(`"Help."`), UserMessage: "Hello"}
	return Of([]api.Step{
		{ID: "1", LLMStepTrace: first, Steps: []api.Step{call}},
		{ID: "2", LLMStepTrace: &api.ModelTrace{}, Result: &api.Value{StrValue: reply}},
	})
}

func TestATraceIsToldInOrder(t *testing.T) {
	want := []Line{
		{System, "1", "", "Help."}, {User, "1", "", "Hello"}, {Call, "c", "shop__find", "{}"},
		{Gate, "c", "shop__find", "approved"}, {Result, "c", "shop__find", "none"}, {Reply, "2", "", "Sorry."},
	}
	got := run("c", "{}", "none", "Sorry.")
	if !slices.Equal(got, want) || !slices.Equal(WithoutSystem(got), want[1:]) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyWhatWasSaidOrDoneDiffers(t *testing.T) {
	base := run("c", `{"a":1,"b":2}`, "one", "Yes.")
	for name, c := range map[string]struct {
		other  []Line
		at     int
		differ bool
	}{
		"ids, model and key order": {run("d", `{"b": 2, "a": 1}`, "one", "Yes."), 6, false},
		"arguments":                {run("c", `{"a":1,"b":3}`, "two", "No."), 2, true},
		"result":                   {run("c", `{"a":1,"b":2}`, "two", "Yes."), 4, true},
		"cut short":                {base[:5], 5, true},
		"empty":                    {nil, 0, true},
	} {
		for _, pair := range [][2][]Line{{base, c.other}, {c.other, base}} {
			if at, differ := FirstDifference(pair[0], pair[1]); at != c.at || differ != c.differ {
				t.Errorf("%s: got %d, %t", name, at, differ)
			}
		}
	}
}
