package runner

import (
	"math"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// hitsEverySample tells a fault of the budget or the provider's set-up from one sample's failure.
func hitsEverySample(failure *exitcode.Error) bool {
	return slices.Contains([]exitcode.Code{exitcode.Auth, exitcode.NotFound, exitcode.Network}, failure.Code) ||
		slices.Contains([]string{budgetExceeded, db.ReasonUnwritable, "price_unknown", "usage_unknown", "model_required", "config_mismatch", "unsupported_capability"}, failure.Reason)
}

// sharedFault is the provider's failure, if it left one side with no reply at all.
func (e *evaluation) sharedFault() error {
	var candidate, base []*exitcode.Error
	note := func(faults []*exitcode.Error, run *api.EvaluatedRun) []*exitcode.Error {
		if run != nil && run.Error != nil && (run.Error.Code == exitcode.Server || run.Error.Reason == "provider_rejected") {
			return append(faults, run.Error)
		}
		return faults
	}
	for _, sample := range e.scored {
		candidate, base = note(candidate, sample.Candidate), note(base, sample.Base)
	}
	for _, faults := range [][]*exitcode.Error{candidate, base} {
		if len(faults) == len(e.samples) {
			return faults[0]
		}
	}
	return nil
}

// conclude ends the report. One that failed has no score, so that it passes no gate.
func (e *evaluation) conclude(fault error) {
	report := &e.report
	report.Status, report.CompletedAt = api.Completed, new(db.Now())
	if fault != nil {
		report.Status, report.Error = api.Failed, exitcode.From(fault)
		report.ErrorMessage = report.Error.Message
		return
	}
	mean := func(side func(api.EvaluatedSample) *api.EvaluatedRun) *float64 {
		var sum float64
		for _, sample := range e.scored {
			sum += side(sample).Score
		}
		// Rounded, so that the order of addition cannot decide a gate.
		return new(math.Round(sum/float64(len(e.scored))*1e9) / 1e9)
	}
	report.Score = mean(func(sample api.EvaluatedSample) *api.EvaluatedRun { return sample.Candidate })
	if e.base != nil {
		report.DeployedScore = mean(func(sample api.EvaluatedSample) *api.EvaluatedRun { return sample.Base })
	}
}

func summariseSamples(total int, scored []api.EvaluatedSample) *api.EvaluationSummary {
	summary := &api.EvaluationSummary{TotalSamples: total, WorseSamples: []string{}}
	add := func(side *api.EvaluationTotal, run *api.EvaluatedRun) {
		if run == nil {
			return
		}
		if side.Runs++; run.Error != nil {
			side.Failed++
		}
		side.Cost, summary.JudgeCost = side.Cost.Add(run.Cost), summary.JudgeCost.Add(run.JudgeCost)
		side.MeanLatencyMs += run.DurationMs
		side.HeldWrites += len(run.HeldWrites)
	}
	slices.SortFunc(scored, func(a, b api.EvaluatedSample) int { return a.SampleIndex - b.SampleIndex })
	for _, sample := range scored {
		add(&summary.Candidate, sample.Candidate)
		add(&summary.Base, sample.Base)
		if sample.Worse {
			summary.WorseSamples = append(summary.WorseSamples, sample.SampleID)
		}
	}
	summary.Candidate.MeanLatencyMs /= int64(max(summary.Candidate.Runs, 1))
	summary.Base.MeanLatencyMs /= int64(max(summary.Base.Runs, 1))
	summary.FailedEvaluations, summary.SuccessfulEvaluations = summary.Candidate.Failed, summary.Candidate.Runs-summary.Candidate.Failed
	return summary
}
