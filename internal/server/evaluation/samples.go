package evaluation

import (
	"context"
	"slices"

	"fruxon/internal/api"
)

// Samples returns an evaluation's scored samples. Their verdicts are not stored, so older evaluations have them too.
func (s Service) Samples(ctx context.Context, who api.Principal, query api.EvaluatedSampleQuery) (api.Page[api.EvaluatedSample], error) {
	page, err := s.Stores.Evaluations.Samples(ctx, who, query)
	for i, sample := range page.Items {
		page.Items[i].Verdict = verdictOf(sample)
	}
	return page, err
}

func verdictOf(sample api.EvaluatedSample) *api.SampleVerdict {
	candidate, base := caseOf(sample.CandidateRuns()).Scores, caseOf(sample.BaseRuns()).Scores
	switch {
	case len(candidate) == 0 || len(base) == 0:
		return nil
	case sample.Worse:
		return &api.SampleVerdict{Outcome: "BASELINE"}
	case slices.Min(candidate) > slices.Max(base):
		return &api.SampleVerdict{Outcome: "CANDIDATE"}
	}
	return &api.SampleVerdict{Outcome: "TIE"}
}
