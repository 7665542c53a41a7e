package api

import "fruxon/internal/base/jsontext"

// Tester is the participant of a test run that names none.
const Tester = "tester"

// Topic is one conversation between an agent and a participant.
type Topic struct {
	ID             string `json:"id"`
	AgentID        string `json:"agentId"`
	ParticipantID  string `json:"participantId"`
	State          string `json:"state"` // ACTIVE, or IDLE after a day with no message.
	Goal           string `json:"goal"`  // The start of its first message.
	Origin         Origin `json:"origin,omitempty"`
	IsSandbox      bool   `json:"isSandbox"`
	CreatedAt      int64  `json:"createdAt"`
	LastActivityAt int64  `json:"lastActivityAt"`

	Priority         string `json:"priority"`         // Hosted only.
	OutcomeOneLiner  string `json:"outcomeOneLiner"`  // Hosted only.
	Resolution       string `json:"resolution"`       // Hosted only.
	IsHome           bool   `json:"isHome"`           // Hosted only.
	SubjectKind      string `json:"subjectKind"`      // Hosted only.
	SubjectReference string `json:"subjectReference"` // Hosted only.
}

// Message is one thing said in a Topic.
type Message struct {
	ID                Number `json:"id"`
	Role              string `json:"role"` // user or assistant.
	AgentID           string `json:"agentId"`
	Content           string `json:"content"`
	CreatedAt         int64  `json:"createdAt"`
	SessionID         string `json:"sessionId"`
	ExecutionRecordID string `json:"executionRecordId"`
}

// Number is an id of digits. It is written as a string, and read as either.
type Number string

func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Number(jsontext.Text(data))
	return nil
}

// TopicQuery filters an agent's topics.
type TopicQuery struct {
	Agent       string `path:"agent"`
	Participant string `query:"participantId"`
	State       string `query:"state"`
	Paging
}

// TopicRef names a topic.
type TopicRef struct {
	Agent string `path:"agent"`
	Topic string `path:"topic"`
	Paging
}

var (
	ListTopics    = Op[TopicQuery, Page[Topic]]{Method: "GET", Path: "/agents/{agent}/topics", Scope: ReadTraces}
	GetTopic      = Op[TopicRef, Topic]{Method: "GET", Path: "/agents/{agent}/topics/{topic}", Scope: ReadTraces}
	TopicMessages = Op[TopicRef, Page[Message]]{Method: "GET", Path: "/agents/{agent}/topics/{topic}/messages", Scope: ReadTraces}
)
