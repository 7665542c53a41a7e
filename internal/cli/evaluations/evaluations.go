// Package evaluations holds the commands on datasets, metrics and evaluations.
package evaluations

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/runview"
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
	Agent     string `arg:"agent" help:"The agent's id."`
	Status    string `flag:"status" choices:"PENDING,IN_PROGRESS,COMPLETED,FAILED,CANCELLED" help:"Only those in this status."`
	Candidate *int   `flag:"candidate-revision" min:"0" help:"Only those whose candidate is this revision."`
	paging.Options
}

func listEvaluationsCommand() command.Command {
	return command.Spec[listEvaluationsInput, []api.Evaluation]{
		Path: "agents evaluations list", Summary: "List evaluations.", Effect: command.Read, Text: printEvaluations,
		IDs:      command.Each(func(e api.Evaluation) string { return e.ID }),
		Examples: []command.Example{{Command: "fruxon agents evaluations list assistant", Description: "See the scores, newest first"}},
		Run: func(c *command.Call, in listEvaluationsInput) ([]api.Evaluation, error) {
			return paging.List(c, in.Options, api.ListEvaluations, func(page api.Paging) api.EvaluationQuery {
				query := api.EvaluationQuery{Agent: in.Agent, Candidate: in.Candidate, Paging: page}
				if in.Status != "" {
					query.Statuses = []api.RunStatus{api.RunStatus(in.Status)}
				}
				return query
			})
		},
	}
}

type evaluationInput struct {
	Agent      string `arg:"agent" help:"The agent's id."`
	Evaluation string `arg:"evaluation-id" help:"The evaluation's id."`
}

type getEvaluationInput struct {
	evaluationInput
	Wait    bool          `flag:"wait" help:"Wait for its end, and fail if it failed."`
	Timeout time.Duration `flag:"timeout" value:"TIME" help:"With --wait, stop waiting after this long, with exit 14. The evaluation goes on."`
}

func getEvaluationCommand() command.Command {
	return command.Spec[getEvaluationInput, api.Evaluation]{
		Path: "agents evaluations get", Summary: "Show an evaluation.", Effect: command.Read, Text: printEvaluation,
		Examples: []command.Example{{Command: `fruxon agents evaluations get assistant "$EVALUATION" --wait`, Description: "Wait for the scores"}},
		Run: func(c *command.Call, in getEvaluationInput) (api.Evaluation, error) {
			found, err := command.Do(c, api.GetEvaluation, api.EvaluationRef(in.evaluationInput))
			if err == nil && in.Wait {
				found, err = in.wait(c, found)
			}
			noteDoubts(c, found)
			return found, err
		},
	}
}

func (in getEvaluationInput) wait(c *command.Call, found api.Evaluation) (api.Evaluation, error) {
	late := exitcode.New(exitcode.Server, "wait_timeout", "The evaluation is still going after %s of waiting.", in.Timeout).
		WithHint("Wait again: fruxon agents evaluations get %s %s --wait", in.Agent, in.Evaluation).AsRetryable()
	defer runview.Deadline(c, in.Timeout, late)()
	found, err := awaitEvaluation(c, in.Agent, found)
	if err != nil && found.Status != api.Failed && errors.Is(context.Cause(c.Ctx), late) {
		return found, late
	}
	return found, err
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
	Worse bool `flag:"worse" help:"Only those on which the draft scored below the deployed revision in every trial."`
	paging.Options
}

func evaluatedSamplesCommand() command.Command {
	return command.Spec[evaluatedSamplesInput, []api.EvaluatedSample]{
		Path: "agents evaluations samples", Summary: "Show each sample's scores.", Effect: command.Read, Text: printEvaluatedSamples,
		IDs:      command.Each(func(sample api.EvaluatedSample) string { return sample.SampleID }),
		Examples: []command.Example{{Command: `fruxon agents evaluations samples assistant "$EVALUATION" --worse`, Description: "See what scored lower"}},
		Run: func(c *command.Call, in evaluatedSamplesInput) ([]api.EvaluatedSample, error) {
			if in.Worse {
				if err := in.checkWorse(c); err != nil {
					return nil, err
				}
			}
			return paging.List(c, in.Options, api.ListEvaluatedSamples, func(page api.Paging) api.EvaluatedSampleQuery {
				return api.EvaluatedSampleQuery{EvaluationRef: api.EvaluationRef(in.evaluationInput), Worse: in.Worse, Paging: page}
			})
		},
	}
}

// checkWorse makes sure that the workspace has the filter, and says how far its samples can be trusted.
func (in evaluatedSamplesInput) checkWorse(c *command.Call) error {
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	if err := workspace.RequireEngine(c.Ctx, "--worse"); err != nil {
		return err
	}
	found, err := command.Do(c, api.GetEvaluation, api.EvaluationRef(in.evaluationInput))
	if err != nil {
		return err
	}
	noteDoubts(c, found)
	return nil
}
