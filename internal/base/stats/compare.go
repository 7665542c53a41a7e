package stats

import (
	"math"
	"slices"
)

// Verdict says how a variant stands to the baseline.
type Verdict string

// The verdicts. Inconclusive does not mean equal: see Comparison.Detectable.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Inconclusive Verdict = "inconclusive"
)

// power is the chance of finding a change of Comparison.Detectable, if the change left the spread as it is.
const power = 0.8

// Comparison is a variant against the baseline. All but Difference is corrected for the number of comparisons.
type Comparison struct {
	Difference float64    // the mean over cases
	Interval   [2]float64 // 95%; it holds 0 exactly when the verdict is Inconclusive
	PValue     float64    // two-sided; there is a verdict when it is under 0.05
	Detectable float64    // about the smallest change that these cases could show; 1 if they are too few for any
	Verdict    Verdict
	Cases      int
}

// Compare judges differences, each a case's mean score less the baseline's, on a scale of 0 to 1.
// comparisons is how many variants are compared with that baseline. A difference that is no number is left out.
func Compare(differences []float64, comparisons int) Comparison {
	differences = onScale(differences)
	tests := float64(max(comparisons, 1))
	level := alpha / tests // Bonferroni's correction
	p := signFlipP(differences)
	c := Comparison{Difference: Mean(differences), PValue: min(p*tests, 1), Verdict: Inconclusive, Cases: len(differences)}
	switch {
	case p < level && c.Difference > 0:
		c.Verdict = Better
	case p < level && c.Difference < 0:
		c.Verdict = Worse
	}

	centre, standardError := paddedMean(differences)
	margin := twoSidedZ(level) * standardError
	c.Interval = [2]float64{max(centre-margin, -1), min(centre+margin, 1)}
	if holdsZero := c.Interval[0] <= 0 && c.Interval[1] >= 0; holdsZero != (c.Verdict == Inconclusive) {
		c.moveNearEnd(p, level)
	}
	c.Detectable = detectable(differences, standardError, level)
	return c
}

// onScale returns the differences that are numbers, held to -1..1, and sorted so that their order changes nothing.
func onScale(differences []float64) []float64 {
	kept := make([]float64, 0, len(differences))
	for _, d := range differences {
		if !math.IsNaN(d) {
			kept = append(kept, min(max(d, -1), 1))
		}
	}
	slices.Sort(kept)
	return kept
}

// paddedMean is the mean and its standard error, had one more case been wholly won and one wholly lost (Bonett and Price, 2012).
// So cases that all agree do not pass for certainty about those that were not tried.
func paddedMean(differences []float64) (mean, standardError float64) {
	padded := append(slices.Clone(differences), -1, 1)
	return Mean(padded), math.Sqrt(sumOfSquares(padded)) / float64(len(padded))
}

// moveNearEnd settles a close call for the exact test: the interval's end nearest to 0 goes where the p-value puts it.
func (c *Comparison) moveNearEnd(p, level float64) {
	size := math.Abs(c.Difference)
	end := -1.0
	if p < 1 {
		end = max(size*(1-twoSidedZ(level)/twoSidedZ(p)), -1)
	}
	if c.Difference > 0 {
		c.Interval[0] = end
	} else {
		c.Interval[1] = -end
	}
}

// detectable is about 2.8 standard errors, but no less than it takes for the exact test to give any verdict.
func detectable(differences []float64, standardError, level float64) float64 {
	fewest := math.Floor(math.Log2(2/level)) + 1 // of cases that all move one way: 6 for one comparison
	n := float64(len(differences))
	if n < fewest {
		return 1
	}
	var moves []float64
	for _, d := range differences {
		if inUnits(d) != 0 {
			moves = append(moves, math.Abs(d))
		}
	}
	usualMove := 1.0
	if len(moves) > 0 {
		usualMove = Mean(moves)
	}
	errors := twoSidedZ(level) + twoSidedZ(2*(1-power))
	return min(max(errors*standardError, fewest*usualMove/n), 1)
}
