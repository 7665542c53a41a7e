package report

import (
	"strings"
	"testing"

	"fruxon/internal/project/eval"
)

func TestWhatStopsAMergeComesFirst(t *testing.T) {
	better, worse := eval.Comparison{Variant: "b", Verdict: "better"}, eval.Comparison{Variant: "c", Verdict: "worse"}
	for want, result := range map[string]eval.Result{
		"bad c is worse than a":             {Comparisons: []eval.Comparison{better, worse}},
		"bad 1 of 9 trials could not run":   {Comparisons: []eval.Comparison{better}, Planned: 9, Variants: []eval.Variant{{Errors: 1}}},
		"bad a is below a pass rate of 90%": {Comparisons: []eval.Comparison{better}, MinPassRate: 0.9},
		"good b is better than a":           {Comparisons: []eval.Comparison{better}},
		"warn No clear difference from a":   {Comparisons: []eval.Comparison{{Verdict: "inconclusive"}}},
	} {
		result.Variants = append([]eval.Variant{{Name: "a", PassRate: 0.5}}, result.Variants...)
		if tone, headline := judge(result); tone+" "+headline != want {
			t.Errorf("got %s %s, want %s", tone, headline, want)
		}
	}
}

func TestALongTextIsCutAndCounted(t *testing.T) {
	page := &Page{longestText: 5}
	long := strings.Repeat("é", 10)
	if first, again := page.text(long), page.text(long); first != again || page.Cut != 1 {
		t.Errorf("kept at %d and %d, and %d counted", first, again, page.Cut)
	}
	if got := page.Texts[1]; got != "éé\n[16 more bytes are left out]" {
		t.Errorf("got %q", got)
	}
}

func TestAFullReportKeepsEveryCaseAndSaysWhatIsLeftOut(t *testing.T) {
	found := eval.Report{
		Result: eval.Result{Trials: 1, Variants: make([]eval.Variant, 2)}, Cases: []eval.Case{{Name: "steady"}, {Name: "regressed"}},
	}
	for _, status := range []string{eval.Passed, eval.Passed, eval.Passed, eval.Failed} {
		found.Trials = append(found.Trials, eval.Trial{Status: status, Records: []string{"r"}})
	}
	page := &Page{longestText: longestOfMany, size: mostBytes}
	page.addCase(found, 0)
	page.addCase(found, 1)
	page.fetch(t.Context(), nil)
	if page.LeftOut != 4 || len(page.Rows) != 2 || page.Rows[0].Name != "regressed" || page.Conversations[0].Missing == "" {
		t.Errorf("got %+v", page)
	}
}
