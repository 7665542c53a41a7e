package evaluations

import (
	"cmp"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/stats"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/project/eval"
)

func scoreText(score *float64, modelScored bool) string {
	if score == nil {
		return "-"
	}
	if modelScored {
		return fmt.Sprintf("%.3f (model-scored)", *score)
	}
	return fmt.Sprintf("%.3f", *score)
}

// sideScore is a side's score, which says so if some of its trials could not run.
func sideScore(e api.Evaluation, score *float64, side api.EvaluationTotal) string {
	return scoreText(score, e.ModelScored) + eval.Basis(side.Runs-side.CouldNotRun, side.CouldNotRun)
}

func verdictText(c *api.EvaluationComparison) string {
	switch {
	case c == nil:
		return "-"
	case c.Partial:
		return c.Verdict + " (partial)"
	}
	return c.Verdict
}

func printEvaluations(p *render.Printer, list []api.Evaluation) {
	p.Table([]string{"id", "status", "draft", "deployed", "verdict", "started"}, command.Each(func(e api.Evaluation) render.Row {
		summary := cmp.Or(e.Summary, &api.EvaluationSummary{})
		draft, deployed := sideScore(e, e.Score, summary.Candidate), sideScore(e, e.DeployedScore, summary.Base)
		return render.Row{e.ID, e.Status, draft, deployed, verdictText(e.Comparison), render.Time(e.StartedAt)}
	})(list))
}

func printEvaluation(p *render.Printer, e api.Evaluation) {
	p.Line("Evaluation %s is %s. %s", e.ID, e.Status, e.ErrorMessage)
	summary := cmp.Or(e.Summary, &api.EvaluationSummary{})
	row := func(name string, score *float64, side api.EvaluationTotal) render.Row {
		cost := render.Cost(side.Cost.TotalCost, side.Cost.CostUnknown)
		return render.Row{name, sideScore(e, score, side), side.Runs, side.Failed, cost, render.Duration(side.MeanLatencyMs), side.HeldWrites}
	}
	p.Table([]string{"side", "score", "runs", "failed", "cost", "mean latency", "held writes"}, []render.Row{
		row("draft", e.Score, summary.Candidate), row("deployed", e.DeployedScore, summary.Base),
	})
	if e.ModelScored {
		p.Line("The judge cost %s.", render.Cost(summary.JudgeCost.TotalCost, summary.JudgeCost.CostUnknown))
	}
	printVerdict(p, e, len(summary.WorseSamples))
}

// printVerdict calls samples worse only if the draft as a whole is.
func printVerdict(p *render.Printer, e api.Evaluation, lower int) {
	moved := "scored lower, which may be chance"
	if c := e.Comparison; c != nil {
		p.Line("Verdict: %s. The draft differs by %+.3f (95%% interval %+.3f to %+.3f).", verdictText(c), c.Difference, c.Interval[0], c.Interval[1])
		switch {
		case c.Verdict == string(stats.Worse):
			moved = "got worse"
		case c.Verdict == string(stats.Better):
		case c.Detectable >= 1:
			p.Line("A verdict needs more samples than %d.", c.Samples)
		default:
			p.Line("These samples could show a change of about %.2f or more.", c.Detectable)
		}
	}
	if lower > 0 {
		p.Line("%s %s: fruxon agents evaluations samples %s %s --worse", render.Count(lower, "sample"), moved, e.AgentID, e.ID)
	}
}

func printEvaluatedSamples(p *render.Printer, samples []api.EvaluatedSample) {
	p.Table([]string{"index", "worse", "input", "expected", "draft", "deployed"}, command.Each(func(s api.EvaluatedSample) render.Row {
		input := s.Text
		if input == "" && len(s.Parameters) > 0 {
			input = string(jsontext.Of(s.Parameters))
		}
		return render.Row{
			s.SampleIndex, s.Worse, render.Excerpt(input, 40), render.Excerpt(jsontext.Text(s.Expected), 40),
			outcome(s.CandidateRuns()), outcome(s.BaseRuns()),
		}
	})(samples))
}

// outcome is a side's mean score on a sample, and how its worst trial went.
func outcome(trials []*api.EvaluatedRun) string {
	if len(trials) == 0 {
		return "-"
	}
	worst := slices.MinFunc(trials, func(a, b *api.EvaluatedRun) int { return cmp.Compare(a.Score, b.Score) })
	said := render.Excerpt(worst.Response, 40)
	if worst.Error != nil {
		said = "failed: " + worst.Error.Reason
	}
	if worst.Error != nil && len(trials) == 1 {
		return said
	}
	var scores []float64
	judged := false
	for _, run := range trials {
		scores = append(scores, run.Score)
		judged = judged || slices.ContainsFunc(run.Scores, func(score api.MetricScore) bool { return score.ModelScored })
	}
	return scoreText(new(stats.Mean(scores)), judged) + " " + said
}
