package api

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// Event is one server-sent event.
type Event struct {
	ID   string
	Name string
	Data json.RawMessage
}

// EventData is the content of an Event.
type EventData interface {
	EventName() string
}

// NewEvent encodes an event that has no id.
func NewEvent(data EventData) Event {
	return Event{Name: data.EventName(), Data: jsontext.Of(data)}
}

// EndsRun reports whether no event of the run follows this one.
func (e Event) EndsRun() bool {
	return e.Name == (RunResult{}).EventName() || e.Name == (ErrorEvent{}).EventName()
}

// TextEvent is the next piece of what the model says.
type TextEvent struct {
	Chunk string `json:"chunk"`
}

// StatusEvent reports a change of state, or something that the caller should know.
type StatusEvent struct {
	Status            string `json:"status"`
	Reason            string `json:"reason,omitempty"`
	Message           string `json:"message,omitempty"`
	Hint              string `json:"hint,omitempty"`
	Tool              string `json:"tool,omitempty"`
	Model             string `json:"model,omitempty"`  // The fallback that took over, as provider/model.
	Target            string `json:"target,omitempty"` // Where a blocked send would have gone.
	ExecutionRecordID string `json:"executionRecordId,omitempty"`
	SessionID         string `json:"sessionId,omitempty"`
}

// ToolCallEvent is sent as a tool starts.
type ToolCallEvent struct {
	ID        string          `json:"id"`
	ToolTrace ToolTrace       `json:"toolTrace"`
	Arguments json.RawMessage `json:"arguments"`
	StartTime int64           `json:"startTime"`
	MayWrite  bool            `json:"mayWrite,omitempty"`
}

// ToolTrace says which function a step called.
type ToolTrace struct {
	Tool        TracedTool      `json:"tool"`
	DisplayName string          `json:"displayName,omitempty"`
	ToolType    string          `json:"toolType,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

// TracedTool repeats the function's id as name: hosted streams use one, and traces the other.
type TracedTool struct {
	ToolKey
	Name string `json:"name"`
}

// How a step ended, in events.
const (
	StepSucceeded = "succeeded"
	StepFailed    = "failed"
	StepCancelled = "cancelled"
)

// StepStatus gives one of those for any spelling that a server uses.
func StepStatus(word string) string {
	switch word = strings.ToLower(word); word {
	case "success", "completed", "ok":
		return StepSucceeded
	case "error", "failure":
		return StepFailed
	case "canceled":
		return StepCancelled
	}
	return word
}

// ToolResultEvent answers the ToolCallEvent with the same id.
type ToolResultEvent struct {
	ID         string          `json:"id"`
	Status     string          `json:"status"`
	Result     json.RawMessage `json:"result"`
	EndTime    int64           `json:"endTime"`
	DurationMs int64           `json:"durationMs"`
	Tool       ToolKey         `json:"tool,omitzero"`
	Invalid    bool            `json:"invalid,omitempty"` // It was not made, as no function takes it.
	Refused    bool            `json:"refused,omitempty"` // Its approval was rejected or expired.
}

// StepEvent closes one model turn or tool call.
type StepEvent struct {
	ID           string  `json:"id"`
	DisplayName  string  `json:"displayName"`
	Type         string  `json:"type"`
	Status       string  `json:"status"`
	Duration     int64   `json:"duration"`
	InputTokens  int64   `json:"inputTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	TotalCost    float64 `json:"totalCost,omitempty"`
}

// UsageEvent totals the run's tokens.
type UsageEvent struct {
	InputTokens      int64 `json:"inputTokens"`
	OutputTokens     int64 `json:"outputTokens"`
	CachedTokens     int64 `json:"cachedTokens"`
	CacheWriteTokens int64 `json:"cacheWriteTokens"`
	ThinkingTokens   int64 `json:"thinkingTokens"`
	WebSearchCalls   int64 `json:"webSearchCalls"`
}

// The statuses of a RunResult.
const (
	RunCompleted = "Completed"
	RunDetached  = "Detached"
	RunPaused    = "WaitingForHuman"
)

// RunResult ends a run that finished or paused.
type RunResult struct {
	Response               string          `json:"response"`
	Output                 json.RawMessage `json:"output,omitempty"` // The response as a value, under a JSON output contract.
	SessionID              string          `json:"sessionId"`
	ExecutionRecordID      string          `json:"executionRecordId"`
	Status                 string          `json:"status"` // Completed, WaitingForHuman or Detached.
	HumanApprovalRequestID string          `json:"humanApprovalRequestId,omitempty"`
	EndTime                int64           `json:"endTime,omitempty"`
	Trace                  RunTotal        `json:"trace"`
	Warnings               []Warning       `json:"warnings,omitempty"` // About the request.
}

// RunTotal is the figures of a finished run.
type RunTotal struct {
	AgentID       string `json:"agentId"`
	AgentRevision int    `json:"agentRevision"`
	Duration      int64  `json:"duration"`
	Tally
}

// ErrorEvent ends a run that failed. The hosted service sends only message and code.
type ErrorEvent struct {
	Slug string `json:"code"`
	exitcode.Error
	RunNotes
}

// ServerStopping is the reason of an error that ends a stream and leaves its run open.
const ServerStopping = "server_stopping"

// NewErrorEvent reports a failure in a stream.
func NewErrorEvent(failure *exitcode.Error) ErrorEvent {
	return ErrorEvent{Slug: failure.Code.Slug(), Error: *failure}
}

func (TextEvent) EventName() string       { return "text" }
func (StatusEvent) EventName() string     { return "status" }
func (ToolCallEvent) EventName() string   { return "tool_call" }
func (ToolResultEvent) EventName() string { return "tool_result" }
func (StepEvent) EventName() string       { return "step_trace" }
func (UsageEvent) EventName() string      { return "usage" }
func (RunResult) EventName() string       { return "done" }
func (ErrorEvent) EventName() string      { return "error" }

// FailureOf reads an error event. The hosted service's names no exit code.
func FailureOf(sent Event) error {
	var event ErrorEvent
	_ = json.Unmarshal(sent.Data, &event) // Whatever it holds, the run has failed.
	if event.Code.Known() {
		return &event.Error
	}
	return exitcode.New(exitcode.Server, cmp.Or(event.Slug, "run_failed"), "%s", cmp.Or(event.Message, "The run failed."))
}
