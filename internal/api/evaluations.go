package api

import (
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// EvaluationRequest starts an evaluation. Only our engine takes metrics and parallel.
type EvaluationRequest struct {
	DatasetID         string   `json:"datasetId"`
	CandidateRevision int      `json:"candidateRevision,omitempty"` // The revision that the draft forks from.
	Metrics           []string `json:"metrics,omitempty"`
	Parallel          int      `json:"parallel,omitempty"`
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
}

// EvaluationPlan is the work of an evaluation whose samples are all valid.
type EvaluationPlan struct {
	DatasetID   string   `json:"datasetId"`
	SampleCount int      `json:"sampleCount"`
	Runs        int      `json:"runs"`
	JudgeCalls  int      `json:"judgeCalls"`
	Metrics     []string `json:"metrics,omitempty"`
}

// Evaluation compares a draft with the deployed revision over a dataset.
type Evaluation struct {
	ID                       string             `json:"id"`
	AgentID                  string             `json:"agentId"`
	DatasetID                string             `json:"datasetId"`
	CandidateRevision        int                `json:"candidateRevision"`
	CandidateSource          string             `json:"candidateSource,omitempty"` // draft, or revision if there was none.
	CandidateSnapshotSeqNo   int                `json:"candidateSnapshotSeqNo"`    // The draft's version.
	DeployedRevision         int                `json:"deployedRevision"`
	Status                   RunStatus          `json:"status"`        // PENDING, IN_PROGRESS, COMPLETED or FAILED.
	Score                    *float64           `json:"score"`         // The draft's mean, from 0 to 1; null until COMPLETED.
	DeployedScore            *float64           `json:"deployedScore"` // Also null with nothing to compare with.
	Metrics                  []string           `json:"metrics,omitempty"`
	ModelScored              bool               `json:"modelScored"` // A judge model gave some of the scores.
	DeploymentRecommendation string             `json:"deploymentRecommendation,omitempty"`
	Summary                  *EvaluationSummary `json:"summary"`
	ErrorMessage             string             `json:"errorMessage,omitempty"`
	Error                    *exitcode.Error    `json:"error,omitempty"`
	StartedAt                int64              `json:"startedAt"`
	CompletedAt              *int64             `json:"completedAt"`
	CreatedBy                string             `json:"createdBy,omitempty"`
}

// Unfinished reports whether the evaluation may still change.
func (e Evaluation) Unfinished() bool { return e.Status == InProgress || e.Status == "PENDING" }

// EvaluationSummary adds up the samples that have been scored.
type EvaluationSummary struct {
	TotalSamples          int             `json:"totalSamples"`
	SuccessfulEvaluations int             `json:"successfulEvaluations"` // Samples on which the draft's run completed.
	FailedEvaluations     int             `json:"failedEvaluations"`
	WorseSamples          []string        `json:"worseSamples"` // Where the draft scored below the deployed revision.
	Candidate             EvaluationTotal `json:"candidate"`
	Base                  EvaluationTotal `json:"base"`
	JudgeCost             model.Cost      `json:"judgeCost"`
}

// EvaluationTotal adds up the runs of one side.
type EvaluationTotal struct {
	Runs          int        `json:"runs"`
	Failed        int        `json:"failed"`
	Cost          model.Cost `json:"cost"`
	MeanLatencyMs int64      `json:"meanLatencyMs"`
	HeldWrites    int        `json:"heldWrites"`
}

// EvaluatedSample is how both sides did on one sample.
type EvaluatedSample struct {
	SampleID    string          `json:"sampleId"`
	SampleIndex int             `json:"sampleIndex"`
	Parameters  Values          `json:"parameters,omitempty"`
	Text        string          `json:"text,omitempty"`
	Expected    json.RawMessage `json:"expected,omitempty"`
	Worse       bool            `json:"worse"`
	Candidate   *EvaluatedRun   `json:"candidateRevisionResult"`
	Base        *EvaluatedRun   `json:"baseRevisionResult"`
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
	Agent string `path:"agent"`
	Paging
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
