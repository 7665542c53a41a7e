package api

import "encoding/json"

// Sandbox is a session in which an agent's channel sends are blocked.
type Sandbox struct {
	SessionID  string `json:"sessionId"`
	AgentID    string `json:"agentId"`
	Status     string `json:"status,omitempty"` // OPEN or CLOSED.
	KeepMemory bool   `json:"keepMemory"`
}

// NewSandbox is what opening a sandbox takes.
type NewSandbox struct {
	AgentID      string `json:"agentId"`
	DeliveryMode string `json:"deliveryMode"`
	KeepMemory   bool   `json:"keepMemory,omitempty"`
}

// SandboxRef names a sandbox.
type SandboxRef struct {
	Session string `path:"session"`
}

// SandboxStream asks for a sandbox's events: live until it closes or, on our engine, a replay.
type SandboxStream struct {
	Session string `path:"session"`
	Replay  bool   `query:"replay"` // The current turn from its start or last resumption, and no more.
}

// SandboxPayload is a body sent to a sandbox.
type SandboxPayload[T any] struct {
	Session string `path:"session"`
	Body    T
}

// Which body a sandbox turn runs.
const (
	PublishedPolicy = "PUBLISHED"
	DraftPolicy     = "DRAFT"
)

// TurnOptions say how a sandbox runs a turn.
type TurnOptions struct {
	AsyncExecutionMode string `json:"asyncExecutionMode,omitempty"` // Hosted only. With us a gate always suspends the run.
	RevisionPolicy     string `json:"revisionPolicy,omitempty"`
	ConfirmToolCalls   bool   `json:"confirmToolCalls,omitempty"`
	// Only our engine takes these.
	BaseRevision *int            `json:"baseRevision,omitempty"` // Which of the caller's drafts, if not the one on the deployed revision.
	Body         json.RawMessage `json:"body,omitempty"`         // Run this, as the caller's own, in place of a revision or draft. Nothing is saved.
	Overrides    Overrides       `json:"overrides,omitzero"`
	Attachments  []Attachment    `json:"attachments,omitempty"`
	Launch
}

// SandboxTurn is a participant's message or, on our engine, a run with parameters.
type SandboxTurn struct {
	ParticipantID string                `json:"participantId,omitempty"`
	Text          string                `json:"text,omitempty"`
	Parameters    Values                `json:"parameters,omitzero"`
	Files         map[string]Attachment `json:"files,omitempty"`       // More parameters, each of which must be an ASSET.
	History       []HistoryMessage      `json:"history,omitempty"`     // The conversation before a session's first turn.
	ConvertText   bool                  `json:"convertText,omitempty"` // A parameter that is text is read as its declared type, as -p is.
	TurnOptions
}

// SandboxFire is a trigger's firing.
type SandboxFire struct {
	TriggerID          string          `json:"triggerId"`
	SamplePayload      json.RawMessage `json:"samplePayload,omitempty"`
	ParameterOverrides Values          `json:"parameterOverrides,omitempty"`
	TurnOptions
}

// TurnStarted names the run of a turn. The hosted service names none.
type TurnStarted struct {
	ExecutionRecordID string             `json:"executionRecordId,omitempty"`
	AgentRevision     int                `json:"agentRevision,omitempty"`
	Behaviour         json.RawMessage    `json:"behaviour,omitempty"`         // Of the body that a replay ran on.
	Roster            json.RawMessage    `json:"roster,omitempty"`            // The advisors and contacts that a replay had.
	Mappings          []ParameterMapping `json:"parameterMappings,omitempty"` // Of the trigger that was fired.
	// ChangedSkills are those of a replay that this machine has with other files.
	ChangedSkills []string `json:"changedSkills,omitempty"`
	// ChangedAssets are those of a replay that this workspace has with other documents.
	ChangedAssets []string `json:"changedAssets,omitempty"`
}

// LoneTurn is a turn in a new sandbox that takes no other.
type LoneTurn struct {
	AgentID string `json:"agentId"`
	SandboxTurn
}

// LoneTurnResult names a lone turn's sandbox and run.
type LoneTurnResult struct {
	SessionID string `json:"sessionId"`
	TurnStarted
	// Ending is nil while the turn is under way or paused. The caller then follows it, and closes the sandbox.
	Ending *TurnEnding `json:"ending,omitempty"`
}

// TurnEnding is all that there is to read of a turn that has ended.
type TurnEnding struct {
	Events []json.RawMessage `json:"events"` // The data of each event that the sandbox's stream has for the turn.
	Record Record            `json:"record"`
}

// SandboxDraftQuery asks which draft a turn would run.
type SandboxDraftQuery struct {
	Session      string `path:"session"`
	BaseRevision *int   `query:"baseRevision"`
}

// SandboxDraft says what a turn with the draft policy would run.
type SandboxDraft struct {
	HasDraft          bool `json:"hasDraft"`
	OnCurrentRevision bool `json:"onCurrentRevision"`
	BaseRevision      int  `json:"baseRevision"`
}

// SandboxAnswer settles a consult in a sandbox.
type SandboxAnswer struct {
	Session   string `path:"session"`
	Operation string `path:"operation"`
	Body      ConsultAnswer
}

// ConsultAnswer stands in for an advisor.
type ConsultAnswer struct {
	Text    string `json:"text,omitempty"`
	Outcome string `json:"outcome,omitempty"` // declined, or empty.
}

// NewFork names the message to go back to.
type NewFork struct {
	AgentID         string      `json:"agentId"`
	AnchorMessageID json.Number `json:"anchorMessageId"`
}

// Fork is a sandbox that holds the history which an agent had at some message.
type Fork struct {
	SessionID       string `json:"sessionId"`
	ParticipantID   string `json:"participantId"`
	TargetSessionID string `json:"targetSessionId"`
	CopiedMessages  int    `json:"copiedMessages"`
	PrefillText     string `json:"prefillText"` // The message as the model saw it.
	// Attachments are the files of the message, and AttachedTo is the run that has them.
	Attachments []AttachmentRef `json:"attachments,omitempty"`
	AttachedTo  *RecordKey      `json:"attachedTo,omitempty"`
}

const sandboxPath = "/fruxon/sessions/{session}"

var (
	OpenSandbox       = Op[Payload[NewSandbox], Sandbox]{Method: "POST", Path: "/fruxon/sessions", Scope: ExecuteAgents}
	ForkSandbox       = Op[Payload[NewFork], Fork]{Method: "POST", Path: "/fruxon/sessions:forkConversation", Scope: ExecuteAgents}
	GetSandbox        = Op[SandboxRef, Sandbox]{Method: "GET", Path: sandboxPath, Scope: ExecuteAgents, Feature: "reading a sandbox"}
	CloseSandbox      = Op[SandboxRef, Sandbox]{Method: "POST", Path: sandboxPath + ":close", Scope: ExecuteAgents}
	GetSandboxDraft   = Op[SandboxDraftQuery, SandboxDraft]{Method: "GET", Path: sandboxPath + "/draft", Scope: ExecuteAgents}
	SendTurn          = Op[SandboxPayload[SandboxTurn], TurnStarted]{Method: "POST", Path: sandboxPath + "/turns", Scope: ExecuteAgents}
	SendLoneTurn      = Op[Payload[LoneTurn], LoneTurnResult]{Method: "POST", Path: "/fruxon/sessions:loneTurn", Scope: ExecuteAgents, Feature: "lone turns"}
	FireInSandbox     = Op[SandboxPayload[SandboxFire], TurnStarted]{Method: "POST", Path: sandboxPath + ":fireTrigger", Scope: ExecuteAgents}
	AnswerInSandbox   = Op[SandboxAnswer, None]{Method: "POST", Path: sandboxPath + "/consults/{operation}:answer", Scope: ExecuteAgents}
	RunSandboxAdvisor = Op[SandboxAnswer, None]{Method: "POST", Path: sandboxPath + "/consults/{operation}:runAdvisor", Scope: ExecuteAgents}
	StreamSandbox     = StreamOp[SandboxStream]{Method: "GET", Path: sandboxPath + "/stream", Scope: ExecuteAgents}
)
