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
	Next(ctx context.Context, request Request, onText func(delta string)) (Turn, error)
}

// Request is everything that the model sees.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string // Already unique, and legal for every provider.
	Description string
	InputSchema json.RawMessage
}

// Message is a turn of the model, the results of that turn's calls, or, with
// neither, text from the user.
type Message struct {
	Text    string
	Turn    *Turn
	Results []ToolResult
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
	// Opaque holds what Provider needs back unchanged, such as signed thinking.
	// A conversation can change provider, so others ignore it.
	Provider string          `json:"provider,omitempty"`
	Opaque   json.RawMessage `json:"opaque,omitempty"`
	// Warnings name what looked wrong about an answer that is still usable.
	Warnings []string `json:"warnings,omitempty"`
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

// ToolResult is what the model is told about one call.
type ToolResult struct {
	CallID  string
	Name    string
	Text    string
	Images  []Image
	IsError bool
}

// Image is a picture in a tool's result.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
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
