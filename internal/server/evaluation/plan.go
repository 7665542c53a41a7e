package evaluation

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/stats"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
)

// contender is one side of an evaluation, pinned when it starts.
type contender struct {
	request runner.Request
	body    api.Body
}

// inputFor gives a sample to this side, with its writes held back.
func (c contender) inputFor(sample api.Sample) saved.Input {
	values := api.Values{}
	for name, value := range sample.Parameters {
		// A spreadsheet's heading keeps no letter case.
		at := slices.IndexFunc(c.body.ParametersMetadata, func(p api.Parameter) bool { return strings.EqualFold(p.Name, name) })
		if at >= 0 {
			name = c.body.ParametersMetadata[at].Name
		}
		values[name] = value
	}
	return saved.Input{
		Parameters: lint.ConvertAll(values, c.body.ParametersMetadata), Message: sample.Text,
		Sandbox: &saved.Containment{}, Overrides: api.Overrides{HoldWrites: true},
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

// trials is 1 for an evaluation that was stored before there were trials.
func (p *evaluationPlan) trials() int { return max(p.report.Trials, 1) }

// sides is 1 with nothing to compare with.
func (p *evaluationPlan) sides() int {
	if p.base == nil {
		return 1
	}
	return 2
}

// PlanEvaluation checks an evaluation and says how large it is, without running it.
func (s Service) PlanEvaluation(ctx context.Context, who api.Principal, query api.EvaluationPlanQuery) (api.EvaluationPlan, error) {
	plan, err := s.planEvaluation(ctx, who, query)
	if err != nil {
		return api.EvaluationPlan{}, err
	}
	size := api.EvaluationPlan{
		DatasetID: plan.report.DatasetID, SampleCount: len(plan.samples), Runs: len(plan.samples) * plan.trials() * plan.sides(),
		Trials: plan.report.Trials, Metrics: plan.report.Metrics,
	}
	for _, metric := range plan.metrics {
		if metric.ModelScored() {
			size.JudgeCalls += size.Runs
		}
	}
	return size, nil
}

func (s Service) planEvaluation(ctx context.Context, who api.Principal, query api.EvaluationPlanQuery) (*evaluationPlan, error) {
	if query.Trials < 0 || query.Trials > stats.MaxTrials {
		return nil, exitcode.New(exitcode.Validation, "invalid_request", "A sample cannot have %d trials.", query.Trials).
			WithHint("Give --trials from 1 to %d.", stats.MaxTrials)
	}
	plan, err := s.pinContenders(ctx, who, api.RevisionRef{Agent: query.Agent, Revision: query.CandidateRevision})
	if err != nil {
		return nil, err
	}
	dataset, err := s.Stores.Datasets.Dataset(ctx, who, query.DatasetID)
	if err != nil {
		return nil, err
	}
	plan.report.DatasetID, plan.report.Trials = dataset.ID, query.Trials
	if plan.samples, err = s.Stores.Datasets.AllSamples(ctx, who, dataset.ID); err != nil {
		return nil, err
	}
	if len(plan.samples) == 0 {
		return nil, exitcode.New(exitcode.Validation, "empty_dataset", "The dataset %s has no samples.", dataset.Name).
			WithHint("Add some with fruxon datasets add.")
	}
	if len(query.Metrics) == 0 {
		query.Metrics = []string{"contains"}
	}
	for _, name := range query.Metrics {
		metric, err := s.Stores.Datasets.Metric(ctx, who, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(plan.report.Metrics, metric.Name) {
			plan.metrics = append(plan.metrics, metric)
			plan.report.Metrics = append(plan.report.Metrics, metric.Name)
			plan.report.ModelScored = plan.report.ModelScored || metric.ModelScored()
		}
	}
	return plan, plan.checkSamples()
}

func (s Service) pinContenders(ctx context.Context, who api.Principal, ref api.RevisionRef) (*evaluationPlan, error) {
	version, err := s.Stores.Revision(ctx, who, ref)
	if err != nil {
		return nil, err
	}
	draft, deployed, err := s.Stores.LatestDraft(ctx, who, ref.Agent, &ref.Revision)
	if err != nil {
		return nil, err
	}
	plan := &evaluationPlan{
		report: api.Evaluation{AgentID: ref.Agent, CandidateRevision: ref.Revision, DeployedRevision: deployed, CreatedBy: who.User},
	}
	if draft != nil {
		version.Body, version.Source = draft.HeadData, api.FromDraft
		plan.report.CandidateSnapshotSeqNo = draft.Version
	}
	if version.Body == nil {
		return nil, api.NothingToRun(ref.Agent)
	}
	plan.report.CandidateSource = version.Source
	plan.candidate, err = newContender(version)
	candidateIsDeployed := draft == nil && deployed == ref.Revision
	if err != nil || deployed == 0 || candidateIsDeployed {
		return plan, err
	}
	version, err = s.Stores.Revision(ctx, who, api.RevisionRef{Agent: ref.Agent, Revision: deployed})
	if err != nil {
		return nil, err
	}
	base, err := newContender(version)
	plan.base = &base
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
			if jsontext.Text(value) == prompt.SecretLabel(name) {
				message := "It comes from a run whose secret parameter " + name + " was masked."
				findings = append(findings, finding{sample.ID, i, "masked_secret", message})
			}
		}
		if comparing >= 0 && cmp.Or(string(sample.Expected), "null") == "null" {
			message := "It has no expected value for the metric " + p.metrics[comparing].Name + "."
			findings = append(findings, finding{sample.ID, i, "no_expected", message})
		}
	}
	if findings == nil {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_samples",
		"Nothing was run, as some samples cannot be evaluated. The first is at index %d: %s",
		findings[0].SampleIndex, findings[0].Message).
		WithHint("Give each sample the draft's parameters, and an expected value unless every --metric is a judge.").WithDetails(findings)
}
