package evaluation

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/stats"
)

// sideOf picks the trials of the draft, or those of the deployed revision.
type sideOf func(api.EvaluatedSample) []*api.EvaluatedRun

func caseOf(trials []*api.EvaluatedRun) (c stats.Case) {
	for _, run := range trials {
		if run.Error != nil && api.CouldNotRun(run.Error.Reason) {
			c.Unrun++
		} else {
			c.Scores = append(c.Scores, run.Score)
		}
	}
	return c
}

func casesOf(samples []api.EvaluatedSample, side sideOf) stats.Cases {
	cases := make(stats.Cases, len(samples))
	for at, sample := range samples {
		cases[at] = caseOf(side(sample))
	}
	return cases
}

// alwaysLower reports whether every trial of the draft scored below every trial of the deployed revision.
func alwaysLower(sample api.EvaluatedSample) bool {
	candidate, base := caseOf(sample.CandidateRuns()).Scores, caseOf(sample.BaseRuns()).Scores
	return len(candidate) > 0 && len(base) > 0 && slices.Max(candidate) < slices.Min(base)
}

func compare(samples []api.EvaluatedSample) *api.EvaluationComparison {
	found := stats.Pair(casesOf(samples, api.EvaluatedSample.BaseRuns), casesOf(samples, api.EvaluatedSample.CandidateRuns), 1)
	comparison := &api.EvaluationComparison{
		Verdict: string(found.Verdict), Difference: found.Difference, Interval: found.Interval, PValue: found.PValue,
		Detectable: found.Detectable, Samples: found.Cases, Partial: found.Partial,
		Improved: len(found.Improved), Regressed: len(found.Regressed), Regressions: []string{},
	}
	if found.Verdict == stats.Worse {
		for _, move := range found.Regressed {
			comparison.Regressions = append(comparison.Regressions, samples[move.Case].SampleID)
		}
	}
	return comparison
}
