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
	// UserID, which only our engine takes, is an application's own id for its end user. Memories and sessions are kept for each.
	UserID string `json:"userId,omitempty"`
	// ChatUser is the hosted service's name for it: an id, or an object with an id, a userId or an externalId.
	ChatUser json.RawMessage `json:"chatUser,omitempty"`
	// Attachments, in this shape, are only for our engine.
	Attachments []Attachment `json:"attachments,omitempty"`
	// ParticipantID, which only our engine takes, is whom the agent is talking to.
	ParticipantID string `json:"participantId,omitempty"`
	// Body, which only our engine takes, is run in place of the draft, and not saved.
	Body json.RawMessage `json:"body,omitempty"`
	// Published, which only our engine takes, runs the revision although there is a draft.
	Published bool `json:"published,omitempty"`
	Launch
}

// Launch says how a run is started or resumed. Only our engine takes it.
type Launch struct {
	Detach bool `json:"detach,omitempty"` // Answer at once, and go on with nobody watching.
	Limits
}

// Limits stop a run early.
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

// Where a run's body came from.
const (
	FromRevision = "revision"
	FromDraft    = "draft"
	FromFile     = "file"
)

// Record is the summary of one run.
type Record struct {
	ID            string    `json:"id"`
	AgentID       string    `json:"agentId"`
	AgentRevision int       `json:"agentRevision"`
	Status        RunStatus `json:"status"` // IN_PROGRESS, WAITING_FOR_ASYNC, COMPLETED, FAILED, CANCELLED or REJECTED.
	Origin        Origin    `json:"origin,omitempty"`
	SessionID     string    `json:"sessionId,omitempty"`
	StartedBy     string    `json:"startedBy,omitempty"` // The user.
	UserID        string    `json:"userId,omitempty"`    // The end user of that user's application.
	StartTime     int64     `json:"startTime"`           // Unix milliseconds.
	EndTime       *int64    `json:"endTime"`
	DurationMs    *int64    `json:"durationMs"`
	Tally
	Reason string          `json:"reason,omitempty"` // Why it did not complete, as error.reason.
	Error  *exitcode.Error `json:"error,omitempty"`

	AutomationGoverned bool `json:"automationGoverned"` // Only a hosted run can be.
}

// Tally is what a run has used and met so far.
type Tally struct {
	model.Usage
	model.Cost
	ProviderReportedCost *float64       `json:"providerReportedCost,omitempty"`
	ModelSource          string         `json:"modelSource,omitempty"` // live, scripted or replay.
	Model                string         `json:"model,omitempty"`       // The one that was asked last, as provider/model.
	BodySource           string         `json:"bodySource,omitempty"`  // What ran: the revision, a draft that forks from it, or a file.
	ToolErrors           int            `json:"toolErrors"`
	MissingTools         []string       `json:"missingTools,omitempty"`
	WaitingFor           *WaitingFor    `json:"waitingFor,omitempty"`
	Parent               *RecordKey     `json:"parent,omitempty"`      // The run that consulted this one.
	AdvisorRuns          []string       `json:"advisorRuns,omitempty"` // The id that an agent's run has, or would have, for each question that this one asked.
	Trigger              *RecordTrigger `json:"trigger,omitempty"`
	Effects              []Effect       `json:"effects,omitempty"`   // In a sandbox: the writes that were made or held back.
	Truncated            bool           `json:"truncated,omitempty"` // The output limit cut the reply short.
	Flaws                []model.Flaw   `json:"flaws,omitempty"`     // What was wrong with its turns: call_as_text, empty_reply or unknown_finish.
}

// RecordTrigger is the trigger that started a run.
type RecordTrigger struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

// RecordRef names a run.
type RecordRef struct {
	Agent  string `path:"agent"`
	Record string `path:"record"`
}

// RecordPayload is a body sent to a run.
type RecordPayload[T any] struct {
	RecordRef
	Body T
}

// RecordQuery filters an agent's runs. Times are inclusive.
type RecordQuery struct {
	Agent     string      `path:"agent"`
	Origin    Origin      `query:"origin"`
	Statuses  []RunStatus `query:"status"`
	Revisions []int64     `query:"agentRevision"`
	SessionID string      `query:"sessionId"`
	Since     int64       `query:"startTime"`
	Until     *int64      `query:"endTime"`
	RunFilters
	Paging
}

// FollowRequest asks for a run's frames.
type FollowRequest struct {
	RecordRef
	After int `header:"Last-Event-ID"`
}

// CancelRequested says that a running run has been asked to stop.
type CancelRequested struct {
	Requested bool `json:"requested"`
}

// AllRevisions stands for the revision in a CostQuery.
const AllRevisions = "*"

// CostQuery names the runs to add up.
type CostQuery struct {
	Agent    string `path:"agent"`
	Revision string `path:"revision"`
	Origin   Origin `query:"origin"`
}

// CostTotal is what some runs used together.
type CostTotal struct {
	AgentID        string `json:"agentId"`
	Revision       *int64 `json:"revision"` // null for all.
	ExecutionCount int    `json:"executionCount"`
	model.Usage
	model.Cost
}

const recordPath = "/agents/{agent}/executionRecords/{record}"

var (
	ListRecords = Op[RecordQuery, Page[Record]]{Method: "GET", Path: "/agents/{agent}/executionRecords", Scope: ReadTraces}
	GetRecord   = Op[RecordRef, Record]{Method: "GET", Path: recordPath, Scope: ReadTraces}
	CancelRun   = Op[RecordRef, *CancelRequested]{Method: "POST", Path: recordPath + ":cancelRun", Scope: ExecuteAgents}
	FollowRun   = StreamOp[FollowRequest]{Method: "GET", Path: recordPath + ":follow", Scope: ReadTraces, Feature: "executions wait"}
	ResumeRun   = StreamOp[RecordPayload[Launch]]{Method: "POST", Path: recordPath + ":resume", Scope: ExecuteAgents, Feature: "executions resume"}
	GetCost     = Op[CostQuery, CostTotal]{Method: "GET", Path: "/agents/{agent}/revisions/{revision}/cost", Scope: ReadTraces}
)
