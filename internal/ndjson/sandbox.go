package ndjson

import (
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// SandboxFrames holds one of each frame that a sandbox's stream can carry. On
// the wire, each but the CLI's own is an event of the same name; see EncodeSandbox.
func SandboxFrames() []Frame {
	return []Frame{
		Start{}, Sent{}, SandboxCall{}, SandboxResult{}, PendingConsult{}, PendingApproval{}, Blocked{}, ToolMissing{}, Reply{}, TurnFailed{}, TurnComplete{}, Stopped{}, Error{},
	}
}

// RunIDs says which run a frame belongs to. An advisor's run has its own id.
type RunIDs struct {
	ExecutionRecordID     string `json:"executionRecordId,omitempty"`
	RootExecutionRecordID string `json:"rootExecutionRecordId,omitempty"`
	AgentID               string `json:"agentId,omitempty"`
}

// Sent says that the turn was accepted.
type Sent struct {
	RevisionPolicy string `json:"revisionPolicy"`
	ConfirmWrites  bool   `json:"confirmWrites"`
}

// SandboxCall is sent as a tool starts.
type SandboxCall struct {
	ToolName      string          `json:"toolName"`
	IntegrationID string          `json:"integrationId,omitempty"`
	ToolCallID    string          `json:"toolCallId"`
	ArgsSummary   string          `json:"argsSummary"`
	Arguments     json.RawMessage `json:"arguments,omitempty"`
	MayWrite      bool            `json:"mayWrite,omitempty"`
	RunIDs
}

// SandboxResult answers the SandboxCall with the same id.
type SandboxResult struct {
	ToolName      string `json:"toolName,omitempty"`
	IntegrationID string `json:"integrationId,omitempty"`
	ToolCallID    string `json:"toolCallId,omitempty"`
	Outcome       string `json:"outcome"`           // completed, failed, cancelled, or refused if its approval was rejected or expired.
	Invalid       bool   `json:"invalid,omitempty"` // The call was not made, as no function takes it.
	ResultSummary string `json:"resultSummary"`
	RunIDs
}

// PendingConsult is a question that agents sandbox answer settles.
type PendingConsult struct {
	Advisor        string `json:"advisor"`
	Question       string `json:"question"`
	OperationID    string `json:"operationId"`
	AdvisorIsAgent bool   `json:"advisorIsAgent"`
	RunIDs
}

// PendingApproval is a call that agents approvals respond settles, under its agentId.
type PendingApproval struct {
	RequestID string          `json:"requestId"`
	Message   string          `json:"message"`
	ToolKey   string          `json:"toolKey,omitempty"`
	GateType  string          `json:"gateType,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	RunIDs
}

// Blocked is a real send that the sandbox prevented.
type Blocked struct {
	Target string `json:"target"`
	Text   string `json:"text,omitempty"`
}

// ToolMissing is a declared tool that the turn went without.
type ToolMissing struct {
	Tool    string `json:"tool"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Reply is what the agent said.
type Reply struct {
	Text string `json:"text"`
	At   int64  `json:"at"`
}

// TurnFailed says why the outcome is failed.
type TurnFailed struct {
	Message  string        `json:"message"`
	Reason   string        `json:"reason,omitempty"`
	ExitCode exitcode.Code `json:"exitCode,omitempty"` // What agents draft run would have exited with.
	Hint     string        `json:"hint,omitempty"`
}

// The outcomes of a turn.
const (
	Replied   = "replied"
	Silent    = "silent"
	Suspended = "suspended"
	Failed    = "failed"
)

// TurnComplete ends a turn, or its part up to a gate.
type TurnComplete struct {
	Outcome       string       `json:"outcome"` // replied, silent, suspended or failed.
	AgentRevision int          `json:"agentRevision,omitempty"`
	TotalCost     float64      `json:"totalCost,omitempty"` // Of the whole run so far.
	CostUnknown   bool         `json:"costUnknown,omitempty"`
	ModelSource   string       `json:"modelSource,omitempty"`
	Flaws         []model.Flaw `json:"flaws,omitempty"` // As in a run's done frame.
	RunIDs
}

func (Sent) FrameType() string            { return "sent" }
func (SandboxCall) FrameType() string     { return "tool_call" }
func (SandboxResult) FrameType() string   { return "tool_result" }
func (PendingConsult) FrameType() string  { return "pending_consult" }
func (PendingApproval) FrameType() string { return "pending_approval" }
func (Blocked) FrameType() string         { return "blocked" }
func (ToolMissing) FrameType() string     { return "tool_missing" }
func (Reply) FrameType() string           { return "reply" }
func (TurnFailed) FrameType() string      { return "failed" }
func (TurnComplete) FrameType() string    { return "turn_complete" }
