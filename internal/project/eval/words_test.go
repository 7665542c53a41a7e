package eval

import (
	"fmt"
	"strings"
	"testing"
)

func TestARateIsRoundedOnce(t *testing.T) {
	for trials := 1; trials <= 300; trials++ {
		for passes := range trials + 1 {
			if 2000*passes%trials == 0 {
				continue // An exact half may go either way.
			}
			want := fmt.Sprintf("%g%%", float64((2000*passes+trials)/(2*trials))/10)
			if got := Percent(share(float64(passes) / float64(trials))); got != want {
				t.Fatalf("%d of %d is %s, want %s", passes, trials, got, want)
			}
		}
	}
}

func TestARateOfPartOfTheTrialsSaysSo(t *testing.T) {
	result := Result{
		Variants:    []Variant{{Name: "old", PassRate: 0.9091, PassK: []float64{0.9091}, Passes: 10, Failures: 1, Errors: 29}},
		Comparisons: []Comparison{{Partial: true}},
	}
	junit, err := result.JUnit()
	if err != nil {
		t.Fatal(err)
	}
	for _, shown := range []string{string(junit), string(result.Summary())} {
		if strings.Count(shown, "90.9% (only 11 of 40 ran)") != max(strings.Count(shown, "90.9%"), 1) ||
			!strings.Contains(shown, "only the trials that ran") {
			t.Errorf("it is not marked in:\n%s", shown)
		}
	}
}

func TestTheSummaryCountsWhatItLeavesOutAndWritesPlainAmounts(t *testing.T) {
	result := Result{
		Variants:    []Variant{{PassK: []float64{1}, Cost: Cost{PerTrial: 0.000070004}}, {PassK: []float64{0}}},
		Comparisons: []Comparison{{Regressed: 4, Moved: []Move{{Case: "a"}}}},
	}
	if shown := string(result.Summary()); !strings.Contains(shown, "3 more moved") || !strings.Contains(shown, "| 0.00007 |") {
		t.Error(shown)
	}
}
