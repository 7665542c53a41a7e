package runner

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/evaluations"
)

const (
	defaultParallelSamples = 4
	maxParallelSamples     = 64
)

// evaluation is one evaluation, while this process runs it.
type evaluation struct {
	*evaluationPlan
	runner *Runner
	who    api.Principal

	saving sync.Mutex // Guards report and scored.
	scored []api.EvaluatedSample
}

// Evaluate runs a dataset on the draft and the deployed revision: to the end or, under a server, in the background.
func (r *Runner) Evaluate(ctx context.Context, who api.Principal, request api.AgentPayload[api.EvaluationRequest]) (api.Evaluation, error) {
	asked := request.Body
	parallel := cmp.Or(asked.Parallel, defaultParallelSamples)
	if parallel < 1 || parallel > maxParallelSamples {
		return api.Evaluation{}, exitcode.New(exitcode.Validation, "invalid_request", "%d samples cannot run at once.", parallel).WithHint("Give --parallel from 1 to %d.", maxParallelSamples)
	}
	plan, err := r.planEvaluation(ctx, who, api.EvaluationPlanQuery{Agent: request.Agent, DatasetID: asked.DatasetID, CandidateRevision: asked.CandidateRevision, Metrics: asked.Metrics})
	if err != nil {
		return api.Evaluation{}, err
	}
	plan.report.ID, plan.report.Status, plan.report.StartedAt = uuid.NewString(), api.InProgress, db.Now()
	plan.report.Summary = summariseSamples(len(plan.samples), nil)
	started, e := plan.report, &evaluation{evaluationPlan: plan, runner: r, who: who}
	if err := r.Evaluations.Create(ctx, who, started); err != nil {
		return api.Evaluation{}, err
	}
	if r.Background {
		// An end that cannot be stored reads as abandoned.
		go func() { _ = e.complete(context.WithoutCancel(ctx), parallel) }()
		return started, nil
	}
	err = e.complete(ctx, parallel)
	return e.report, err
}

func (e *evaluation) complete(caller context.Context, parallel int) error {
	ctx, stop := context.WithCancelCause(caller)
	defer stop(nil)
	var workers, heart sync.WaitGroup
	heart.Go(func() {
		for db.Pause(ctx, evaluations.HeartbeatEvery) == nil {
			if err := e.save(); err != nil {
				stop(err)
			}
		}
	})
	var taken atomic.Int64
	for range parallel {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(e.samples) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				if err := e.evaluateSample(ctx, i); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()
	fault := context.Cause(ctx)
	if caller.Err() != nil {
		fault = exitcode.Cancelled()
	}
	stop(nil)
	heart.Wait()
	e.conclude(cmp.Or(fault, e.sharedFault()))
	return e.save()
}

// save keeps new samples or, given none, brings the summary up to date.
func (e *evaluation) save(samples ...api.EvaluatedSample) error {
	e.saving.Lock()
	defer e.saving.Unlock()
	if e.scored = append(e.scored, samples...); samples == nil {
		e.report.Summary = summariseSamples(len(e.samples), e.scored)
	}
	return e.runner.Evaluations.Save(context.Background(), e.who, e.report, samples...)
}

// evaluateSample returns only a fault that ends the evaluation.
func (e *evaluation) evaluateSample(ctx context.Context, index int) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = exitcode.Panicked(fault, debug.Stack())
		}
	}()
	sample := e.samples[index]
	given := e.candidate.inputFor(sample)
	result := api.EvaluatedSample{SampleID: sample.ID, SampleIndex: index, Parameters: hideSecrets(e.candidate.body, given.Parameters), Text: sample.Text, Expected: sample.Expected}
	if result.Candidate, err = e.try(ctx, e.candidate, given, sample); err == nil && e.base != nil {
		// A parameter that the draft adds is no fault of the deployed revision's.
		given, known := e.base.inputFor(sample), e.base.body.Parameters().Parameters
		for _, name := range slices.Collect(maps.Keys(given.Parameters)) {
			if !slices.Contains(known, name) {
				delete(given.Parameters, name)
			}
		}
		result.Base, err = e.try(ctx, *e.base, given, sample)
		result.Worse = err == nil && result.Candidate.Score < result.Base.Score
	}
	// A sample that was cut short is kept too, as it has cost something.
	return cmp.Or(err, e.save(result))
}

// try runs one side and scores its reply. Its error ends the evaluation.
func (e *evaluation) try(ctx context.Context, side contender, given input, sample api.Sample) (*api.EvaluatedRun, error) {
	side.order.input = given
	result, err := e.runner.runHeld(ctx, e.who, side.order)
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
	given.Parameters = withDefaults(given.Parameters, side.body.ParametersMetadata)
	var sum float64
	for _, metric := range e.metrics {
		score, cost, err := e.runner.score(ctx, e.who, metric, e.candidate.order.ref.Agent, shownPrompt(side.body, given), result.Response, sample.Expected)
		if result.JudgeCost = result.JudgeCost.Add(cost); err != nil {
			result.Error = exitcode.From(err)
			return result, err
		}
		sum += score.Score
		result.Scores = append(result.Scores, api.MetricScore{Metric: metric.Name, Score: score.Score, Reason: score.Reason, ModelScored: metric.ModelScored()})
	}
	result.Score = sum / float64(len(e.metrics))
	return result, nil
}

// runHeld runs to the end, under a server too, and cancels a run that pauses.
func (r *Runner) runHeld(ctx context.Context, who api.Principal, wanted order) (*api.EvaluatedRun, error) {
	result := &api.EvaluatedRun{}
	started, err := r.start(ctx, who, wanted)
	if exitcode.Is(err, exitcode.Validation) {
		result.Error = exitcode.From(err)
		return result, nil
	} else if err != nil {
		return result, err
	}
	ref := api.RecordRef{Agent: wanted.ref.Agent, Record: started.lease.Record.ID}
	result.ExecutionRecordID, started.unwatched = ref.Record, true
	if err := started.stream(ctx, func(api.Event) error { return nil }); err != nil {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	record, err := r.Runs.Get(ctx, who, ref)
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
		result.Error = exitcode.New(exitcode.Generic, "run_paused", "The run stopped to wait for an answer, so it was cancelled.")
		_, err = r.Cancel(ctx, who, ref)
	case len(record.MissingTools) > 0:
		result.Error = exitcode.New(exitcode.Generic, "missing_tools", "The run went without %s.", strings.Join(record.MissingTools, ", "))
	default:
		var done api.RunResult
		err = r.Runs.LastFrame(ctx, who.Workspace, record.ID, &done)
		result.Response = done.Response
	}
	return result, err
}
