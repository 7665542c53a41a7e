package evaluations

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/stats"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type evaluateInput struct {
	Agent    string   `arg:"agent" help:"The agent's id."`
	Dataset  string   `flag:"dataset,d" value:"ID" help:"The dataset's id or name. It is required, unless --list-datasets is given."`
	List     bool     `flag:"list-datasets" help:"List the datasets that the agent can use, and run nothing."`
	Metrics  []string `flag:"metric" value:"METRIC" help:"Score with this metric, in place of contains."`
	MinScore *float64 `flag:"min-score" min:"0" help:"Exit 1 if the draft's score, from 0 to 1, is lower, or a trial could not run."`
	Parallel *int     `flag:"parallel" min:"1" help:"How many samples run at once; 4 unless given."`
	Trials   *int     `flag:"trials" min:"1" help:"How often each sample runs on each side; once unless given."`
	DryRun   bool     `flag:"dry-run" help:"Check and count the samples, and run nothing."`
	working.BaseOption
}

func evaluateCommand() command.Command {
	return command.Spec[evaluateInput, any]{
		Path: "agents draft evaluate", Summary: "Score the draft on a dataset.", Effect: command.Spends,
		Help: "Each sample runs on the draft and on the deployed revision, as TEST runs whose tool writes are held back. " +
			"A run that fails, pauses or lacks a tool scores 0. The verdict says whether the two differ by more than chance.",
		Guard:  &command.Guard{When: "neither --dry-run nor --list-datasets is given", Bypass: "--yes"},
		Shapes: []any{api.Evaluation{}, api.EvaluationPlan{}, []api.Dataset{}}, Run: evaluate,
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
			case []api.Dataset:
				printDatasets(p, result)
			}
		},
		IDs: func(result any) []string {
			switch result := result.(type) {
			case api.Evaluation:
				return []string{result.ID}
			case []api.Dataset:
				return command.Each(func(dataset api.Dataset) string { return dataset.ID })(result)
			}
			return nil
		},
	}
}

func describePlan(plan api.EvaluationPlan) string {
	return fmt.Sprintf("This evaluates %s in %s and %s, which can cost money.", render.Count(plan.SampleCount, "sample"), render.Count(plan.Runs, "run"), render.Count(plan.JudgeCalls, "judge call"))
}

func evaluate(c *command.Call, in evaluateInput) (any, error) {
	if in.List {
		return listAgentDatasets(c, in)
	}
	if in.Dataset == "" {
		return nil, exitcode.New(exitcode.Usage, "missing_flag", "fruxon agents draft evaluate needs --dataset.").
			WithHint("fruxon agents draft evaluate %s --list-datasets shows its values.", in.Agent)
	}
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
	request := api.EvaluationRequest{DatasetID: plan.DatasetID, Metrics: in.Metrics, Trials: plan.Trials}
	if in.Parallel != nil {
		request.Parallel = *in.Parallel
	}
	result, err := command.Do(c, api.EvaluateDraft, api.DraftEvaluation{DraftRef: draft.AsSeen(), Body: request})
	if err != nil {
		return nil, err
	}
	result, err = awaitEvaluation(c, in.Agent, result)
	noteDoubts(c, result)
	if err != nil || in.MinScore == nil {
		return result, err
	}
	return result, gate(result, *in.MinScore)
}

// listAgentDatasets refuses --dataset, or exit 0 could pass for a gate that held.
func listAgentDatasets(c *command.Call, in evaluateInput) ([]api.Dataset, error) {
	if in.Dataset != "" {
		return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--list-datasets evaluates nothing, so it takes no --dataset.").
			WithHint("Leave out one of the two.")
	}
	return command.Do(c, api.ListAgentDatasets, api.AgentRef{Agent: in.Agent})
}

// gate is the verdict of --min-score.
func gate(e api.Evaluation, least float64) error {
	var failure *exitcode.Error
	switch unrun := couldNotRun(e); {
	case e.Score == nil || stats.Below(*e.Score, least):
		failure = exitcode.New(exitcode.Generic, "score_too_low", "The draft scored %s, below %g.", scoreText(e.Score, e.ModelScored), least)
	case unrun > 0:
		failure = exitcode.New(exitcode.Generic, "trials_not_run", "%s could not run, so the gate cannot pass.", render.Count(unrun, "trial"))
	default:
		return nil
	}
	return command.Verdict(failure.WithHint("fruxon agents evaluations samples %s %s shows each reply.", e.AgentID, e.ID))
}

func couldNotRun(e api.Evaluation) int {
	if e.Summary == nil {
		return 0
	}
	return e.Summary.Candidate.CouldNotRun + e.Summary.Base.CouldNotRun
}

func (in evaluateInput) plan(c *command.Call, draft *working.Draft) (api.EvaluationPlan, error) {
	if !draft.Hosted() {
		return in.planOnEngine(c, draft.Base)
	}
	workspace, err := c.Client()
	if err == nil && (len(in.Metrics) > 0 || in.Parallel != nil || in.Trials != nil || in.MinScore != nil) {
		err = workspace.RequireEngine(c.Ctx, "draft evaluate with --metric, --parallel, --trials or --min-score")
	}
	if err != nil {
		return api.EvaluationPlan{}, err
	}
	dataset, err := command.Do(c, api.GetDataset, api.DatasetRef{Dataset: in.Dataset})
	return api.EvaluationPlan{DatasetID: dataset.ID, SampleCount: dataset.SampleCount, Runs: 2 * dataset.SampleCount, JudgeCalls: dataset.SampleCount}, err
}

func (in evaluateInput) planOnEngine(c *command.Call, revision int) (api.EvaluationPlan, error) {
	query := api.EvaluationPlanQuery{Agent: in.Agent, DatasetID: in.Dataset, CandidateRevision: revision, Metrics: in.Metrics}
	if in.Trials != nil {
		query.Trials = *in.Trials
	}
	plan, err := command.Do(c, api.PlanEvaluation, query)
	// An older server passes over the key.
	if err == nil && query.Trials > 1 && plan.Trials != query.Trials {
		err = exitcode.New(exitcode.Validation, "unsupported_capability", "This workspace's server runs each sample only once.").
			WithHint("Upgrade the server, or leave out --trials.")
	}
	return plan, err
}
