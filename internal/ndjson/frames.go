// Package ndjson defines the frames of the CLI's streams, and their order.
package ndjson

import (
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// RunSchemaVersion changes only when a run frame changes shape incompatibly.
const RunSchemaVersion = 2

// Frame is one line of a stream.
type Frame interface {
	// FrameType is the line's "type" key.
	FrameType() string
}

// RunFrames holds one of each frame that a run's stream can carry.
func RunFrames() []Frame {
	return []Frame{Start{}, Draft{}, Status{}, Text{}, ToolCall{}, ToolResult{}, StepTrace{}, Usage{}, Done{}, Error{}}
}

// Start opens every stream.
type Start struct {
	SchemaVersion int    `json:"schema_version"`
	Agent         string `json:"agent,omitempty"`
	Stream        string `json:"stream,omitempty"`  // Which stream it is, if not a run's.
	Session       string `json:"session,omitempty"` // A sandbox's id.
}

// Draft says what run --file did to the draft.
type Draft struct {
	File        string `json:"file"`
	Tracked     bool   `json:"tracked"` // The file was the tracked one already.
	Action      string `json:"action" jsonschema:"enum=created,enum=replaced,enum=unchanged"`
	FromVersion int    `json:"from_version"`
	ToVersion   int    `json:"to_version"`
	Restore     bool   `json:"restore"`
	Sidecar     string `json:"sidecar,omitempty"` // Where the version was recorded.
}

// Status reports a change of state, or something that the driver should know.
type Status struct {
	Status    string `json:"status"` // running, queued, resumed, retrying, fallback, shortened, tool_missing, model_restarted, repairing or warning. More may be added.
	Reason    string `json:"reason,omitempty"`
	Message   string `json:"message,omitempty"`
	Hint      string `json:"hint,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Model     string `json:"model,omitempty"` // The fallback that took over, as provider/model.
	RecordID  string `json:"record_id,omitempty"`
	SessionID string `json:"session_id,omitempty"`
}

// Text is the next piece of what the model says.
type Text struct {
	Delta string `json:"delta"`
}

// ToolCall is sent as a tool starts.
type ToolCall struct {
	ID            string          `json:"id"`
	Name          string          `json:"name"`
	DisplayName   string          `json:"display_name,omitempty"`
	IntegrationID string          `json:"integration_id"`
	ToolType      string          `json:"tool_type,omitempty"`
	Arguments     json.RawMessage `json:"arguments"`
	StartTimeMs   int64           `json:"start_time_ms"`
}

// ToolResult answers the ToolCall with the same id.
type ToolResult struct {
	ID         string          `json:"id"`
	Status     string          `json:"status" jsonschema:"enum=succeeded,enum=failed,enum=cancelled"`
	Result     json.RawMessage `json:"result"`
	EndTimeMs  int64           `json:"end_time_ms"`
	DurationMs int64           `json:"duration_ms"`
	Refused    bool            `json:"refused,omitempty"` // It was cancelled because its approval was not given.
}

// StepTrace closes one model turn or tool call.
type StepTrace struct {
	ID           string  `json:"id"`
	Name         string  `json:"name"`
	StepType     string  `json:"step_type"` // LlmStep, Tool or Context.
	Status       string  `json:"status"`
	DurationMs   int64   `json:"duration_ms"`
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	TotalCost    float64 `json:"total_cost,omitempty"`
}

// Usage totals the run's tokens.
type Usage struct {
	InputTokens      int64 `json:"input_tokens"`  // Includes the cached and cache-write tokens.
	OutputTokens     int64 `json:"output_tokens"` // Includes the thinking tokens.
	CachedTokens     int64 `json:"cached_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
	ThinkingTokens   int64 `json:"thinking_tokens"`
	WebSearchCalls   int64 `json:"web_search_calls"`
}

// WaitingForHuman is the status of a Done whose run has paused.
const WaitingForHuman = "waiting_for_human"

// Done ends a run that finished or paused.
type Done struct {
	Agent                  string   `json:"agent"`
	RecordID               string   `json:"record_id"`
	SessionID              string   `json:"session_id,omitempty"`
	Status                 string   `json:"status,omitempty"` // Absent when the run finished; else waiting_for_human or detached.
	HumanApprovalRequestID string   `json:"human_approval_request_id,omitempty"`
	WaitingFor             *Waiting `json:"waiting_for,omitempty"`
	*Outcome
}

// Waiting is the question that a paused run has for a person.
type Waiting struct {
	Kind    string `json:"kind"` // approval or consult.
	ID      string `json:"id"`
	Agent   string `json:"agent"` // Whose request it is: an advisor's run can have one of its own.
	Message string `json:"message"`
	Next    string `json:"next"` // The command with which that person answers.
}

// Outcome is the part of Done that only a finished run has.
type Outcome struct {
	DurationMs           int64           `json:"duration_ms"`
	AgentRevision        int             `json:"agent_revision"` // The revision that the draft forks from; 0 before the first.
	TotalCost            float64         `json:"total_cost"`     // USD.
	InputCost            float64         `json:"input_cost"`
	OutputCost           float64         `json:"output_cost"`
	CachedCost           float64         `json:"cached_cost,omitempty"`
	ThinkingCost         float64         `json:"thinking_cost,omitempty"`
	CacheWriteTokens     int64           `json:"cache_write_tokens"`
	CacheWriteCost       float64         `json:"cache_write_cost"`
	WebSearchCalls       int64           `json:"web_search_calls"`
	WebSearchCost        float64         `json:"web_search_cost"`
	ProviderReportedCost *float64        `json:"provider_reported_cost,omitempty"` // Absent when the provider named no cost.
	CostUnknown          bool            `json:"cost_unknown,omitempty"`           // The model has no known price, so the costs are a lower bound.
	ModelSource          string          `json:"model_source"`                     // live or scripted.
	Model                string          `json:"model,omitempty"`                  // The one that answered last, as provider/model.
	BodySource           string          `json:"body_source,omitempty"`            // What ran: revision, draft or file.
	ToolErrors           int             `json:"tool_errors"`                      // How many tool calls did not succeed.
	MissingTools         []string        `json:"missing_tools"`                    // Declared tools that the run went without.
	Truncated            bool            `json:"truncated,omitempty"`              // The output limit cut the reply short.
	Flaws                []model.Flaw    `json:"flaws,omitempty"`                  // What was wrong with the model's turns: call_as_text, empty_reply or unknown_finish.
	Output               json.RawMessage `json:"output,omitempty"`                 // The reply as a value, under a JSON output contract.
	Response             *string         `json:"response,omitempty"`               // With --final: the agent's whole reply.
}

// Error ends a stream that failed. The envelope on stderr says the same.
type Error struct {
	Message   string          `json:"message"`
	Code      string          `json:"code"`
	Reason    string          `json:"reason"`
	ExitCode  exitcode.Code   `json:"exit_code"`
	Retryable bool            `json:"retryable"`
	Hint      string          `json:"hint,omitempty"`
	Details   json.RawMessage `json:"details,omitempty"`
	RecordID  string          `json:"record_id,omitempty"` // The run's record, if it got one.
}

func (Start) FrameType() string      { return "start" }
func (Draft) FrameType() string      { return "draft" }
func (Status) FrameType() string     { return "status" }
func (Text) FrameType() string       { return "text" }
func (ToolCall) FrameType() string   { return "tool_call" }
func (ToolResult) FrameType() string { return "tool_result" }
func (StepTrace) FrameType() string  { return "step_trace" }
func (Usage) FrameType() string      { return "usage" }
func (Done) FrameType() string       { return "done" }
func (Error) FrameType() string      { return "error" }
