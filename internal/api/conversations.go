package api

import "encoding/json"

// How a conversation with a simulated user ends.
const (
	GoalMet      = "goal_met"
	GaveUp       = "gave_up"
	OutOfTurns   = "out_of_turns"
	AgentStopped = "agent_stopped" // Its run failed, or stayed paused.
)

// Exchange is a user's message, and what the agent replied to it.
type Exchange struct {
	User  string `json:"user"`
	Agent string `json:"agent"`
}

// UserRequest asks a model for the next move of a user who talks to an agent.
type UserRequest struct {
	Agent   string     `json:"agentId"`
	Goal    string     `json:"goal"`
	Persona string     `json:"persona,omitempty"`
	Model   string     `json:"model,omitempty"`  // PROVIDER/MODEL. Left out, the deployed agent's own.
	Config  string     `json:"config,omitempty"` // A provider config.
	SoFar   []Exchange `json:"soFar,omitempty"`
	Opening bool       `json:"opening,omitempty"` // The user has not begun on this goal, and so cannot end yet.
}

// UserMove is a simulated user's next message, or the end of the conversation.
type UserMove struct {
	Message     string  `json:"message,omitempty"`
	Ended       string  `json:"ended,omitempty"` // goal_met or gave_up.
	Reason      string  `json:"reason,omitempty"`
	Cost        float64 `json:"cost"`
	CostUnknown bool    `json:"costUnknown,omitempty"`
}

// Conversation is how a step with a simulated user went.
type Conversation struct {
	Step   int    `json:"step"`  // From 1.
	Turns  int    `json:"turns"` // How many messages the user sent. Each is a run.
	Ended  string `json:"ended"` // goal_met, gave_up, out_of_turns or agent_stopped.
	Reason string `json:"reason,omitempty"`
}

// RecordedConversation is a Conversation in a recording. The user's messages are the inputs of its runs.
type RecordedConversation struct {
	Conversation
	Converse    json.RawMessage `json:"converse"` // The step, as the scenario had it.
	Cost        float64         `json:"cost,omitempty"`
	CostUnknown bool            `json:"costUnknown,omitempty"`
}

// StateRequest is a call of a read-only function.
type StateRequest struct {
	Tool      string          `json:"tool"` // The function, bare or as tool__function.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// State is what such a call gave.
type State struct {
	Result json.RawMessage `json:"result,omitempty"` // A JSON value, or else its text.
	Error  string          `json:"error,omitempty"`  // The function's own report of a failure.
}

// RecordedState is a state check in a recording.
type RecordedState struct {
	Step int `json:"step"` // After which it was read, from 1.
	StateRequest
	State
}

var (
	SimulateUser = Op[Payload[UserRequest], UserMove]{Method: "POST", Path: "/fruxon/users:simulate", Scope: ExecuteAgents, Feature: "converse"}
	ReadState    = Op[SandboxPayload[StateRequest], State]{Method: "POST", Path: sandboxPath + ":readState", Scope: ExecuteAgents, Feature: "state"}
)
