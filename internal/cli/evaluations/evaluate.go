package evaluations

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type evaluateInput struct {
	Agent    string   `arg:"agent" help:"The agent's id."`
	Dataset  string   `flag:"dataset" required:"true" value:"ID" help:"The dataset's id or name."`
	Metrics  []string `flag:"metric" value:"METRIC" help:"Score with this metric, in place of contains."`
	MinScore *float64 `flag:"min-score" min:"0" help:"Exit 1 if the draft's score, from 0 to 1, is lower."`
	Parallel *int     `flag:"parallel" min:"1" help:"How many samples run at once; 4 unless given."`
	DryRun   bool     `flag:"dry-run" help:"Check and count the samples, and run nothing."`
	working.BaseOption
}

func evaluateCommand() command.Command {
	return command.Spec[evaluateInput, any]{
		Path: "agents draft evaluate", Summary: "Score the draft on a dataset.", Effect: command.Spends,
		Help:   "Each sample runs on the draft and on the deployed revision, as TEST runs whose tool writes are held back. A run that fails, pauses or lacks a tool scores 0.",
		Guard:  &command.Guard{When: "--dry-run is not given", Bypass: "--yes"},
		Shapes: []any{api.Evaluation{}, api.EvaluationPlan{}}, Run: evaluate,
		Examples: []command.Example{
			{Command: `fruxon agents draft evaluate assistant --dataset "$DATASET" --dry-run`, Description: "Count the runs first"},
			{Command: `fruxon agents draft evaluate assistant --dataset "$DATASET" --yes`, Description: "Compare the draft with the deployed revision"},
		},
		Text: func(p *render.Printer, result any) {
			switch result := result.(type) {
			case api.Evaluation:
				printEvaluation(p, result)
			case api.EvaluationPlan:
				p.Line("%s", describePlan(result))
			}
		},
		IDs: func(result any) []string {
			if evaluation, ran := result.(api.Evaluation); ran {
				return []string{evaluation.ID}
			}
			return nil
		},
	}
}

func describePlan(plan api.EvaluationPlan) string {
	return fmt.Sprintf("This evaluates %s in %s and %s, which can cost money.", render.Count(plan.SampleCount, "sample"), render.Count(plan.Runs, "run"), render.Count(plan.JudgeCalls, "judge call"))
}

func evaluate(c *command.Call, in evaluateInput) (any, error) {
	if !in.DryRun {
		if err := c.RequireConfirmable("An evaluation runs every sample of the dataset, which can cost money.", "Pass --yes to go ahead, or --dry-run to count the samples."); err != nil {
			return nil, err
		}
	}
	if in.MinScore != nil && *in.MinScore > 1 {
		return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "No score can reach %g.", *in.MinScore).WithHint("Give --min-score from 0 to 1.")
	}
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err != nil {
		return nil, err
	}
	draft.NoteIfBehind()
	if draft.Saved == nil && draft.Base != 0 {
		c.Notice(command.Notice{Reason: "no_draft", Message: fmt.Sprintf("You have no draft, so revision %d is evaluated.", draft.Base), Hint: "fruxon agents draft push saves one."})
	}
	plan, err := in.plan(c, draft)
	if err != nil || in.DryRun {
		return plan, err
	}
	if err := c.Confirm(describePlan(plan), plan); err != nil {
		return nil, err
	}
	request := api.EvaluationRequest{DatasetID: plan.DatasetID, Metrics: in.Metrics}
	if in.Parallel != nil {
		request.Parallel = *in.Parallel
	}
	result, err := command.Do(c, api.EvaluateDraft, api.DraftEvaluation{DraftRef: draft.AsSeen(), Body: request})
	if err != nil {
		return nil, err
	}
	if result, err = awaitEvaluation(c, in.Agent, result); err == nil && in.MinScore != nil && (result.Score == nil || *result.Score < *in.MinScore) {
		err = command.Verdict(exitcode.New(exitcode.Generic, "score_too_low", "The draft scored %s, below %g.", scoreText(result.Score, result.ModelScored), *in.MinScore).
			WithHint("fruxon agents evaluations samples %s %s shows each reply.", in.Agent, result.ID))
	}
	return result, err
}

func (in evaluateInput) plan(c *command.Call, draft *working.Draft) (api.EvaluationPlan, error) {
	if !draft.Hosted() {
		return command.Do(c, api.PlanEvaluation, api.EvaluationPlanQuery{Agent: in.Agent, DatasetID: in.Dataset, CandidateRevision: draft.Base, Metrics: in.Metrics})
	}
	workspace, err := c.Client()
	if err == nil && (len(in.Metrics) > 0 || in.Parallel != nil || in.MinScore != nil) {
		err = workspace.RequireEngine(c.Ctx, "draft evaluate with --metric, --parallel or --min-score")
	}
	if err != nil {
		return api.EvaluationPlan{}, err
	}
	dataset, err := command.Do(c, api.GetDataset, api.DatasetRef{Dataset: in.Dataset})
	return api.EvaluationPlan{DatasetID: dataset.ID, SampleCount: dataset.SampleCount, Runs: 2 * dataset.SampleCount, JudgeCalls: dataset.SampleCount}, err
}
