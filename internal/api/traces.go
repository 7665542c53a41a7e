package api

import (
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// TraceReport is all that a run did.
type TraceReport struct {
	Status     RunStatus       `json:"status"`
	Error      *exitcode.Error `json:"error,omitempty"` // Why the run did not complete.
	WaitingFor *WaitingFor     `json:"waitingFor,omitempty"`
	Notes      []StatusEvent   `json:"notes,omitempty"` // Missing tools, retries and warnings.
	Trace      Trace           `json:"trace"`
}

// Trace is a run's steps.
type Trace struct {
	TraceHead
	Traces []Step `json:"traces"`
}

// TraceHead says whose steps a Trace holds.
type TraceHead struct {
	AgentExecutionRecordID string `json:"agentExecutionRecordId"`
	AgentID                string `json:"agentId"`
	AgentRevision          int    `json:"agentRevision"`
	StartTime              int64  `json:"startTime"`
	EndTime                int64  `json:"endTime"` // 0 while the run is open.
}

// The types and statuses of a Step.
const (
	ModelStep   = "LLM_STEP"
	ToolStep    = "TOOL"
	ContextStep = "CONTEXT"

	TraceSuccess    = "SUCCESS"
	TraceError      = "ERROR"
	TraceCancelled  = "CANCELLED"
	TraceWaiting    = "WAITING"
	TraceInProgress = "IN_PROGRESS"
)

// Step is a model turn, with the tool calls that it made, or one such call.
type Step struct {
	ID           string          `json:"id"`
	DisplayName  string          `json:"displayName"`
	Type         string          `json:"type"`   // LLM_STEP, TOOL or CONTEXT. Hosted traces have others.
	Status       string          `json:"status"` // SUCCESS, ERROR, CANCELLED or IN_PROGRESS.
	Error        json.RawMessage `json:"error,omitempty"`
	StartTime    int64           `json:"startTime"`
	EndTime      int64           `json:"endTime"`
	Duration     int64           `json:"duration"`
	Result       *Value          `json:"result,omitempty"`
	ToolTrace    *ToolTrace      `json:"toolTrace,omitempty"`
	LLMStepTrace *ModelTrace     `json:"llmStepTrace,omitempty"`
	ContextTrace *ContextTrace   `json:"contextTrace,omitempty"`
	HITLTrace    json.RawMessage `json:"hitlTrace,omitempty"`
	Subtask      *RecordKey      `json:"subtask,omitempty"` // The advisor's run, whose steps these are.
	Steps        []Step          `json:"steps,omitempty"`
}

// ModelTrace is the particulars of a model turn. Only the first has the prompts.
type ModelTrace struct {
	ProviderID string `json:"providerId"`
	Model      string `json:"model"`
	model.Usage
	model.Cost
	Attempts           int             `json:"attempts,omitempty"`
	SystemInstructions json.RawMessage `json:"systemInstructions,omitempty"`
	UserMessage        string          `json:"userMessage,omitempty"`
	Attachments        []AttachmentRef `json:"attachments,omitempty"` // The files that came with UserMessage.
	Memories           string          `json:"memories,omitempty"`    // What the agent remembered when the run began.
	Flaw               model.Flaw      `json:"flaw,omitempty"`
	FallbackTo         string          `json:"fallbackTo,omitempty"` // The model that took this turn over, as provider/model.
	Thinking           string          `json:"thinking,omitempty"`
	LLMMessages        json.RawMessage `json:"llmMessages,omitempty"`     // With showIo: all that the model was sent.
	ReasoningBlocks    json.RawMessage `json:"reasoningBlocks,omitempty"` // Hosted only.
	Tools              json.RawMessage `json:"tools,omitempty"`           // With showIo: the functions that it was offered.
}

// Value is what a step or a run produced.
type Value struct {
	StrValue  string          `json:"strValue"`
	JSONValue json.RawMessage `json:"jsonValue,omitempty"`
	FileLink  json.RawMessage `json:"fileLink,omitempty"` // Hosted only.
}

// Result is a completed run's input and output.
type Result struct {
	AgentExecutionRecordID string `json:"agentExecutionRecordId"`
	AgentID                string `json:"agentId"`
	AgentRevision          int    `json:"agentRevision"`
	Parameters             Values `json:"parameters"`
	Result                 Value  `json:"result"` // jsonValue is set under a JSON output contract.
	CreatedAt              int64  `json:"createdAt"`
}

// TraceQuery asks for a run's trace.
type TraceQuery struct {
	RecordRef
	ShowIO bool `query:"showIo"` // Also what each model turn was sent. The hosted service always says.
}

var (
	GetTrace  = Op[TraceQuery, TraceReport]{Method: "GET", Path: recordPath + "/trace", Scope: ReadTraces}
	GetResult = Op[RecordRef, Result]{Method: "GET", Path: recordPath + "/result", Scope: ReadTraces}
)

// Calls returns the tool calls that a run made itself, in order. An advisor's are beneath the call that asked it.
func Calls(steps []Step) (calls []Step) {
	for _, step := range steps {
		if step.ToolTrace != nil {
			calls = append(calls, step)
		} else {
			calls = append(calls, Calls(step.Steps)...)
		}
	}
	return calls
}
