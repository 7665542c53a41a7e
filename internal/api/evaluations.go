package api

import (
	"encoding/json"
	"slices"

	"fruxon/internal/base/stats"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// EvaluationRequest starts an evaluation. Only our engine takes metrics, parallel and trials.
type EvaluationRequest struct {
	DatasetID         string   `json:"datasetId"`
	CandidateRevision int      `json:"candidateRevision,omitempty"` // The revision that the draft forks from.
	Metrics           []string `json:"metrics,omitempty"`
	Parallel          int      `json:"parallel,omitempty"`
	Trials            int      `json:"trials,omitempty"` // Runs of each sample on each side; 1 unless given.
}

// DraftEvaluation is an EvaluationRequest whose route names the draft.
type DraftEvaluation struct {
	DraftRef
	Body EvaluationRequest
}

// EvaluationPlanQuery asks what an EvaluationRequest would do.
type EvaluationPlanQuery struct {
	Agent             string   `path:"agent"`
	DatasetID         string   `query:"datasetId"`
	CandidateRevision int      `query:"candidateRevision"`
	Metrics           []string `query:"metric"`
	Trials            int      `query:"trials"`
}

// EvaluationPlan is the work of an evaluation whose samples are all valid.
type EvaluationPlan struct {
	DatasetID   string   `json:"datasetId"`
	SampleCount int      `json:"sampleCount"`
	Trials      int      `json:"trials,omitempty"`
	Runs        int      `json:"runs"`
	JudgeCalls  int      `json:"judgeCalls"`
	Metrics     []string `json:"metrics,omitempty"`
}

// Evaluation compares a draft with the deployed revision over a dataset.
type Evaluation struct {
	ID                       string                `json:"id"`
	AgentID                  string                `json:"agentId"`
	DatasetID                string                `json:"datasetId"`
	CandidateRevision        int                   `json:"candidateRevision"`
	CandidateSource          string                `json:"candidateSource,omitempty"` // draft, or revision if there was none.
	CandidateSnapshotSeqNo   int                   `json:"candidateSnapshotSeqNo"`    // The draft's version.
	DeployedRevision         int                   `json:"deployedRevision"`
	Status                   RunStatus             `json:"status"`            // PENDING, IN_PROGRESS, COMPLETED or FAILED.
	Score                    *float64              `json:"score"`             // The draft's mean, from 0 to 1; null until COMPLETED.
	DeployedScore            *float64              `json:"deployedScore"`     // Also null with nothing to compare with.
	Partial                  bool                  `json:"partial,omitempty"` // Some trials could not run, so the scores and the verdict may be far off.
	Metrics                  []string              `json:"metrics,omitempty"`
	Trials                   int                   `json:"trials,omitempty"`     // Runs of each sample on each side; 1 if absent.
	Comparison               *EvaluationComparison `json:"comparison,omitempty"` // Once COMPLETED, if there are two sides.
	ModelScored              bool                  `json:"modelScored"`          // A judge model gave some of the scores.
	DeploymentRecommendation string                `json:"deploymentRecommendation,omitempty"`
	Summary                  *EvaluationSummary    `json:"summary"`
	ErrorMessage             string                `json:"errorMessage,omitempty"`
	Error                    *exitcode.Error       `json:"error,omitempty"`
	StartedAt                int64                 `json:"startedAt"`
	CompletedAt              *int64                `json:"completedAt"`
	CreatedBy                string                `json:"createdBy,omitempty"`
}

// Unfinished reports whether the evaluation may still change.
func (e Evaluation) Unfinished() bool { return e.Status == InProgress || e.Status == "PENDING" }

// WorseMayBeChance reports whether the summary lists worse samples without the backing of both a verdict and several trials.
func (e Evaluation) WorseMayBeChance() bool {
	if e.Summary == nil || len(e.Summary.WorseSamples) == 0 {
		return false
	}
	return e.Trials <= 1 || e.Comparison == nil || e.Comparison.Verdict != string(stats.Worse)
}

// EvaluationComparison is the draft against the deployed revision, sample by sample. It leaves out trials that could not run.
type EvaluationComparison struct {
	Verdict     string     `json:"verdict" jsonschema:"enum=better,enum=worse,enum=inconclusive"`
	Difference  float64    `json:"difference"` // In mean score. Above 0, the draft did better.
	Interval    [2]float64 `json:"interval"`   // 95%.
	PValue      float64    `json:"pValue"`
	Detectable  float64    `json:"detectable"`        // The smallest change that this dataset could have detected.
	Samples     int        `json:"samples"`           // Those that ran on both sides.
	Partial     bool       `json:"partial,omitempty"` // Some trials of either side could not run.
	Improved    int        `json:"improved"`          // Samples whose mean score rose, perhaps by chance.
	Regressed   int        `json:"regressed"`         // Those whose mean score fell.
	Regressions []string   `json:"regressions"`       // Their ids, the largest fall first, if the verdict is worse. Otherwise none.
}

// EvaluationRate is how often a side scored 1, in the trials that could run.
type EvaluationRate struct {
	Mean     float64    `json:"mean"`
	Interval [2]float64 `json:"interval"` // 95%, clustered by sample.
	PassK    []float64  `json:"passK"`    // The chance that k trials of a sample all pass, for k from 1.
}

// EvaluationSummary adds up the samples that have been scored.
type EvaluationSummary struct {
	TotalSamples          int             `json:"totalSamples"`
	SuccessfulEvaluations int             `json:"successfulEvaluations"` // Samples on which all the draft's runs completed.
	FailedEvaluations     int             `json:"failedEvaluations"`
	WorseSamples          []string        `json:"worseSamples"`               // Where the draft scored lower in every trial, perhaps by chance.
	WorseMayBeChance      bool            `json:"worseMayBeChance,omitempty"` // Each ran only once, or the verdict is not worse.
	Candidate             EvaluationTotal `json:"candidate"`
	Base                  EvaluationTotal `json:"base"`
	JudgeCost             model.Cost      `json:"judgeCost"`
}

// EvaluationTotal adds up the runs of one side.
type EvaluationTotal struct {
	Runs          int             `json:"runs"`
	Failed        int             `json:"failed"`
	CouldNotRun   int             `json:"couldNotRun,omitempty"` // Those of the failed whose provider or set-up was at fault.
	Partial       bool            `json:"partial,omitempty"`     // Some could not run, so the pass rate rests on the others.
	PassRate      *EvaluationRate `json:"passRate,omitempty"`    // Once COMPLETED, unless a judge gave scores.
	Cost          model.Cost      `json:"cost"`
	MeanLatencyMs int64           `json:"meanLatencyMs"`
	HeldWrites    int             `json:"heldWrites"`
}

// EvaluatedSample is how both sides did on one sample.
type EvaluatedSample struct {
	SampleID    string          `json:"sampleId"`
	SampleIndex int             `json:"sampleIndex"`
	Parameters  Values          `json:"parameters,omitempty"`
	Text        string          `json:"text,omitempty"`
	Expected    json.RawMessage `json:"expected,omitempty"`
	Worse       bool            `json:"worse"`
	Verdict     *SampleVerdict  `json:"verdict,omitempty"` // Left out unless both sides ran.
	Candidate   *EvaluatedRun   `json:"candidateRevisionResult"`
	Base        *EvaluatedRun   `json:"baseRevisionResult"`

	// With several trials, these hold them all, and the two results above are the first.
	CandidateTrials []*EvaluatedRun `json:"candidateTrials,omitempty"`
	BaseTrials      []*EvaluatedRun `json:"baseTrials,omitempty"`
}

// SampleVerdict is what the official client filters samples by.
type SampleVerdict struct {
	Outcome string `json:"outcome"` // The side that scored higher in every trial: CANDIDATE or BASELINE, or else TIE.
}

// CandidateRuns returns every trial of the draft.
func (s EvaluatedSample) CandidateRuns() []*EvaluatedRun {
	return everyTrial(s.Candidate, s.CandidateTrials)
}

// BaseRuns returns every trial of the deployed revision.
func (s EvaluatedSample) BaseRuns() []*EvaluatedRun { return everyTrial(s.Base, s.BaseTrials) }

func everyTrial(first *EvaluatedRun, all []*EvaluatedRun) []*EvaluatedRun {
	if len(all) > 0 || first == nil {
		return all
	}
	return []*EvaluatedRun{first}
}

// EvaluatedRun is one run and its scores.
type EvaluatedRun struct {
	ExecutionRecordID string          `json:"executionRecordId,omitempty"`
	Response          string          `json:"response"`
	Score             float64         `json:"score"` // The mean of scores; 0 if the run failed.
	Scores            []MetricScore   `json:"scores,omitempty"`
	Error             *exitcode.Error `json:"error,omitempty"`
	DurationMs        int64           `json:"durationMs"`
	Cost              model.Cost      `json:"cost"`
	JudgeCost         model.Cost      `json:"judgeCost,omitzero"`
	HeldWrites        []string        `json:"heldWrites,omitempty"`
}

// MetricScore is one metric's opinion of a reply.
type MetricScore struct {
	Metric      string  `json:"metric"`
	Score       float64 `json:"score"`
	Reason      string  `json:"reason,omitempty"`
	ModelScored bool    `json:"modelScored"`
}

// EvaluationQuery pages through an agent's evaluations.
type EvaluationQuery struct {
	Agent     string      `path:"agent"`
	Statuses  []RunStatus `query:"status"`
	Candidate *int        `query:"candidateRevision"`
	Paging
}

// Matches reports whether an evaluation passes the filters.
func (q EvaluationQuery) Matches(e Evaluation) bool {
	return (len(q.Statuses) == 0 || slices.Contains(q.Statuses, e.Status)) && (q.Candidate == nil || *q.Candidate == e.CandidateRevision)
}

// EvaluationRef names an evaluation.
type EvaluationRef struct {
	Agent      string `path:"agent"`
	Evaluation string `path:"evaluation"`
}

// EvaluatedSampleQuery pages through an evaluation's samples. Only our engine takes worse.
type EvaluatedSampleQuery struct {
	EvaluationRef
	Worse bool `query:"worse"`
	Paging
}

var (
	Evaluate             = Op[AgentPayload[EvaluationRequest], Evaluation]{Method: "POST", Path: "/agents/{agent}:evaluate", Scope: ExecuteAgents}
	EvaluateDraft        = Op[DraftEvaluation, Evaluation]{Method: "POST", Path: draftPath + ":evaluate", Scope: ExecuteAgents}
	PlanEvaluation       = Op[EvaluationPlanQuery, EvaluationPlan]{Method: "GET", Path: "/agents/{agent}/evaluationPlan", Scope: ExecuteAgents, Feature: "draft evaluate --dry-run"}
	ListEvaluations      = Op[EvaluationQuery, Page[Evaluation]]{Method: "GET", Path: "/agents/{agent}/evaluationRuns", Scope: ReadTraces}
	GetEvaluation        = Op[EvaluationRef, Evaluation]{Method: "GET", Path: "/agents/{agent}/evaluationRuns/{evaluation}", Scope: ReadTraces}
	ListEvaluatedSamples = Op[EvaluatedSampleQuery, Page[EvaluatedSample]]{Method: "GET", Path: "/agents/{agent}/evaluationRuns/{evaluation}/samples", Scope: ReadTraces}
)
