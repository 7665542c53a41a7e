package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/model"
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
}

type thinking struct {
	Type         string `json:"type"`
	BudgetTokens int64  `json:"budget_tokens,omitempty"`
}

type outputConfig struct {
	Effort string `json:"effort"`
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

func (c *Client) messagesRequest(request model.Request) messagesRequest {
	out := messagesRequest{Model: c.model, Stream: true, Temperature: c.settings.Temperature, Messages: c.messages(request.Messages)}
	out.setThinking(c.settings)
	if strings.TrimSpace(request.System) != "" {
		out.System = []block{{Type: "text", Text: request.System}}
	}
	if c.webSearch {
		out.Tools = append(out.Tools, tool{Type: "web_search_20250305", Name: WebSearch})
	}
	for _, offered := range request.Tools {
		out.Tools = append(out.Tools, tool{Name: offered.Name, Description: offered.Description, InputSchema: offered.InputSchema})
	}
	if caching := c.settings.PromptCaching; caching == nil || *caching {
		out.markCachePoints()
	}
	return out
}

func (r *messagesRequest) setThinking(settings model.Settings) {
	limit := int64(defaultMaxTokens)
	switch settings.ReasoningEffort {
	case "":
	case "none":
		r.Thinking = thinking{Type: "disabled"}
	default:
		r.Thinking, r.OutputConfig, limit = thinking{Type: "adaptive"}, outputConfig{settings.ReasoningEffort}, thinkingMaxTokens
	}
	if budget := settings.ThinkingBudget; budget > 0 {
		r.Thinking, limit = thinking{Type: "enabled", BudgetTokens: budget}, max(limit, budget+roomAfterBudget)
	}
	r.MaxTokens = cmp.Or(settings.MaxTokens, limit)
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
