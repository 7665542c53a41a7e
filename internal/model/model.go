// Package model is the seam between the engine and the model providers: one
// conversation format, whichever API answers.
//
// Turn and everything in it is stored in run journals, so its JSON names are a
// storage format.
package model

import (
	"context"
	"encoding/json"
)

// Model produces the next turn of a conversation.
type Model interface {
	// Next makes one attempt, and passes reply text to onText as it arrives.
	// Its errors are *exitcode.Error; the engine tries again when one is
	// Retryable and no text was passed on. When ctx ends it returns ctx's error.
	// With an error, the turn holds only the Usage that the provider had counted by then.
	Next(ctx context.Context, request Request, onText func(delta string)) (Turn, error)
}

// Request is everything that the model sees.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// DroppedTurns is how many of the model's turns have left Messages to save room.
	DroppedTurns int
	Output       *Output // Set if the final reply must satisfy a schema.
}

// Output is the form of the final reply. The system prompt describes it too,
// so a provider that cannot enforce it may leave it out.
type Output struct {
	Name   string // Letters, digits and underscores.
	Schema json.RawMessage
	// Due says that this turn should be the final reply. Until then, a server
	// on which a schema rules out tool calls is not given it.
	Due bool
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string // Already unique, and legal for every provider.
	Description string
	InputSchema json.RawMessage
}

// Turn is one complete answer of the model.
type Turn struct {
	Text      string     `json:"text,omitempty"`
	Thinking  string     `json:"thinking,omitempty"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	Stop      Stop       `json:"stop,omitempty"`
	Usage     Usage      `json:"usage,omitzero"`

	// ReportedCost is the provider's own figure in USD, where it gives one.
	ReportedCost *float64 `json:"reportedCost,omitempty"`
	// Provider and Model are who answered, as the agent's body names them. Older journals lack Model.
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	// API is set where Provider has several, and the turn did not come by the oldest.
	API API `json:"api,omitempty"`
	// Opaque holds what Provider needs back unchanged on that API, such as signed
	// thinking. A conversation can change provider, so others ignore it.
	Opaque json.RawMessage `json:"opaque,omitempty"`

	// LeftOut is what the request went without. It is also set beside an error.
	LeftOut LeftOut `json:"leftOut,omitempty"`

	Flaw Flaw `json:"flaw,omitempty"`
	// WrittenCall is the text of a CallAsText. It is no part of Text, and was not streamed.
	WrittenCall string `json:"writtenCall,omitempty"`
	// Warnings name what looked wrong about an answer that is still usable.
	Warnings []string `json:"warnings,omitempty"`
}

// Flaw is a fault in a turn that a provider reported as a success. Its turn has a warning too.
type Flaw string

const (
	CallAsText    Flaw = "call_as_text"   // The model wrote a tool call into its reply, and so made none.
	EmptyReply    Flaw = "empty_reply"    // It has no text and no call.
	UnknownFinish Flaw = "unknown_finish" // It ended for a reason that we do not know, so it may not be whole.
)

// Sentence says what the flaw is.
func (f Flaw) Sentence() string {
	switch f {
	case CallAsText:
		return "The model wrote a tool call as text."
	case EmptyReply:
		return "The model ended its turn with no text and no tool call."
	}
	return "The model's turn ended for an unknown reason, so it may not be whole."
}

// Stop says why a turn ended, when it was not by the model's own choice.
type Stop string

const (
	StopLength  Stop = "length"  // The output limit cut the turn short. It holds no calls.
	StopPaused  Stop = "paused"  // The provider wants the turn sent back, to go on with it.
	StopRefused Stop = "refused" // A filter or the model refused.
)

// ToolCall is the model's request to run a function.
type ToolCall struct {
	// ID may be empty or repeated as a provider returns it; the engine makes it unique.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is always a JSON object. When the model wrote something else it
	// is {}, and Malformed holds what was written.
	Arguments json.RawMessage `json:"arguments"`
	Malformed string          `json:"malformed,omitempty"`
	Opaque    json.RawMessage `json:"opaque,omitempty"`
}

// Usage counts tokens. Input includes the cached and cache-write tokens, and
// Output includes the thinking tokens, whichever way the provider reports them.
type Usage struct {
	InputTokens      int64 `json:"inputTokens"`
	OutputTokens     int64 `json:"outputTokens"`
	CachedTokens     int64 `json:"cachedTokens"`
	CacheWriteTokens int64 `json:"cacheWriteTokens"`
	ThinkingTokens   int64 `json:"thinkingTokens"`
	WebSearchCalls   int64 `json:"webSearchCalls"`
}

// Add returns the sum of both counts.
func (u Usage) Add(other Usage) Usage {
	return Usage{
		InputTokens:      u.InputTokens + other.InputTokens,
		OutputTokens:     u.OutputTokens + other.OutputTokens,
		CachedTokens:     u.CachedTokens + other.CachedTokens,
		CacheWriteTokens: u.CacheWriteTokens + other.CacheWriteTokens,
		ThinkingTokens:   u.ThinkingTokens + other.ThinkingTokens,
		WebSearchCalls:   u.WebSearchCalls + other.WebSearchCalls,
	}
}
