package stats

import (
	"cmp"
	"slices"
)

// Paired is a variant against the baseline, with the cases that moved.
type Paired struct {
	Comparison
	Partial   bool   // Some trials of either could not run.
	Regressed []Move // The largest move is first. Only the verdict tells these from chance.
	Improved  []Move // The same.
}

// Move is a case whose mean score differs from the baseline's.
type Move struct {
	Case     int // Its place among the cases.
	From, To float64
}

// Pair compares two variants on each case that ran under both. They must have the same cases, in the same order.
// comparisons is how many variants are compared with that baseline.
func Pair(baseline, variant Cases, comparisons int) Paired {
	paired := Paired{Partial: baseline.Count().Partial() || variant.Count().Partial()}
	var differences []float64
	for at := range baseline {
		before, after := baseline[at].Scores, variant[at].Scores
		if len(before) == 0 || len(after) == 0 {
			continue
		}
		move := Move{Case: at, From: Mean(before), To: Mean(after)}
		differences = append(differences, move.To-move.From)
		switch size := move.size(); {
		case size < 0:
			paired.Regressed = append(paired.Regressed, move)
		case size > 0:
			paired.Improved = append(paired.Improved, move)
		}
	}
	slices.SortStableFunc(paired.Regressed, func(a, b Move) int { return cmp.Compare(a.size(), b.size()) })
	slices.SortStableFunc(paired.Improved, func(a, b Move) int { return cmp.Compare(b.size(), a.size()) })
	paired.Comparison = Compare(differences, comparisons)
	return paired
}

// size is in the units of the test, so that a case is listed exactly when the test counts it.
func (m Move) size() int64 { return inUnits(m.To - m.From) }
