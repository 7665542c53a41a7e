package api

import (
	"encoding/json"
	"strings"
)

// AnswerGates lets a key decide approvals and answer consults.
const AnswerGates Scope = "approvals:respond"

// GateKind is what a paused run waits for.
type GateKind string

const (
	ApprovalGate GateKind = "APPROVAL"
	ConsultGate  GateKind = "CONSULT"
	SubtaskGate  GateKind = "SUBTASK" // Another agent's run, which is itself paused.
)

// GateStatus is where a Gate stands.
type GateStatus string

const (
	GatePending   GateStatus = "PENDING"
	GateResponded GateStatus = "RESPONDED"
	GateCancelled GateStatus = "CANCELLED"
	GateExpired   GateStatus = "EXPIRED"
)

// Decision is how a person settles a Gate.
type Decision string

const (
	Approve    Decision = "APPROVE"
	Reject     Decision = "REJECT"
	Answer     Decision = "ANSWER"
	Decline    Decision = "DECLINE"
	RunAdvisor Decision = "RUN_ADVISOR"
)

// Gate is an approval request or a consult: a question that a paused run has for a person.
type Gate struct {
	ID                string     `json:"id"`
	Kind              GateKind   `json:"kind,omitempty"`
	Status            GateStatus `json:"status"` // PENDING, RESPONDED, CANCELLED or EXPIRED.
	AgentID           string     `json:"agentId"`
	AgentRevision     int        `json:"agentRevision"`
	Origin            Origin     `json:"origin,omitempty"`
	SessionID         string     `json:"sessionId"`
	ExecutionRecordID string     `json:"executionRecordId"`
	RequestedBy       string     `json:"requestedBy,omitempty"` // The user whose run it is.
	UserID            string     `json:"userId,omitempty"`      // The end user of that user's application.
	Replayed          bool       `json:"replayed,omitempty"`    // The run replays a recording, so no tool is called whatever the answer.
	Folder            string     `json:"folder,omitempty"`      // The project whose tools the run uses. A server's runs name none.

	GateType            string          `json:"gateType"`
	StepIdentifier      string          `json:"stepIdentifier"`
	ToolCallID          string          `json:"toolCallId"`
	ToolKey             string          `json:"toolKey"` // As tool__function.
	OutboundMessage     string          `json:"outboundMessage"`
	ProposedParameters  json.RawMessage `json:"proposedParameters"`  // Exactly what an approval sends.
	AuthorizedApprovers []string        `json:"authorizedApprovers"` // Hosted only. With us, any key that has the scope may answer.
	Slot                string          `json:"slot,omitempty"`      // The contact that was told.
	Consult

	Decision     Decision `json:"decision"`
	ResponseText string   `json:"responseText,omitempty"`
	RespondedBy  string   `json:"respondedBy"`
	RespondedAt  *int64   `json:"respondedAt"`
	ExpiresAt    int64    `json:"expiresAt"`
	CreatedAt    int64    `json:"createdAt"`
}

// Consult is the part of a Gate that only a consult has.
type Consult struct {
	Advisor      string `json:"advisor,omitempty"`
	AdvisorID    string `json:"advisorId,omitempty"`
	AdvisorAgent string `json:"advisorAgent,omitempty"` // Set if the advisor is an agent.
	Question     string `json:"question,omitempty"`
}

// WaitingFor says what a paused run waits for.
type WaitingFor struct {
	Kind         GateKind `json:"kind"`
	DisplayName  string   `json:"displayName"`
	WaitingSince int64    `json:"waitingSince"`
	ExpiresAt    int64    `json:"expiresAt,omitempty"`
	// Gate is the question to answer. Under a SUBTASK it belongs to the other agent's run.
	Gate    *Gate      `json:"gate,omitempty"`
	Subtask *RecordKey `json:"subtask,omitempty"`
}

// RecordKey names a run in a body.
type RecordKey struct {
	Agent  string `json:"agentId"`
	Record string `json:"executionRecordId"`
}

// GateEvent is one line of the audit log.
type GateEvent struct {
	ID                 string          `json:"id"`
	ApprovalRequestID  string          `json:"approvalRequestId"`
	AgentID            string          `json:"agentId"`
	SessionID          string          `json:"sessionId"`
	ToolKey            string          `json:"toolKey"`
	GateType           string          `json:"gateType"`
	EventType          string          `json:"eventType"` // REQUESTED, RESPONDED, CANCELLED or EXPIRED.
	Actor              string          `json:"actor"`
	Origin             Origin          `json:"origin,omitempty"`
	Replayed           bool            `json:"replayed,omitempty"` // The run replayed a recording, and called no tool.
	Decision           Decision        `json:"decision"`
	ResponseText       string          `json:"responseText"`
	ProposedParameters json.RawMessage `json:"proposedParameters"`
	CreatedAt          int64           `json:"createdAt"`
}

// GateQuery filters gates. With no status, it asks for the pending ones.
type GateQuery struct {
	Agent  string     `query:"agentId"`
	Status GateStatus `query:"status"`
	Paging
}

// GateRef names a gate.
type GateRef struct {
	Agent string `path:"agent"`
	Gate  string `path:"gate"`
}

// GateReply settles a gate. The hosted service takes only text, and reads the word approve in it.
type GateReply struct {
	Text     string   `json:"text,omitempty"`
	Reason   string   `json:"reason,omitempty"` // Why it is cancelled.
	Decision Decision `json:"decision,omitempty"`
	Detach   bool     `json:"detach,omitempty"`
}

// InWords is a decision on an approval as the hosted service reads it. No remark can turn it around.
func (r GateReply) InWords() GateReply {
	if r.Decision == Approve {
		return GateReply{Text: "approve"}
	}
	return GateReply{Text: strings.TrimSuffix("reject: "+r.Text, ": ")}
}

// GatePayload is a reply sent to a gate.
type GatePayload struct {
	GateRef
	Body GateReply
}

const (
	approvalPath = "/agents/{agent}/pendingApprovals/{gate}"
	consultPath  = "/agents/{agent}/consults/{gate}"
)

var (
	ListApprovals   = Op[GateQuery, Page[Gate]]{Method: "GET", Path: "/pendingApprovals", Scope: ReadTraces}
	ListGateEvents  = Op[AgentPage, Page[GateEvent]]{Method: "GET", Path: "/agents/{agent}/pendingApprovals/auditEvents", Scope: ReadTraces}
	GetApproval     = Op[GateRef, Gate]{Method: "GET", Path: approvalPath, Scope: ReadTraces}
	RespondApproval = Op[GatePayload, Gate]{Method: "POST", Path: approvalPath + ":respond", Scope: AnswerGates}
	CancelApproval  = Op[GatePayload, Gate]{Method: "POST", Path: approvalPath + ":cancel", Scope: AnswerGates}
	ListConsults    = Op[GateQuery, Page[Gate]]{Method: "GET", Path: "/consults", Scope: ReadTraces, Feature: "agents consults"}
	AnswerConsult   = Op[GatePayload, Gate]{Method: "POST", Path: consultPath + ":answer", Scope: AnswerGates, Feature: "agents consults"}
)
