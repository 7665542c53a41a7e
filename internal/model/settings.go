package model

import "encoding/json"

// Settings are the parts of an agent's provider block that tune the model.
type Settings struct {
	API             API      `json:"api,omitempty" jsonschema:"enum=responses,enum=chat"` // Left out, OpenAI's and Azure's own addresses get responses, and others chat.
	Temperature     *float64 `json:"temperature,omitempty"`
	MaxTokens       int64    `json:"maxTokens,omitempty"`       // The most output tokens in one model turn.
	ReasoningEffort string   `json:"reasoningEffort,omitempty"` // Turns thinking on at a level that the provider knows, such as low, medium or high.
	ThinkingBudget  int64    `json:"thinkingBudget,omitempty"`  // Anthropic: turns thinking on with this many tokens, for models that take a budget.
	PromptCaching   *bool    `json:"promptCaching,omitempty"`   // Claude, directly or through OpenRouter: on unless false.

	Script []ScriptedTurn `json:"script,omitempty"` // The scripted provider's turns, in order. They are played as written: no parameter is filled in.
}

// API is one of OpenAI's two ways to ask a model.
type API string

const (
	ChatAPI      API = "chat"
	ResponsesAPI API = "responses"
)

// ScriptedTurn is a model turn written down in advance.
type ScriptedTurn struct {
	Text      string         `json:"text,omitempty"`
	ToolCalls []ScriptedCall `json:"toolCalls,omitempty"`
}

// ScriptedCall is one tool call of a ScriptedTurn.
type ScriptedCall struct {
	Name      string          `json:"name"`                // The function as <tool>__<function>, or its bare name where only one tool has it.
	Arguments json.RawMessage `json:"arguments,omitempty"` // A JSON object.
}
