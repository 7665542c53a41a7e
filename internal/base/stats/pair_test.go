package stats

import (
	"slices"
	"testing"
)

func TestPairListsWhatMovedAndLeavesOutWhatDidNotRun(t *testing.T) {
	ran := func(scores ...float64) Case { return Case{Scores: scores} }
	baseline := Cases{ran(1, 1), ran(1, 1), ran(0, 0), ran(0, 0), ran(0.1, 0.2, 0.3), {Unrun: 2}}
	variant := Cases{ran(1, 0), ran(0, 0), ran(0, 1), ran(1, 1), ran(0.3, 0.2, 0.1), ran(1, 1)}
	got := Pair(baseline, variant, 1)
	regressed, improved := []Move{{1, 1, 0}, {0, 1, 0.5}}, []Move{{3, 0, 1}, {2, 0, 0.5}}
	if !slices.Equal(got.Regressed, regressed) || !slices.Equal(got.Improved, improved) || got.Cases != 5 || !got.Partial {
		t.Errorf("got %+v", got)
	}
}
