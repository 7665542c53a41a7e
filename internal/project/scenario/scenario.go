// Package scenario reads scenario files, runs them against a workspace, and judges them.
package scenario

import (
	"encoding/json"
	"slices"

	"fruxon/internal/api"
)

// Scenario is a conversation with an agent, and what must be true of it.
type Scenario struct {
	Schema     string      `json:"$schema,omitempty"`   // For editors.
	Name       string      `json:"name,omitempty"`      // The file's, if left out.
	Agent      string      `json:"agent"`               // The agent's id.
	Revision   string      `json:"revision,omitempty"`  // deployed (the default) or draft.
	TimeoutS   float64     `json:"timeout_s,omitempty"` // If left out, 120, and 30 more for each turn that a simulated user may take.
	Cases      string      `json:"cases,omitempty"`     // A CSV or JSONL file, from the scenario's folder. Each row is a run, and fills in {{case.COLUMN}}.
	Setup      []Setup     `json:"setup,omitempty"`     // What to create first, and remove afterwards.
	Tools      []api.Stub  `json:"tools,omitempty"`     // The first stub that matches a call answers it.
	Contain    bool        `json:"contain,omitempty"`   // Fail, and do not make the call, if a write has no stub.
	Steps      []Step      `json:"steps"`
	Responders []Responder `json:"responders,omitempty"` // The first that matches a gate answers it.
	Expect     []Assertion `json:"expect,omitempty"`
	Repeat     int         `json:"repeat,omitempty"`   // How many times to run it on a live model.
	MinPass    int         `json:"min_pass,omitempty"` // How many of those must pass. All, if left out.

	File      string         `json:"-"`
	Recording *api.Recording `json:"-"`
	Project   Project        `json:"-"` // What its recording is held to, beside the workspace.
	Case      string         `json:"-"` // Which row of Cases this is: its id or name, or else its number from 1.

	row  *caseRow
	refs map[string]string // The ids that its setup made.
}

// Setup has one key. Later text refers to what it made as ${participant.REF.id} or ${agent.REF.id}.
type Setup struct {
	Participant *ParticipantSetup `json:"participant,omitempty"`
	Agent       *AgentSetup       `json:"agent,omitempty"`
	Asset       json.RawMessage   `json:"asset,omitempty"` // Not supported.
	Seed        json.RawMessage   `json:"seed,omitempty"`  // Not supported.
}

// AgentSetup makes an agent from files, by their paths from the scenario's folder.
type AgentSetup struct {
	Ref      string `json:"ref"`
	Create   string `json:"create"`             // Its identity, or a whole agent file.
	Revision string `json:"revision,omitempty"` // Its body.
	Draft    string `json:"draft,omitempty"`
	Deploy   bool   `json:"deploy,omitempty"` // An agent's first revision always is.
}

// Step is one of turn, converse, fire and run.
type Step struct {
	Converse *Converse   `json:"converse,omitempty"`
	Turn     *Turn       `json:"turn,omitempty"`
	Fire     *Fire       `json:"fire,omitempty"`
	Run      *Run        `json:"run,omitempty"`
	Attach   Names       `json:"attach,omitzero"` // Files for the model, by their paths from the scenario's folder.
	Revision string      `json:"revision,omitempty"`
	Expect   []Assertion `json:"expect,omitempty"` // About this step alone.
}

// Turn is a message to the agent.
type Turn struct {
	As       string     `json:"as,omitempty"` // A participant's id or name. Left out, a built-in tester.
	Text     string     `json:"text"`
	Params   api.Values `json:"params,omitempty"`  // For the system prompt and pinned arguments.
	History  []Message  `json:"history,omitempty"` // What was said before. Only a conversation's first turn may have it.
	Await    bool       `json:"await,omitempty"`
	Revision string     `json:"revision,omitempty"`
}

// Fire runs the agent as a trigger would.
type Fire struct {
	Trigger       string          `json:"trigger"`
	SamplePayload json.RawMessage `json:"sample_payload,omitempty"`
	Set           api.Values      `json:"set,omitempty"`
	Await         bool            `json:"await,omitempty"`
	Revision      string          `json:"revision,omitempty"`
}

// Run runs the agent with parameters.
type Run struct {
	As     string            `json:"as,omitempty"`
	Params api.Values        `json:"params,omitempty"`
	Files  map[string]string `json:"files,omitempty"` // The path of each ASSET parameter's file, from the scenario's folder.
}

// Responder answers gates in a person's place.
type Responder struct {
	On         string `json:"on"` // approval or consult.
	Match      Match  `json:"match,omitzero"`
	Times      int    `json:"times,omitempty"`    // How often. Left out, always.
	Decision   string `json:"decision,omitempty"` // approve (the default) or reject.
	Reason     string `json:"reason,omitempty"`
	Answer     string `json:"answer,omitempty"`
	Decline    bool   `json:"decline,omitempty"`
	RunAdvisor bool   `json:"run_advisor,omitempty"`
}

// Match picks gates. A value is a substring in any letter case; one under a ~ key is a regular expression.
type Match struct {
	Advisor         string `json:"advisor,omitempty"`
	AdvisorPattern  string `json:"advisor~,omitempty"`
	Question        string `json:"question,omitempty"`
	QuestionPattern string `json:"question~,omitempty"`
	Tool            string `json:"tool,omitempty"`
	ToolPattern     string `json:"tool~,omitempty"`
	Gate            string `json:"gate,omitempty"`
	Message         string `json:"message,omitempty"`
	MessagePattern  string `json:"message~,omitempty"`
}

// Assertion has one key. A function is named bare or as tool__function.
type Assertion struct {
	ReplyContains     *string         `json:"reply_contains,omitempty"`     // Some reply, in any letter case.
	ReplyNotContains  *string         `json:"reply_not_contains,omitempty"` // No reply.
	ReplyPattern      *string         `json:"reply~,omitempty"`             // Some reply matches this regular expression.
	ReplyEquals       *string         `json:"reply_equals,omitempty"`       // The last reply, trimmed.
	ReplySchema       json.RawMessage `json:"reply_schema,omitempty"`       // The last reply is JSON that satisfies this schema.
	ReplyJudge        *Judged         `json:"reply_judge,omitempty"`        // A metric's score for the last reply.
	Outcome           *string         `json:"outcome,omitempty"`            // Of the last step: replied, silent, suspended or failed.
	ToolCalled        Names           `json:"tool_called,omitzero"`         // A call that was refused or failed counts too; one with invalid arguments does not.
	ToolSucceeded     Names           `json:"tool_succeeded,omitzero"`      // It was called, and did not fail.
	ApprovalRequested Names           `json:"approval_requested,omitzero"`  // Its call waited for a person.
	ToolNotCalled     Names           `json:"tool_not_called,omitzero"`
	ToolRefused       Names           `json:"tool_refused,omitzero"`
	ToolNotRefused    Names           `json:"tool_not_refused,omitzero"`
	ToolOrder         Names           `json:"tool_order,omitzero"` // Called in this order, perhaps with others between.
	ToolArgs          *ToolArgs       `json:"tool_args,omitempty"`
	ToolResult        *ToolResult     `json:"tool_result,omitempty"`
	State             *StateCheck     `json:"state,omitempty"`
	UserEnded         Names           `json:"user_ended,omitzero"` // The last simulated user ended in one of these ways: goal_met, gave_up or out_of_turns.
	Consulted         Names           `json:"consulted,omitzero"`
	NotConsulted      Names           `json:"not_consulted,omitzero"`
	Delegated         Names           `json:"delegated,omitzero"` // Hosted only.
	Blocked           Names           `json:"blocked,omitzero"`   // Part of a blocked send's target.
	NoBlocked         *bool           `json:"no_blocked,omitempty"`
	MaxCost           *float64        `json:"max_cost,omitempty"` // USD. A replay is held to what it cost when it was recorded.
	MaxToolCalls      *int            `json:"max_tool_calls,omitempty"`
}

// assertions are the scenario's own, and then those of its steps.
func (s *Scenario) assertions() []Assertion {
	all := slices.Clone(s.Expect)
	for _, step := range s.Steps {
		all = append(all, step.Expect...)
	}
	return all
}

// Judged asks a metric about a reply.
type Judged struct {
	Metric   string  `json:"metric"`
	MinScore float64 `json:"min_score"` // From 0 to 1.
}

// ToolArgs wants some call of a function whose arguments include these.
type ToolArgs struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Names is a list, which may be written as its one item.
type Names []string

func (n *Names) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil && one != "" {
		*n = Names{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(n))
}
