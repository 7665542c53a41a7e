package api

// The roles of a HistoryMessage.
const (
	SystemRole    = "system"
	UserRole      = "user"
	AssistantRole = "assistant"
)

// HistoryMessage is a message of a conversation that the caller keeps, and sends with a run.
type HistoryMessage struct {
	Role        string       `json:"role"` // system, user or assistant.
	Text        string       `json:"text,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"` // Only of a user's message.
}

// RecordedMessage is a HistoryMessage as a recording holds it.
type RecordedMessage struct {
	Role        string          `json:"role"`
	Text        string          `json:"text,omitempty"`
	Attachments []AttachmentRef `json:"attachments,omitempty"`
}
