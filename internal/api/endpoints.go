package api

import "encoding/json"

// CompletionRequest is what we read of OpenAI's request. docs/endpoints.md says what becomes of its other fields.
type CompletionRequest struct {
	Model            string              `json:"model"` // An agent's id.
	Messages         []CompletionMessage `json:"messages"`
	Stream           bool                `json:"stream,omitempty"`
	StreamOptions    StreamOptions       `json:"stream_options,omitzero"`
	User             string              `json:"user,omitempty"`              // As userId on :execute.
	SafetyIdentifier string              `json:"safety_identifier,omitempty"` // The successor of user, which holds if both are sent.
	Parameters       Values              `json:"parameters,omitempty"`        // Ours: the agent's parameters.
}

// StreamOptions asks for more in a stream.
type StreamOptions struct {
	IncludeUsage bool `json:"include_usage,omitempty"`
}

// CompletionMessage is one message of the caller's conversation.
type CompletionMessage struct {
	Role         string            `json:"role"`              // system, developer, user or assistant.
	Content      json.RawMessage   `json:"content,omitempty"` // Text, or a list of parts: text, image_url and file.
	Refusal      string            `json:"refusal,omitempty"`
	ToolCalls    []json.RawMessage `json:"tool_calls,omitempty"`    // Refused.
	FunctionCall *json.RawMessage  `json:"function_call,omitempty"` // Refused.
}

// Completion is OpenAI's chat.completion, or one chat.completion.chunk of a stream.
type Completion struct {
	ID      string             `json:"id"`
	Object  string             `json:"object"`
	Created int64              `json:"created"` // Unix seconds.
	Model   string             `json:"model"`
	Choices []CompletionChoice `json:"choices"`
	Usage   *CompletionUsage   `json:"usage,omitempty"`
	Run     *CompletionRun     `json:"fruxon,omitempty"`
}

// CompletionChoice has a message or, in a chunk, a delta.
type CompletionChoice struct {
	Index        int              `json:"index"`
	Message      *CompletionReply `json:"message,omitempty"`
	Delta        *CompletionDelta `json:"delta,omitempty"`
	FinishReason *string          `json:"finish_reason"` // stop or length.
}

// CompletionReply is what the agent said.
type CompletionReply struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// CompletionDelta is the next piece of a CompletionReply.
type CompletionDelta struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content,omitempty"`
}

// CompletionUsage adds up all the model turns of a run.
type CompletionUsage struct {
	PromptTokens     int64 `json:"prompt_tokens"`
	CompletionTokens int64 `json:"completion_tokens"`
	TotalTokens      int64 `json:"total_tokens"`
	Prompt           struct {
		Cached int64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	Completion struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// CompletionRun is what OpenAI's shape has no place for.
type CompletionRun struct {
	Status                 string   `json:"status"` // Completed, WaitingForHuman, InProgress or Failed.
	ExecutionRecordID      string   `json:"executionRecordId"`
	SessionID              string   `json:"sessionId"`
	HumanApprovalRequestID string   `json:"humanApprovalRequestId,omitempty"`
	Ignored                []string `json:"ignored,omitempty"` // The fields of the request that had no effect.
}

// The statuses that a run can have when it is looked up, beside those with which its stream ends.
const (
	RunInProgress = "InProgress"
	RunFailed     = "Failed"
)

// CompletionRef names an earlier completion.
type CompletionRef struct {
	Completion string `path:"completion"`
}

// AgentModel is an agent, as OpenAI lists a model.
type AgentModel struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

// AgentModels lists the agents that a key may run.
type AgentModels struct {
	Object string       `json:"object"`
	Data   []AgentModel `json:"data"`
}

// OpenAIError is a failure, as OpenAI's clients read one.
type OpenAIError struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    string  `json:"code"` // Our reason.
}

// OpenAIProblem is the body of a failed response under OpenAIPrefix.
type OpenAIProblem struct {
	Problem
	OpenAI OpenAIError `json:"error"`
}

// OpenAIPrefix begins the path of each route that speaks OpenAI's protocol.
const OpenAIPrefix = "/openai/"

var (
	Complete        = Op[Payload[CompletionRequest], Completion]{Method: "POST", Path: "/openai/chat/completions", Scope: ExecuteAgents}
	GetCompletion   = Op[CompletionRef, Completion]{Method: "GET", Path: "/openai/chat/completions/{completion}", Scope: ExecuteAgents}
	ListAgentModels = Op[None, AgentModels]{Method: "GET", Path: "/openai/models", Scope: ExecuteAgents}
	GetAgentModel   = Op[AgentRef, AgentModel]{Method: "GET", Path: "/openai/models/{agent}", Scope: ExecuteAgents}

	// SendMCP takes a JSON-RPC message. ListenMCP is answered with 405, which tells a client that there is no stream.
	SendMCP   = Op[Payload[json.RawMessage], json.RawMessage]{Method: "POST", Path: "/mcp", Scope: ExecuteAgents}
	ListenMCP = Op[None, None]{Method: "GET", Path: "/mcp", Scope: ExecuteAgents}
)
