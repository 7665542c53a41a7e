package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/claude"
	"fruxon/internal/model/provider/toolschema"
)

// The API needs an output limit, and thinking counts against it.
const (
	defaultMaxTokens  = 16384
	thinkingMaxTokens = 32000
	roomAfterBudget   = 8192
)

type messagesRequest struct {
	Model        string       `json:"model"`
	MaxTokens    int64        `json:"max_tokens"`
	Stream       bool         `json:"stream"`
	Temperature  *float64     `json:"temperature,omitempty"`
	Thinking     thinking     `json:"thinking,omitzero"`
	OutputConfig outputConfig `json:"output_config,omitzero"`
	Tools        []tool       `json:"tools,omitempty"`
	System       []block      `json:"system,omitempty"`
	Messages     []message    `json:"messages"`

	warnings []string // Of what was left out.
}

type thinking struct {
	Type         string `json:"type"`
	BudgetTokens int64  `json:"budget_tokens,omitempty"`
	Display      string `json:"display,omitempty"`
}

type outputConfig struct {
	Effort string        `json:"effort,omitempty"`
	Format *outputFormat `json:"format,omitempty"`
}

type outputFormat struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type tool struct {
	Type         string          `json:"type,omitempty"`
	Name         string          `json:"name"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"input_schema,omitempty"`
	CacheControl cacheControl    `json:"cache_control,omitzero"`
}

type cacheControl struct {
	Type string `json:"type"`
}

func (c *Client) messagesRequest(request model.Request, terms concessions) messagesRequest {
	out := messagesRequest{Model: c.model, Stream: true, Temperature: c.settings.Temperature}
	out.Messages, out.warnings = c.messages(request.Messages)
	if strings.TrimSpace(request.System) != "" {
		out.System = []block{{Type: "text", Text: request.System}}
	}
	if c.webSearch {
		out.Tools = append(out.Tools, tool{Type: "web_search_20250305", Name: WebSearch})
	}
	for _, offered := range request.Tools {
		out.Tools = append(out.Tools, tool{Name: offered.Name, Description: offered.Description, InputSchema: offered.InputSchema})
	}
	// Only models from before the rule take a budget, whatever a gateway calls them.
	binds := !c.traits.TakesMovedThinking() && c.settings.ThinkingBudget <= 0
	out.dropStaleThinking(binds, terms.noThinkingBlocks)
	out.setThinking(c.settings, c.traits, !terms.noSummary)
	if request.Output != nil {
		out.setFormat(request.Output.Schema, terms.noFormat)
	}
	if caching := c.settings.PromptCaching; caching == nil || *caching {
		out.markCachePoints()
	}
	return out
}

func (r *messagesRequest) setThinking(settings model.Settings, traits claude.Model, summary bool) {
	limit := int64(defaultMaxTokens)
	switch effort := settings.ReasoningEffort; {
	case effort == "none" && traits.ThinksOnlyBetweenTools():
		r.Thinking.Type = "between_tools"
	case effort == "none":
		r.Thinking.Type = "disabled"
	case effort != "":
		r.Thinking.Type, r.OutputConfig.Effort, limit = "adaptive", effort, thinkingMaxTokens
	case traits.ThinksUnasked():
		limit = thinkingMaxTokens
		if summary {
			r.Thinking.Type = "adaptive" // The default, stated only to ask for its text.
		}
	}
	if summary && r.Thinking.Type == "adaptive" {
		r.Thinking.Display = "summarized"
	}
	if budget := settings.ThinkingBudget; budget > 0 {
		r.Thinking, limit = thinking{Type: "enabled", BudgetTokens: budget}, max(limit, budget+roomAfterBudget)
		if r.loopBeganWithoutThinking() {
			r.Thinking = thinking{} // The API refuses a budget until the user speaks again.
		}
	}
	r.MaxTokens = cmp.Or(settings.MaxTokens, limit)
}

// loopBeganWithoutThinking reports whether the request goes on with tool calls that another model began.
func (r *messagesRequest) loopBeganWithoutThinking() bool {
	without := false
	for _, said := range slices.Backward(r.Messages) {
		if first := said.Content[0].Type; said.Role == "assistant" {
			without = !isThinking(first)
		} else if first != "tool_result" {
			break
		}
	}
	return without
}

// setFormat asks for the schema on every turn: it rules out no tool call, and a change would spoil the cache.
func (r *messagesRequest) setFormat(schema json.RawMessage, obstacle string) {
	closed, err := toolschema.ForClaudeOutput(schema)
	if err != nil {
		obstacle = err.Error()
	}
	if obstacle != "" {
		r.warnings = append(r.warnings, "The output schema is only in the prompt, as "+obstacle+". The reply is still checked against it.")
		return
	}
	r.OutputConfig.Format = &outputFormat{Type: "json_schema", Schema: closed}
}

// markCachePoints uses the four points that a request may have: the tools and
// the system prompt, which other runs share, and the last two user messages.
// The earlier of those is where the turn before wrote; a read looks back only
// 20 blocks, and would miss it after many parallel calls.
func (r *messagesRequest) markCachePoints() {
	point := cacheControl{Type: "ephemeral"}
	if len(r.Tools) > 0 {
		r.Tools[len(r.Tools)-1].CacheControl = point
	}
	if len(r.System) > 0 {
		r.System[0].CacheControl = point
	}
	for i, left := len(r.Messages)-1, 2; i >= 0 && left > 0; i-- {
		if said := r.Messages[i]; said.Role == "user" {
			said.Content[len(said.Content)-1].CacheControl = point
			left--
		}
	}
}
