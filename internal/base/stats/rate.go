// Package stats says how often an agent passes, and whether one version of it is better than another.
// The case is the unit throughout, as the trials of one case are alike. docs/statistics.md has the methods.
package stats

import "math"

// alpha is the chance of a wrong answer that an interval or a verdict allows.
const alpha = 0.05

// Tally is one case under one variant. Trials counts those that could run, and may be 0.
type Tally struct {
	Passes, Trials int
}

// Rate is how often a variant passes.
type Rate struct {
	Mean     float64    // the mean of the cases' own rates
	Interval [2]float64 // 95%, clustered by case
	PassK    []float64  // PassK[k-1] is the chance that k trials of a case all pass
}

// PassRate summarizes cases that were each meant to run trials times. A case with no trial counts for nothing.
func PassRate(cases []Tally, trials int) Rate {
	var rates []float64
	for _, c := range cases {
		if c.Trials > 0 {
			rates = append(rates, float64(c.Passes)/float64(c.Trials))
		}
	}
	rate := Rate{Mean: Mean(rates), Interval: wilson(rates), PassK: make([]float64, max(trials, 0))}
	for i := range rate.PassK {
		rate.PassK[i] = passK(cases, i+1)
	}
	return rate
}

// wilson is Wilson's score interval, with the spread between cases in place of the binomial's n·p·(1-p).
// The two are equal when each case ran once, and when every trial passed or none did.
func wilson(rates []float64) [2]float64 {
	n := float64(len(rates))
	mean := Mean(rates)
	z := twoSidedZ(alpha)
	centre := (n*mean + z*z/2) / (n + z*z)
	margin := z * math.Sqrt(sumOfSquares(rates)+z*z/4) / (n + z*z)
	// Rounding must not leave an end past 0 or 1, or short of the mean.
	low, high := min(max(centre-margin, 0), mean), max(min(centre+margin, 1), mean)
	if n == 0 {
		high = 1
	}
	return [2]float64{low, high}
}

// passK is the mean of C(passes, k) / C(trials, k) over the cases that ran k times or more, and 0 if none did.
func passK(cases []Tally, k int) float64 {
	var chances []float64
	for _, c := range cases {
		if c.Trials < k {
			continue
		}
		chance := 1.0
		for drawn := range k {
			chance *= float64(max(c.Passes-drawn, 0)) / float64(c.Trials-drawn)
		}
		chances = append(chances, chance)
	}
	return Mean(chances)
}

// Mean is the mean of values, and 0 of none.
func Mean(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// sumOfSquares adds up the squared distances of values from their mean.
func sumOfSquares(values []float64) float64 {
	mean, sum := Mean(values), 0.0
	for _, v := range values {
		sum += (v - mean) * (v - mean)
	}
	return sum
}

// twoSidedZ is how many standard deviations from its mean a normal value lies with the given chance.
func twoSidedZ(chance float64) float64 {
	return math.Sqrt2 * math.Erfcinv(chance)
}
