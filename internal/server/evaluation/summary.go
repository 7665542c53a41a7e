package evaluation

import (
	"math"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/db"
)

// hitsEverySample tells a fault of the budget or the provider's set-up from one sample's failure.
func hitsEverySample(failure *exitcode.Error) bool {
	switch failure.Reason {
	case api.ReasonBudgetExceeded, api.ReasonPriceUnknown, api.ReasonUsageUnknown, db.ReasonUnwritable,
		model.ReasonModelRequired, api.ReasonConfigMismatch, lint.Unsupported:
		return true
	}
	return slices.Contains([]exitcode.Code{exitcode.Auth, exitcode.NotFound, exitcode.Network}, failure.Code)
}

// sharedFault is the provider's failure, if it left one side with no reply at all.
func (e *evaluation) sharedFault() error {
	for _, side := range []sideOf{api.EvaluatedSample.CandidateRuns, api.EvaluatedSample.BaseRuns} {
		runs := runsOf(e.scored, side)
		reached := slices.ContainsFunc(runs, func(run *api.EvaluatedRun) bool {
			return run.Error == nil || run.Error.Code != exitcode.Server && run.Error.Reason != model.ReasonRejected
		})
		if len(runs) > 0 && !reached {
			return runs[0].Error
		}
	}
	return nil
}

// runsOf returns every trial of one side.
func runsOf(samples []api.EvaluatedSample, side sideOf) []*api.EvaluatedRun {
	var runs []*api.EvaluatedRun
	for _, sample := range samples {
		runs = append(runs, side(sample)...)
	}
	return runs
}

func anyFailed(runs []*api.EvaluatedRun) bool {
	return slices.ContainsFunc(runs, func(run *api.EvaluatedRun) bool { return run.Error != nil })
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
	inDatasetOrder(e.scored)
	report.Score = meanScore(runsOf(e.scored, api.EvaluatedSample.CandidateRuns))
	if e.base != nil {
		report.DeployedScore, report.Comparison = meanScore(runsOf(e.scored, api.EvaluatedSample.BaseRuns)), compare(e.scored)
	}
}

// meanScore counts a run that failed as 0, whoever was at fault, so that a few runs never stand for all.
func meanScore(runs []*api.EvaluatedRun) *float64 {
	var sum float64
	for _, run := range runs {
		sum += run.Score
	}
	// Rounded, so that the order of addition does not show.
	return new(math.Round(sum/float64(len(runs))*1e9) / 1e9)
}

func inDatasetOrder(samples []api.EvaluatedSample) {
	slices.SortFunc(samples, func(a, b api.EvaluatedSample) int { return a.SampleIndex - b.SampleIndex })
}

// summarise brings the report's summary up to date.
func (p *evaluationPlan) summarise(scored []api.EvaluatedSample) {
	inDatasetOrder(scored)
	summary := &api.EvaluationSummary{
		TotalSamples: len(p.samples), WorseSamples: []string{},
		Candidate: p.total(scored, api.EvaluatedSample.CandidateRuns), Base: p.total(scored, api.EvaluatedSample.BaseRuns),
	}
	for _, sample := range scored {
		for _, run := range slices.Concat(sample.CandidateRuns(), sample.BaseRuns()) {
			summary.JudgeCost = summary.JudgeCost.Add(run.JudgeCost)
		}
		if anyFailed(sample.CandidateRuns()) {
			summary.FailedEvaluations++
		}
		if sample.Worse {
			summary.WorseSamples = append(summary.WorseSamples, sample.SampleID)
		}
	}
	summary.SuccessfulEvaluations = len(scored) - summary.FailedEvaluations
	p.report.Summary, p.report.Partial = summary, summary.Candidate.Partial || summary.Base.Partial
	summary.WorseMayBeChance = p.report.WorseMayBeChance()
}

// total adds up the runs of one side.
func (p *evaluationPlan) total(scored []api.EvaluatedSample, side sideOf) api.EvaluationTotal {
	cases := casesOf(scored, side)
	count := cases.Count()
	total := api.EvaluationTotal{CouldNotRun: count.Unrun, Partial: count.Partial()}
	for _, run := range runsOf(scored, side) {
		total.Runs++
		if run.Error != nil {
			total.Failed++
		}
		total.Cost = total.Cost.Add(run.Cost)
		total.MeanLatencyMs += run.DurationMs
		total.HeldWrites += len(run.HeldWrites)
	}
	total.MeanLatencyMs /= int64(max(total.Runs, 1))
	if total.Runs > 0 && p.report.Status == api.Completed && !p.report.ModelScored {
		total.PassRate = new(api.EvaluationRate(cases.PassRate(p.trials())))
	}
	return total
}
