package scenario

import (
	"fmt"
	"strings"
	"testing"

	"fruxon/internal/api"
)

func TestTheSummaryGivesTokensAndCostBeforeAndAfter(t *testing.T) {
	recording := func(turn api.RecordedTurn) api.Recording {
		return api.Recording{Runs: []api.RecordedRun{{Turns: []api.RecordedTurn{turn}}}}
	}
	now := recording(api.RecordedTurn{Text: "Hi", InputTokens: 120, OutputTokens: 30, Cost: 0.002})
	for want, before := range map[string]api.RecordedTurn{
		"| 0 | 110 → 150 | &#36;0.0010 → &#36;0.0020 |": {Text: "Hi", InputTokens: 100, OutputTokens: 10, Cost: 0.001},
		"| 0 | unknown → 150 | &#36;0.0020 |":           {Text: "Hi", Cost: 0.002},
		"| 0 | 150 | unknown → &#36;0.0020 |":           {Text: "Hi", InputTokens: 150, CostUnknown: true},
	} {
		result := Result{Name: "a", Passed: true, Recorded: "a.recording.yaml"}
		result.noteChange(new(recording(before)), now)
		if got := string(Verdict{Results: []Result{result}}.Summary()); !strings.Contains(got, "<code>a</code> "+want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestTheSummaryFitsAComment(t *testing.T) {
	var verdict Verdict
	for i := range 1000 {
		long := fmt.Sprint(i, strings.Repeat("@", 5000))
		verdict.Results = append(verdict.Results, Result{Name: long, Status: Failed, Failures: []string{long}, Stale: long})
	}
	if got := string(verdict.Summary()); len(got) > 65536 || !strings.Contains(got, "does not fit") {
		t.Errorf("got %d bytes, ending in %q", len(got), got[len(got)-100:])
	}
}
