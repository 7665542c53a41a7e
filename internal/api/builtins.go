package api

// BuiltInType is the tool type of the engine's own functions.
const BuiltInType = "BuiltIn"

// The functions of the tool BuiltInTools, beside ActivateSkill.
const (
	Ask          = "ask"
	Notify       = "notify"
	MemoryWrite  = "memory_write"
	MemorySearch = "memory_search"
	MemoryDelete = "memory_delete"
	SearchAssets = "search_assets"
	ReadChunks   = "read_document_chunks"
	ReadResult   = "read_result"
	SearchTools  = "search_tools"
)

// BuiltInFunctions also has those that a run lacks, as with no contact or no memory.
func BuiltInFunctions() []string {
	return []string{Ask, Notify, MemoryWrite, MemorySearch, MemoryDelete, ReadResult, SearchAssets, ReadChunks, SearchTools, ActivateSkill}
}

// Advice is what the model is told of a consult.
type Advice struct {
	Outcome string `json:"outcome"`
	Advisor string `json:"advisor,omitempty"`
	Summary string `json:"summary"`
}

// The outcomes of Advice.
const (
	Answered         = "answered"
	Declined         = "declined"
	NoAnswer         = "no_answer"
	AddressingFailed = "addressing_failed"
)
