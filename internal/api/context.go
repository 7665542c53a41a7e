package api

import (
	"encoding/json"
	"strings"

	"fruxon/internal/model"
)

// Context keeps a conversation within its model's window. An agent needs none of it.
type Context struct {
	MaxTokens       int64  `json:"maxTokens,omitempty" jsonschema:"minimum=1"`                         // The most tokens in one request. Left out, the model's window.
	MaxResultTokens int64  `json:"maxResultTokens,omitempty" jsonschema:"minimum=1"`                   // The most of one result that the model gets at once. Left out, 16,000, or a quarter of a small window.
	Strategy        string `json:"strategy,omitempty" jsonschema:"enum=summarize,enum=trim,enum=none"` // What becomes of the oldest turns. summarize if left out.
	SummaryModel    string `json:"summaryModel,omitempty"`                                             // Who writes summaries, as provider/model or a model of the agent's provider. Left out, the agent's own.
}

// Summarizer is the model that SummaryModel names. With the agent's own provider, it has the agent's config too.
func (c Context) Summarizer(own Provider, isProvider func(id string) bool) Provider {
	chosen := Provider{ProviderID: own.ProviderID, Model: c.SummaryModel}
	if id, name, both := strings.Cut(c.SummaryModel, "/"); both && isProvider(id) {
		chosen.ProviderID, chosen.Model = id, name
	}
	if chosen.ProviderID == own.ProviderID {
		chosen.TenantConfigID, chosen.API = own.TenantConfigID, own.API
	}
	return chosen
}

// RecordedShortening is how the conversation was made smaller before a recorded turn.
type RecordedShortening struct {
	Kind    string         `json:"kind"`
	Shown   map[string]int `json:"shown,omitempty"` // How many bytes of each result the model saw, by handle.
	Kept    int            `json:"kept,omitempty"`  // How many of the newest messages stayed.
	Note    string         `json:"note,omitempty"`  // What stood for the others.
	Problem string         `json:"problem,omitempty"`
	Cost    float64        `json:"cost,omitempty"`
}

// ContextTrace is the particulars of a step that shortened the conversation.
type ContextTrace struct {
	Kind         string `json:"kind"`         // results_cut, results_replaced, turns_summarized or turns_dropped.
	TokensBefore int64  `json:"tokensBefore"` // An estimate.
	TokensAfter  int64  `json:"tokensAfter"`
	Note         string `json:"note,omitempty"` // What stands for the turns that went.
	model.Usage
	model.Cost
}

// SentMessage is one message as a model was sent it.
type SentMessage struct {
	Role        string     `json:"role"` // user, assistant or tool.
	Content     string     `json:"content"`
	ToolCalls   []SentCall `json:"toolCalls,omitempty"`
	ToolCallID  string     `json:"toolCallId,omitempty"`
	IsError     bool       `json:"isError,omitempty"`
	Attachments []string   `json:"attachments,omitempty"` // The names of files, and the types of a result's images.
}

// SentCall is a call in a SentMessage.
type SentCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}
