package api

import (
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// Values holds a run's parameters by name.
type Values map[string]json.RawMessage

// RunRequest starts a run.
type RunRequest struct {
	Parameters Values `json:"parameters,omitempty"`
	SessionID  string `json:"sessionId,omitempty"`
	// Body, which only our engine takes, is run in place of the draft, and not saved.
	Body json.RawMessage `json:"body,omitempty"`
	Limits
}

// Limits stop a run early. Only our engine takes them.
type Limits struct {
	TimeoutMs int64   `json:"timeoutMs,omitempty"`
	MaxCost   float64 `json:"maxCost,omitempty"`
	MaxTokens int64   `json:"maxTokens,omitempty"`
}

// Origin tells trials from real traffic.
type Origin string

const (
	Production Origin = "PRODUCTION"
	Test       Origin = "TEST"
)

// RunStatus is where a run stands.
type RunStatus string

const (
	InProgress RunStatus = "IN_PROGRESS"
	Waiting    RunStatus = "WAITING_FOR_ASYNC"
	Completed  RunStatus = "COMPLETED"
	Failed     RunStatus = "FAILED"
	Cancelled  RunStatus = "CANCELLED"
	Rejected   RunStatus = "REJECTED"
)

// Where a run's model turns came from.
const (
	LiveModel     = "live"
	ScriptedModel = "scripted"
)

// Record is the summary of one run.
type Record struct {
	ID            string    `json:"id"`
	AgentID       string    `json:"agentId"`
	AgentRevision int       `json:"agentRevision"`
	Status        RunStatus `json:"status"` // IN_PROGRESS, WAITING_FOR_ASYNC, COMPLETED, FAILED, CANCELLED or REJECTED.
	Origin        Origin    `json:"origin,omitempty"`
	SessionID     string    `json:"sessionId,omitempty"`
	StartTime     int64     `json:"startTime"` // Unix milliseconds.
	EndTime       *int64    `json:"endTime"`
	DurationMs    *int64    `json:"durationMs"`
	Tally
	Reason string          `json:"reason,omitempty"` // Why it did not complete, as error.reason.
	Error  *exitcode.Error `json:"error,omitempty"`
}

// Tally is what a run has used and met so far.
type Tally struct {
	model.Usage
	model.Cost
	ProviderReportedCost *float64 `json:"providerReportedCost,omitempty"`
	ModelSource          string   `json:"modelSource,omitempty"` // live or scripted.
	ToolErrors           int      `json:"toolErrors"`
	MissingTools         []string `json:"missingTools,omitempty"`
	Truncated            bool     `json:"truncated,omitempty"` // The output limit cut the reply short.
}

// RecordRef names a run.
type RecordRef struct {
	Agent  string `path:"agent"`
	Record string `path:"record"`
}

const recordPath = "/agents/{agent}/executionRecords/{record}"

var GetRecord = Op[RecordRef, Record]{Method: "GET", Path: recordPath, Scope: ReadTraces}
