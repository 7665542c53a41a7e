package api

// Chat is one of the caller's sessions of draft runs.
type Chat struct {
	ID                   string `json:"id"` // The session_id of its runs.
	Name                 string `json:"name"`
	MessagesCount        int    `json:"messagesCount"`
	LastMessageCreatedAt int64  `json:"lastMessageCreatedAt"`
}

// ChatMessage is a run's prompt or its reply.
type ChatMessage struct {
	ID                string `json:"id"`
	AgentID           string `json:"agentId"`
	ConversationID    string `json:"conversationId"`
	From              string `json:"from"` // user or agent.
	Message           string `json:"message"`
	CreatedAt         int64  `json:"createdAt"`
	ExecutionRecordID string `json:"executionRecordId"`
	BaseRevision      int    `json:"baseRevision"`
}

// ChatRef names a chat.
type ChatRef struct {
	Agent string `path:"agent"`
	Chat  string `path:"chat"`
	Paging
}

// ChatEvent says that a chat has changed. The first of a stream has the kind sync, and no chat.
type ChatEvent struct {
	ConversationID string `json:"conversationId,omitempty"`
	ChangeKind     string `json:"changeKind"` // sync, UPDATED or DELETED.
}

func (ChatEvent) EventName() string { return "testChat" }

var (
	ListChats    = Op[AgentPage, Page[Chat]]{Method: "GET", Path: "/agents/{agent}/testChats", Scope: ReadTraces}
	ChatMessages = Op[ChatRef, Page[ChatMessage]]{Method: "GET", Path: "/agents/{agent}/testChats/{chat}/messages", Scope: ReadTraces}
	DeleteChat   = Op[ChatRef, None]{Method: "DELETE", Path: "/agents/{agent}/testChats/{chat}", Scope: WriteAgents, Personal: true}
	WatchChats   = StreamOp[AgentRef]{Method: "GET", Path: "/agents/{agent}/testChats:subscribe", Scope: ReadTraces}
)
