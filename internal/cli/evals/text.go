package evals

import (
	"fmt"

	"fruxon/internal/cli/render"
	"fruxon/internal/project/eval"
)

func printResult(p *render.Printer, shown any) {
	result, ran := shown.(eval.Result)
	if !ran {
		p.Line("%s", describe(shown.(eval.Size)))
		return
	}
	var rows []render.Row
	for _, v := range result.Variants {
		rows = append(rows, render.Row{
			v.Name, v.Rate(v.PassRate), v.Range(), v.Rate(v.PassK[len(v.PassK)-1]),
			render.Cost(v.Cost.PerTrial, v.Cost.Unknown), render.Duration(v.Latency.Median), v.Errors,
		})
	}
	p.Table([]string{"VARIANT", "PASSED", "95% INTERVAL", fmt.Sprintf("PASS^%d", result.Trials), "COST/TRIAL", "MEDIAN", "NOT RUN"}, rows)
	for _, c := range result.Comparisons {
		p.Line("\n%s", p.Bold(c.Sentence()))
		for _, move := range c.Moved {
			p.Line("  %s\n    %s", move.Sentence(), p.Dim(move.Agent+" "+move.BaselineRecord+" → "+move.Record))
		}
	}
	if only := result.Variants[0]; len(result.Variants) == 1 && only.FailingCount > 0 {
		p.Line("\n%s", p.Bold(render.Count(only.FailingCount, "case")+" failed at least once."))
		for _, failing := range only.Failing {
			p.Line("  %s (%s): %s", failing.Case, eval.Percent(failing.Rate), failing.Failure)
			p.Line("    %s", p.Dim(failing.Agent+" "+failing.Record))
		}
	}
	p.Line("")
	for _, problem := range result.Problems {
		p.Line("%s", p.Warn(problem.Sentence()))
	}
	unknown := false
	for _, v := range result.Variants {
		unknown = unknown || v.Cost.Unknown
		if v.Reused > 0 {
			p.Line("%s", v.ReuseSentence())
		}
		if v.HeldWrites+v.LiveWrites > 0 {
			p.Line("Writes of %s: %d held, %d made.", v.Name, v.HeldWrites, v.LiveWrites)
		}
	}
	spending := result.Spending(func(usd float64) string { return render.Cost(usd, unknown) })
	p.Line("%s Every trial is in %s", spending, result.TrialsFile)
}
