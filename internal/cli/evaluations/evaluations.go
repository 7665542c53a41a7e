// Package evaluations holds the commands on datasets, metrics and evaluations.
package evaluations

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns them.
func Commands() []command.Command {
	return slices.Concat(datasetCommands(), metricCommands(), []command.Command{
		evaluateCommand(), command.Group{Path: "agents evaluations", Summary: "Read evaluations."},
		listEvaluationsCommand(), getEvaluationCommand(), evaluatedSamplesCommand(),
	})
}

type listEvaluationsInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
	paging.Options
}

func listEvaluationsCommand() command.Command {
	return command.Spec[listEvaluationsInput, []api.Evaluation]{
		Path: "agents evaluations list", Summary: "List evaluations.", Effect: command.Read, Text: printEvaluations,
		IDs:      command.Each(func(e api.Evaluation) string { return e.ID }),
		Examples: []command.Example{{Command: "fruxon agents evaluations list assistant", Description: "See the scores, newest first"}},
		Run: func(c *command.Call, in listEvaluationsInput) ([]api.Evaluation, error) {
			return paging.List(c, in.Options, api.ListEvaluations, func(page api.Paging) api.EvaluationQuery { return api.EvaluationQuery{Agent: in.Agent, Paging: page} })
		},
	}
}

type evaluationInput struct {
	Agent      string `arg:"agent" help:"The agent's id."`
	Evaluation string `arg:"evaluation-id" help:"The evaluation's id."`
}

type getEvaluationInput struct {
	evaluationInput
	Wait bool `flag:"wait" help:"Wait for its end, and fail if it failed."`
}

func getEvaluationCommand() command.Command {
	return command.Spec[getEvaluationInput, api.Evaluation]{
		Path: "agents evaluations get", Summary: "Show an evaluation.", Effect: command.Read, Text: printEvaluation,
		Examples: []command.Example{{Command: `fruxon agents evaluations get assistant "$EVALUATION" --wait`, Description: "Wait for the scores"}},
		Run: func(c *command.Call, in getEvaluationInput) (api.Evaluation, error) {
			found, err := command.Do(c, api.GetEvaluation, api.EvaluationRef(in.evaluationInput))
			if err != nil || !in.Wait {
				return found, err
			}
			return awaitEvaluation(c, in.Agent, found)
		},
	}
}

// awaitEvaluation polls to the end. An evaluation that failed is a verdict.
func awaitEvaluation(c *command.Call, agent string, e api.Evaluation) (_ api.Evaluation, err error) {
	ref := api.EvaluationRef{Agent: agent, Evaluation: e.ID}
	for pause := 50 * time.Millisecond; e.Unfinished(); pause = min(2*pause, 2*time.Second) {
		select {
		case <-c.Ctx.Done():
			return e, exitcode.Cancelled().WithHint("The evaluation goes on: fruxon agents evaluations get %s %s --wait", agent, ref.Evaluation)
		case <-time.After(pause):
		}
		if e, err = command.Do(c, api.GetEvaluation, ref); err != nil {
			return e, err
		}
	}
	if e.Status != api.Completed {
		return e, command.Verdict(cmp.Or(e.Error, exitcode.New(exitcode.Generic, "evaluation_failed", "The evaluation is %s. %s", e.Status, e.ErrorMessage)))
	}
	return e, nil
}

type evaluatedSamplesInput struct {
	evaluationInput
	Worse bool `flag:"worse" help:"Only those on which the draft scored below the deployed revision."`
	paging.Options
}

func evaluatedSamplesCommand() command.Command {
	return command.Spec[evaluatedSamplesInput, []api.EvaluatedSample]{
		Path: "agents evaluations samples", Summary: "Show each sample's scores.", Effect: command.Read, Text: printEvaluatedSamples,
		IDs:      command.Each(func(sample api.EvaluatedSample) string { return sample.SampleID }),
		Examples: []command.Example{{Command: `fruxon agents evaluations samples assistant "$EVALUATION" --worse`, Description: "See what got worse"}},
		Run: func(c *command.Call, in evaluatedSamplesInput) ([]api.EvaluatedSample, error) {
			workspace, err := c.Client()
			if err == nil && in.Worse {
				err = workspace.RequireEngine(c.Ctx, "--worse")
			}
			if err != nil {
				return nil, err
			}
			return paging.List(c, in.Options, api.ListEvaluatedSamples, func(page api.Paging) api.EvaluatedSampleQuery {
				return api.EvaluatedSampleQuery{EvaluationRef: api.EvaluationRef(in.evaluationInput), Worse: in.Worse, Paging: page}
			})
		},
	}
}

func scoreText(score *float64, modelScored bool) string {
	if score == nil {
		return "-"
	}
	if modelScored {
		return fmt.Sprintf("%.3f (model-scored)", *score)
	}
	return fmt.Sprintf("%.3f", *score)
}

func printEvaluations(p *render.Printer, list []api.Evaluation) {
	p.Table([]string{"id", "status", "draft", "deployed", "started"}, command.Each(func(e api.Evaluation) render.Row {
		return render.Row{e.ID, e.Status, scoreText(e.Score, e.ModelScored), scoreText(e.DeployedScore, e.ModelScored), render.Time(e.StartedAt)}
	})(list))
}

func printEvaluation(p *render.Printer, e api.Evaluation) {
	p.Line("Evaluation %s is %s. %s", e.ID, e.Status, e.ErrorMessage)
	summary := cmp.Or(e.Summary, &api.EvaluationSummary{})
	row := func(name string, score *float64, side api.EvaluationTotal) render.Row {
		return render.Row{name, scoreText(score, e.ModelScored), side.Runs, side.Failed, render.Cost(side.Cost.TotalCost, side.Cost.CostUnknown), render.Duration(side.MeanLatencyMs), side.HeldWrites}
	}
	p.Table([]string{"side", "score", "runs", "failed", "cost", "mean latency", "held writes"}, []render.Row{row("draft", e.Score, summary.Candidate), row("deployed", e.DeployedScore, summary.Base)})
	if e.ModelScored {
		p.Line("The judge cost %s.", render.Cost(summary.JudgeCost.TotalCost, summary.JudgeCost.CostUnknown))
	}
	if worse := len(summary.WorseSamples); worse > 0 {
		p.Line("%s got worse: fruxon agents evaluations samples %s %s --worse", render.Count(worse, "sample"), e.AgentID, e.ID)
	}
}

func printEvaluatedSamples(p *render.Printer, samples []api.EvaluatedSample) {
	outcome := func(run *api.EvaluatedRun) string {
		if run == nil {
			return "-"
		}
		if run.Error != nil {
			return "failed: " + run.Error.Reason
		}
		judged := slices.ContainsFunc(run.Scores, func(score api.MetricScore) bool { return score.ModelScored })
		return scoreText(&run.Score, judged) + " " + render.Excerpt(run.Response, 40)
	}
	p.Table([]string{"index", "worse", "draft", "deployed"}, command.Each(func(sample api.EvaluatedSample) render.Row {
		return render.Row{sample.SampleIndex, sample.Worse, outcome(sample.Candidate), outcome(sample.Base)}
	})(samples))
}
