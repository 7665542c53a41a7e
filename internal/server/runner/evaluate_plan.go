package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/datasets"
)

// contender is one side of an evaluation, pinned when it starts.
type contender struct {
	order order
	body  api.Body
}

// inputFor gives a sample to this side, with its writes held back.
func (c contender) inputFor(sample api.Sample) input {
	values := api.Values{}
	for name, value := range sample.Parameters {
		// A spreadsheet's heading keeps no letter case.
		if at := slices.IndexFunc(c.body.ParametersMetadata, func(p api.Parameter) bool { return strings.EqualFold(p.Name, name) }); at >= 0 {
			name = c.body.ParametersMetadata[at].Name
		}
		values[name] = value
	}
	return input{
		Parameters: convertOverrides(values, c.body), Message: sample.Text,
		Sandbox: &containment{}, Overrides: api.Overrides{HoldWrites: true},
	}
}

// evaluationPlan is all that an evaluation reads before it spends anything.
type evaluationPlan struct {
	report    api.Evaluation
	candidate contender
	base      *contender // nil with nothing to compare with.
	samples   []api.Sample
	metrics   []api.Metric
}

// PlanEvaluation checks an evaluation and says how large it is, without running it.
func (r *Runner) PlanEvaluation(ctx context.Context, who api.Principal, query api.EvaluationPlanQuery) (api.EvaluationPlan, error) {
	plan, err := r.planEvaluation(ctx, who, query)
	if err != nil {
		return api.EvaluationPlan{}, err
	}
	size := api.EvaluationPlan{DatasetID: plan.report.DatasetID, SampleCount: len(plan.samples), Runs: len(plan.samples), Metrics: plan.report.Metrics}
	if plan.base != nil {
		size.Runs *= 2
	}
	for _, metric := range plan.metrics {
		if metric.ModelScored() {
			size.JudgeCalls += size.Runs
		}
	}
	return size, nil
}

func (r *Runner) planEvaluation(ctx context.Context, who api.Principal, query api.EvaluationPlanQuery) (*evaluationPlan, error) {
	plan, err := r.pinContenders(ctx, who, api.RevisionRef{Agent: query.Agent, Revision: query.CandidateRevision})
	if err != nil {
		return nil, err
	}
	store := datasets.Store{DB: r.Runs.DB}
	dataset, err := store.Dataset(ctx, who, query.DatasetID)
	if err != nil {
		return nil, err
	}
	plan.report.DatasetID = dataset.ID
	if plan.samples, err = store.AllSamples(ctx, who, dataset.ID); err != nil {
		return nil, err
	}
	if len(plan.samples) == 0 {
		return nil, exitcode.New(exitcode.Validation, "empty_dataset", "The dataset %s has no samples.", dataset.Name).WithHint("Add some with fruxon datasets add.")
	}
	if len(query.Metrics) == 0 {
		query.Metrics = []string{"contains"}
	}
	for _, name := range query.Metrics {
		metric, err := store.Metric(ctx, who, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(plan.report.Metrics, metric.Name) {
			plan.metrics, plan.report.Metrics = append(plan.metrics, metric), append(plan.report.Metrics, metric.Name)
			plan.report.ModelScored = plan.report.ModelScored || metric.ModelScored()
		}
	}
	return plan, plan.checkSamples()
}

func (r *Runner) pinContenders(ctx context.Context, who api.Principal, ref api.RevisionRef) (*evaluationPlan, error) {
	body, err := r.Base(ctx, who, ref)
	if err != nil {
		return nil, err
	}
	draft, deployed, err := r.latestDraft(ctx, who, ref.Agent, &ref.Revision)
	if err != nil {
		return nil, err
	}
	plan := &evaluationPlan{report: api.Evaluation{AgentID: ref.Agent, CandidateRevision: ref.Revision, DeployedRevision: deployed, CreatedBy: who.User}}
	wanted := order{ref: ref, origin: api.Test, body: body, source: api.FromRevision}
	if draft != nil {
		wanted.body, wanted.source, plan.report.CandidateSnapshotSeqNo = draft.HeadData, api.FromDraft, draft.Version
	}
	if wanted.body == nil {
		return nil, api.NothingToRun(ref.Agent)
	}
	plan.candidate.order, plan.report.CandidateSource = wanted, wanted.source
	if plan.candidate.body, err = lint.Runnable(wanted.body); err != nil || deployed == 0 || draft == nil && deployed == ref.Revision {
		return plan, err
	}
	plan.base = &contender{order: order{ref: api.RevisionRef{Agent: ref.Agent, Revision: deployed}, origin: api.Test, source: api.FromRevision}}
	if plan.base.order.body, err = r.Base(ctx, who, plan.base.order.ref); err == nil {
		plan.base.body, err = lint.Runnable(plan.base.order.body)
	}
	return plan, err
}

func (p *evaluationPlan) checkSamples() error {
	type finding struct {
		SampleID    string `json:"sampleId"`
		SampleIndex int    `json:"sampleIndex"`
		Code        string `json:"code"`
		Message     string `json:"message"`
	}
	var findings []finding
	comparing := slices.IndexFunc(p.metrics, func(metric api.Metric) bool { return !metric.ModelScored() })
	for i, sample := range p.samples {
		for _, wrong := range lint.Parameters(p.candidate.inputFor(sample).Parameters, p.candidate.body.ParametersMetadata) {
			// A message takes the place of the prompt that the parameters would fill.
			if sample.Text == "" || wrong.Code != "missing_required" {
				findings = append(findings, finding{sample.ID, i, wrong.Code, wrong.Message})
			}
		}
		for name, value := range sample.Parameters {
			if jsontext.Text(value) == secretLabel(name) {
				findings = append(findings, finding{sample.ID, i, "masked_secret", "It comes from a run whose secret parameter " + name + " was masked."})
			}
		}
		if comparing >= 0 && cmp.Or(string(sample.Expected), "null") == "null" {
			findings = append(findings, finding{sample.ID, i, "no_expected", "It has no expected value for the metric " + p.metrics[comparing].Name + "."})
		}
	}
	if findings == nil {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_samples", "Nothing was run, as some samples cannot be evaluated. The first is at index %d: %s", findings[0].SampleIndex, findings[0].Message).
		WithHint("Give each sample the draft's parameters, and an expected value unless every --metric is a judge.").WithDetails(findings)
}
