// Package evaluation scores replies, and runs a dataset on a draft and the deployed revision.
package evaluation

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/stats"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/access"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/evaluations"
)

const (
	defaultParallelSamples = 4
	maxParallelSamples     = 64
)

// Service serves every workspace.
type Service struct {
	Stores *store.All
	Runner *runner.Runner
	Door   access.Door
	// Offered wakes Work when this process has stored a new evaluation.
	Offered chan struct{}
}

// evaluation is one evaluation, while this process runs it.
type evaluation struct {
	*evaluationPlan
	service Service
	who     api.Principal
	lease   evaluations.Lease

	saving sync.Mutex // Guards report, scored and cutShort.
	scored []api.EvaluatedSample
	// cutShort is stored only with the evaluation's end, so that a server that takes over runs these samples again.
	cutShort []api.EvaluatedSample
}

// Evaluate runs a dataset on the draft and the deployed revision: to the end or, under a server, in the background.
func (s Service) Evaluate(
	ctx context.Context, who api.Principal, request api.AgentPayload[api.EvaluationRequest],
) (api.Evaluation, error) {
	asked := request.Body
	parallel := cmp.Or(asked.Parallel, defaultParallelSamples)
	if parallel < 1 || parallel > maxParallelSamples {
		return api.Evaluation{}, exitcode.New(exitcode.Validation, "invalid_request", "%d samples cannot run at once.", parallel).
			WithHint("Give --parallel from 1 to %d.", maxParallelSamples)
	}
	plan, err := s.planEvaluation(ctx, who, api.EvaluationPlanQuery{
		Agent: request.Agent, DatasetID: asked.DatasetID, CandidateRevision: asked.CandidateRevision, Metrics: asked.Metrics,
		Trials: asked.Trials,
	})
	if err != nil {
		return api.Evaluation{}, err
	}
	plan.report.ID, plan.report.Status, plan.report.StartedAt = uuid.NewString(), api.InProgress, db.Now()
	plan.summarise(nil)
	if s.Runner.Background {
		return plan.report, s.offer(ctx, who, plan, parallel)
	}
	lease, err := s.Stores.Evaluations.Create(ctx, who, plan.report)
	if err != nil {
		return api.Evaluation{}, err
	}
	e := &evaluation{evaluationPlan: plan, service: s, who: who, lease: lease}
	err = e.end(e.runSamples(ctx, parallel))
	return e.report, err
}

// runSamples runs those that have no result yet. It returns the fault that stopped it, if one did.
func (e *evaluation) runSamples(caller context.Context, parallel int) error {
	ctx, stop := context.WithCancelCause(caller)
	var workers, heartbeat sync.WaitGroup
	defer heartbeat.Wait()
	defer stop(nil)
	waiting := e.unscored()
	heartbeat.Go(func() {
		for db.Pause(ctx, evaluations.HeartbeatEvery) == nil {
			if err := e.saveSummary(); err != nil {
				stop(err)
			}
		}
	})
	for range parallel {
		workers.Go(func() {
			for index := range waiting {
				if ctx.Err() != nil {
					return
				}
				if err := exitcode.Catch(func() error { return e.evaluateSample(ctx, index) }); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()
	if caller.Err() != nil {
		return exitcode.Cancelled()
	}
	return context.Cause(ctx)
}

// unscored queues the indexes of the samples that are left.
func (e *evaluation) unscored() <-chan int {
	done := map[int]bool{}
	for _, sample := range e.scored {
		done[sample.SampleIndex] = true
	}
	left := make(chan int, len(e.samples))
	for index := range e.samples {
		if !done[index] {
			left <- index
		}
	}
	close(left)
	return left
}

// end stores the verdict. Samples that were cut short are kept too, as they have cost something.
func (e *evaluation) end(fault error) error {
	e.scored = append(e.scored, e.cutShort...)
	if fault == nil {
		fault = e.sharedFault()
	}
	e.conclude(fault)
	return e.saveSummary(e.cutShort...)
}

// saveSummary brings the summary up to date, and stores it with these samples.
func (e *evaluation) saveSummary(samples ...api.EvaluatedSample) error {
	e.saving.Lock()
	defer e.saving.Unlock()
	e.summarise(e.scored)
	return e.service.Stores.Evaluations.Save(context.Background(), e.lease, e.report, samples...)
}

// evaluateSample returns only a fault that ends the evaluation.
func (e *evaluation) evaluateSample(ctx context.Context, index int) error {
	result, err := e.tryBothSides(ctx, index)
	failed := anyFailed(result.CandidateRuns()) || anyFailed(result.BaseRuns())
	e.saving.Lock()
	defer e.saving.Unlock()
	if err != nil || failed && ctx.Err() != nil {
		e.cutShort = append(e.cutShort, result)
		return err
	}
	e.scored = append(e.scored, result)
	return e.service.Stores.Evaluations.Save(context.Background(), e.lease, e.report, result)
}

func (e *evaluation) tryBothSides(ctx context.Context, index int) (result api.EvaluatedSample, err error) {
	sample := e.samples[index]
	given := e.candidate.inputFor(sample)
	result = api.EvaluatedSample{
		SampleID: sample.ID, SampleIndex: index, Text: sample.Text, Expected: sample.Expected,
		Parameters: prompt.HideSecrets(e.candidate.body, given.Parameters),
	}
	candidate, base, err := e.tryInTurns(ctx, sample)
	result.Candidate = candidate[0]
	if len(base) > 0 {
		result.Base = base[0]
	}
	if e.trials() > 1 {
		result.CandidateTrials, result.BaseTrials = candidate, base
	}
	result.Worse = err == nil && alwaysLower(result)
	return result, err
}

// tryInTurns runs all the trials of one sample, as a sample is what is stored and resumed.
// The draft goes first, so that even a sample that is cut short has a result for it.
func (e *evaluation) tryInTurns(ctx context.Context, sample api.Sample) (candidate, base []*api.EvaluatedRun, err error) {
	for turn := range stats.Turns(e.trials(), 1, e.sides()) {
		var run *api.EvaluatedRun
		if turn.Variant == 0 {
			run, err = e.try(ctx, e.candidate, e.candidate.inputFor(sample), sample)
			candidate = append(candidate, run)
		} else {
			run, err = e.try(ctx, *e.base, e.baseInput(sample), sample)
			base = append(base, run)
		}
		if err != nil {
			break
		}
	}
	return candidate, base, err
}

// baseInput leaves out a parameter that the draft adds, which is no fault of the deployed revision's.
func (e *evaluation) baseInput(sample api.Sample) saved.Input {
	given := e.base.inputFor(sample)
	known := e.base.body.Parameters().Parameters
	for name := range given.Parameters {
		if !slices.Contains(known, name) {
			delete(given.Parameters, name)
		}
	}
	return given
}

// try runs one side and scores its reply. Its error ends the evaluation.
func (e *evaluation) try(ctx context.Context, side contender, given saved.Input, sample api.Sample) (*api.EvaluatedRun, error) {
	side.request.Input = given
	result, err := e.service.runHeld(ctx, e.who, side.request)
	if err != nil {
		result.Error = exitcode.From(err)
		return result, err
	}
	if result.Error != nil {
		if hitsEverySample(result.Error) {
			return result, result.Error
		}
		return result, nil
	}
	given.Parameters = prompt.WithDefaults(given.Parameters, side.body.ParametersMetadata)
	asked := saved.Run{Input: given, Body: side.body}.ShownPrompt()
	var sum float64
	for _, metric := range e.metrics {
		score, cost, err := e.service.score(ctx, e.who, metric, e.report.AgentID, asked, result.Response, sample.Expected)
		result.JudgeCost = result.JudgeCost.Add(cost)
		if err != nil {
			result.Error = exitcode.From(err)
			return result, err
		}
		sum += score.Score
		result.Scores = append(result.Scores, api.MetricScore{
			Metric: metric.Name, Score: score.Score, Reason: score.Reason, ModelScored: metric.ModelScored(),
		})
	}
	result.Score = sum / float64(len(e.metrics))
	return result, nil
}

// runHeld runs to the end, under a server too, and cancels a run that pauses.
func (s Service) runHeld(ctx context.Context, who api.Principal, wanted runner.Request) (*api.EvaluatedRun, error) {
	result := &api.EvaluatedRun{}
	wanted.Patient = true
	started, err := s.Runner.Start(ctx, who, wanted)
	if exitcode.Is(err, exitcode.Validation) {
		result.Error = exitcode.From(err)
		return result, nil
	} else if err != nil {
		return result, err
	}
	ref := api.RecordRef{Agent: wanted.Ref.Agent, Record: started.Record().ID}
	result.ExecutionRecordID = ref.Record
	if err := started.CarryHere(ctx); err != nil {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	record, err := s.Stores.Runs.Get(ctx, who, ref)
	if err != nil {
		return result, err
	}
	result.Cost, result.Error, result.DurationMs = record.Cost, record.Error, db.Now()-record.StartTime
	for _, effect := range record.Effects {
		if effect.Kind == api.HeldWrite {
			result.HeldWrites = append(result.HeldWrites, effect.Function)
		}
	}
	switch {
	case record.Error != nil:
	case record.Status != api.Completed:
		result.Error = exitcode.New(exitcode.Generic, api.ReasonRunPaused, "The run stopped to wait for an answer, so it was cancelled.")
		_, err = s.Runner.Cancel(ctx, who, ref)
	case len(record.MissingTools) > 0:
		result.Error = exitcode.New(exitcode.Generic, "missing_tools", "The run went without %s.", strings.Join(record.MissingTools, ", "))
	default:
		var done api.RunResult
		err = s.Stores.Runs.LastFrame(ctx, who.Workspace, record.ID, &done)
		result.Response = done.Response
	}
	return result, err
}
