package api

// Realm keeps what one kind of run remembers from the others. It is a run's Origin, or SandboxRealm.
type Realm string

// SandboxRealm is that of the sandboxes that keep their memory.
const SandboxRealm Realm = "SANDBOX"

// SubjectScope is the scope of a memory about one subject, as all on our engine are.
const SubjectScope = "SUBJECT"

// Note is the part of a Memory that the agent writes.
type Note struct {
	Title   string   `json:"title"`
	Content string   `json:"content"`
	Tags    []string `json:"tags"`
}

// Memory is one thing that an agent remembers.
type Memory struct {
	ID          string `json:"id"`
	Scope       string `json:"scope"`   // SUBJECT, or on the hosted service also AGENT.
	Subject     string `json:"subject"` // A participant's id, tester, user:NAME, end-user:NAME:ID or agent:ID.
	SubjectName string `json:"subjectName,omitempty"`
	Realm       Realm  `json:"realm,omitempty"` // PRODUCTION, TEST or SANDBOX.
	Note
	CreatedAt  int64 `json:"createdAt"`
	ModifiedAt int64 `json:"modifiedAt"`
}

// MemoryQuery filters an agent's memories.
type MemoryQuery struct {
	Agent   string `path:"agent"`
	Subject string `query:"subject"`
	Text    string `query:"query"`
	Scope   string `query:"scope"`
	Realm   Realm  `query:"realm"`
	Paging
}

// MemoryRef names a memory.
type MemoryRef struct {
	Agent  string `path:"agent"`
	Memory string `path:"memory"`
}

// MemorySubject is someone of whom an agent has memories.
type MemorySubject struct {
	Subject     string `json:"subject"`
	DisplayName string `json:"displayName"`
	Count       int    `json:"count"`
}

// MemorySubjects counts an agent's memories, in every realm.
type MemorySubjects struct {
	Subjects       []MemorySubject `json:"subjects"`
	PeopleCount    int             `json:"peopleCount"`
	PerPersonCount int             `json:"perPersonCount"`
	SharedCount    int             `json:"sharedCount"` // Hosted only.
}

// Forgetting asks an agent to forget a subject.
type Forgetting struct {
	Agent string `path:"agent"`
	Body  SubjectRef
}

// SubjectRef names a subject by its key or its name.
type SubjectRef struct {
	Subject string `json:"subject"`
}

// Forgotten says how much was erased.
type Forgotten struct {
	Subject      string `json:"subject,omitempty"`
	DeletedCount int64  `json:"deletedCount"`
}

var (
	ListMemories       = Op[MemoryQuery, Page[Memory]]{Method: "GET", Path: "/agents/{agent}/memories", Scope: ReadTraces}
	ListMemorySubjects = Op[AgentRef, MemorySubjects]{Method: "GET", Path: "/agents/{agent}/memories/subjects", Scope: ReadTraces}
	GetMemory          = Op[MemoryRef, Memory]{Method: "GET", Path: "/agents/{agent}/memories/{memory}", Scope: ReadTraces}
	ForgetSubject      = Op[Forgetting, Forgotten]{Method: "POST", Path: "/agents/{agent}/memories:forgetSubject", Scope: WriteAgents}
)
