package api

import (
	"encoding/json"
	"slices"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// ReplayedModel is the source of model turns that come from a recording.
const ReplayedModel = "replay"

// Overrides replace parts of a TEST run's world. Only our engine takes them.
type Overrides struct {
	Stubs      []Stub  `json:"stubs,omitempty"`
	Contain    bool    `json:"contain,omitempty"`    // A write that no stub answers is not made, and is a failed call.
	HoldWrites bool    `json:"holdWrites,omitempty"` // It is not made, needs no approval, and the model is told that it was.
	KeepGates  bool    `json:"keepGates,omitempty"`  // A write that is held still waits for its approval.
	Replay     *Replay `json:"replay,omitempty"`
	// Recall answers the calls that a recording has, and leaves the others to the real tools. The model is live.
	Recall *Replay `json:"recall,omitempty"`
}

// Stub answers the calls of a function in its place.
type Stub struct {
	Name      string          `json:"name"`                // The function, bare or as tool__function.
	Agent     string          `json:"agent,omitempty"`     // An advisor whose function it is, if not the tested agent's.
	Arguments json.RawMessage `json:"arguments,omitempty"` // Only calls whose arguments include these.
	Result    json.RawMessage `json:"result,omitempty"`    // Text, or any JSON value.
	Error     string          `json:"error,omitempty"`     // The call fails with this text.
	DelayMs   int64           `json:"delay_ms,omitempty"`  // Wait first. With neither result nor error, the real function then runs.
}

// Replay freezes a run's tools and, unless LiveModel is set, its model. Turns never
// come without frozen tools, or they would be a way to make any real call.
type Replay struct {
	Tools     []RecordedTool `json:"tools"`
	Turns     []RecordedTurn `json:"turns"`
	LiveModel bool           `json:"liveModel,omitempty"`
}

// Skills lists those that the recorded prompt listed.
func (r Replay) Skills() []RecordedSkill {
	for _, tool := range r.Tools {
		if tool.Tool == BuiltInTools && tool.Name == ActivateSkill {
			return tool.Skills
		}
	}
	return nil
}

// Recording is what one or more runs of a conversation did. It is stored beside a scenario.
type Recording struct {
	Version int             `json:"version"`
	Agent   string          `json:"agent"`
	Runs    []RecordedRun   `json:"runs"`
	Answers json.RawMessage `json:"answers,omitempty"` // The scenario's stubs and responders, whose answers the model saw.
	Scores  []Score         `json:"scores,omitempty"`  // What judges made of the replies.
	Tools   []RecordedTool  `json:"tools"`

	Conversations []RecordedConversation `json:"conversations,omitempty"` // The steps in which a model played the user.
	States        []RecordedState        `json:"states,omitempty"`
}

// AddTools adds the functions that the recording does not know yet.
func (r *Recording) AddTools(tools []RecordedTool) {
	for _, tool := range tools {
		if !slices.ContainsFunc(r.Tools, func(known RecordedTool) bool { return known.Tool == tool.Tool && known.Name == tool.Name }) {
			r.Tools = append(r.Tools, tool)
		}
	}
}

// RecordingVersion changes when a later release could not read a recording.
const RecordingVersion = 1

// RecordedRun is one run of a Recording.
type RecordedRun struct {
	Input     RunInput        `json:"input"`
	Turns     []RecordedTurn  `json:"turns"`
	Behaviour json.RawMessage `json:"behaviour"`        // The prompts, model and tools that it ran on.
	Roster    json.RawMessage `json:"roster,omitempty"` // The advisors and contacts that its prompt listed.
	// Mappings are how its trigger made its parameters. The values are not kept, as some come from the clock.
	Mappings []ParameterMapping `json:"parameterMappings,omitempty"`
}

// RunInput is what a run was given.
type RunInput struct {
	As          string            `json:"as,omitempty"`
	Text        string            `json:"text,omitempty"`
	Parameters  Values            `json:"parameters,omitempty"`
	Trigger     string            `json:"trigger,omitempty"`
	Payload     json.RawMessage   `json:"payload,omitempty"`
	Attachments []AttachmentRef   `json:"attachments,omitempty"`
	History     []RecordedMessage `json:"history,omitempty"` // The conversation that its caller sent.
}

// Files points at each file that the run was given, in its history too.
func (in RunInput) Files() (files []*AttachmentRef) {
	for _, message := range append(slices.Clone(in.History), RecordedMessage{Attachments: in.Attachments}) {
		for i := range message.Attachments {
			files = append(files, &message.Attachments[i])
		}
	}
	return files
}

// RecordedTurn is a scripted turn, with what each of its calls gave.
type RecordedTurn struct {
	Shortened    []RecordedShortening `json:"shortened,omitempty"` // Before it.
	Text         string               `json:"text,omitempty"`
	ToolCalls    []RecordedCall       `json:"toolCalls,omitempty"`
	Stop         model.Stop           `json:"stop,omitempty"`
	Flaw         model.Flaw           `json:"flaw,omitempty"`
	InputTokens  int64                `json:"inputTokens,omitempty"`
	OutputTokens int64                `json:"outputTokens,omitempty"`
	Cost         float64              `json:"cost,omitempty"`
	CostUnknown  bool                 `json:"costUnknown,omitempty"`
	Failure      *exitcode.Error      `json:"failure,omitempty"` // The model's call failed, and the run with it.
}

// RecordedCall is a call with its gate's answer and its result. One with neither result nor error was never made.
type RecordedCall struct {
	Name       string          `json:"name"`
	Arguments  json.RawMessage `json:"arguments"`
	Malformed  string          `json:"malformed,omitempty"`
	Approval   *RecordedGate   `json:"approval,omitempty"` // Of a question that needed one before its Gate, the consult.
	Gate       *RecordedGate   `json:"gate,omitempty"`
	Result     *string         `json:"result,omitempty"`
	Structured json.RawMessage `json:"structured,omitempty"`
	Error      *string         `json:"error,omitempty"`
	Stubbed    bool            `json:"stubbed,omitempty"` // A stub answered for a built-in function, which a replay would otherwise run.
}

// RecordedGate is how a person, or an advisor, answered.
type RecordedGate struct {
	Kind     GateKind `json:"kind"`
	Advisor  string   `json:"advisor,omitempty"`
	Decision Decision `json:"decision"`
	Text     string   `json:"text,omitempty"`
}

// RecordedTool is a function as its server described it.
type RecordedTool struct {
	Tool        string          `json:"tool"`
	Name        string          `json:"name"`
	MayWrite    bool            `json:"mayWrite,omitempty"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Skills      []RecordedSkill `json:"skills,omitempty"` // Of activate_skill: those that the prompt listed.
	// Instructions are its server's. Only the first function of a tool has them.
	Instructions string          `json:"instructions,omitempty"`
	Assets       []RecordedAsset `json:"assets,omitempty"` // Of search_assets: those that assetConfig attached.
}

// RecordedSkill is a skill as a run found it.
type RecordedSkill struct {
	SkillSummary
	Digest string `json:"digest,omitempty"` // Of its files.
}

// Effect is a call that a test must know about.
type Effect struct {
	Kind     string `json:"kind"`
	Function string `json:"function"`
}

// The kinds of Effect.
const (
	LiveWrite      = "live_write"
	ContainedWrite = "contained"
	HeldWrite      = "held"
	UnrecordedCall = "unrecorded"
)

// Behaviour is the part of a body that decides what a model does.
func Behaviour(raw json.RawMessage) json.RawMessage {
	var body, definition jsontext.Object
	// What does not parse has no behaviour to compare.
	_ = json.Unmarshal(raw, &body)
	_ = json.Unmarshal(body.Get("definition"), &definition)
	behaviour := definition.Without("description")
	if parameters := body.Get("parametersMetadata"); parameters != nil {
		behaviour = behaviour.With("parametersMetadata", parameters)
	}
	return jsontext.Of(behaviour)
}

// RecordingQuery asks for a run's recording.
type RecordingQuery struct {
	RecordRef
	History bool `query:"history"` // Also the earlier runs that it saw.
}

// Score is what a metric made of a reply. A judge's is model-scored.
type Score struct {
	Metric string  `json:"metric"`
	Reply  string  `json:"reply"`
	Score  float64 `json:"score"` // From 0 to 1.
	Reason string  `json:"reason,omitempty"`
}

// PaidScore is a score with what its judge cost.
type PaidScore struct {
	Score
	Cost        float64 `json:"cost,omitempty"` // USD.
	CostUnknown bool    `json:"costUnknown,omitempty"`
}

// ScoreRequest asks a metric, by id or name, about one reply.
type ScoreRequest struct {
	Metric string `json:"metric"`
	Agent  string `json:"agentId"`
	Input  string `json:"input"`
	Reply  string `json:"reply"`
}

var (
	GetRecording = Op[RecordingQuery, Recording]{Method: "GET", Path: recordPath + "/recording", Scope: ReadTraces, Feature: "recordings"}
	ScoreReply   = Op[Payload[ScoreRequest], PaidScore]{Method: "POST", Path: "/evaluationMetrics:score", Scope: ExecuteAgents, Feature: "reply_judge"}
)
