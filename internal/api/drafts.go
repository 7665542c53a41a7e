package api

import "encoding/json"

// Draft is one user's edits on top of one revision.
type Draft struct {
	AgentID       string          `json:"agentId"`
	BaseRevision  int             `json:"baseRevision"`
	Version       int             `json:"version"` // Grows with every change; send it as If-Match.
	HistoryCursor int             `json:"historyCursor"`
	CanUndo       bool            `json:"canUndo"`
	CanRedo       bool            `json:"canRedo"`
	UpdatedAt     int64           `json:"updatedAt"`
	HeadData      json.RawMessage `json:"headData"`
	History       []DraftSnapshot `json:"history"`
}

// DraftSnapshot is one state that undo and redo can reach.
type DraftSnapshot struct {
	SeqNo     int   `json:"seqNo"`
	CreatedAt int64 `json:"createdAt"`
}

// DraftRef names a draft, and the version that the caller last saw.
type DraftRef struct {
	RevisionRef
	// IfMatch is nil to accept any version. On our server 0 means that there must be no draft.
	IfMatch *int `header:"If-Match"`
}

// DraftPayload is a body sent to a draft.
type DraftPayload[T any] struct {
	DraftRef
	Body T
}

const draftPath = "/agents/{agent}/revisions/{revision}/draft"

var (
	GetDraft     = Op[RevisionRef, *Draft]{Method: "GET", Path: draftPath, Scope: ReadAgents}
	PutDraft     = Op[DraftPayload[json.RawMessage], Draft]{Method: "PUT", Path: draftPath, Scope: WriteAgents, Personal: true}
	UndoDraft    = Op[DraftRef, Draft]{Method: "POST", Path: draftPath + ":undo", Scope: WriteAgents, Personal: true}
	RedoDraft    = Op[DraftRef, Draft]{Method: "POST", Path: draftPath + ":redo", Scope: WriteAgents, Personal: true}
	ResetDraft   = Op[DraftRef, Draft]{Method: "POST", Path: draftPath + ":reset", Scope: WriteAgents, Personal: true}
	DiscardDraft = Op[DraftRef, None]{Method: "DELETE", Path: draftPath, Scope: WriteAgents, Personal: true}
	ExecuteDraft = Op[DraftPayload[RunRequest], RunResult]{Method: "POST", Path: draftPath + ":test", Scope: ExecuteAgents}
	RunDraft     = StreamOp[DraftPayload[RunRequest]]{Method: "POST", Path: draftPath + ":streamTest", Scope: ExecuteAgents}
)
