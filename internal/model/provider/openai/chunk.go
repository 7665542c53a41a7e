package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"unicode/utf8"

	"fruxon/internal/model"
)

// chunk is one event of a stream, or a whole completion.
type chunk struct {
	Error   json.RawMessage `json:"error"`
	Object  errorMark       `json:"object"`
	Choices []choice        `json:"choices"`
	Usage   *usage          `json:"usage"`
}

// errorMark is set by vLLM's "object": "error", which has no error field.
type errorMark bool

func (m *errorMark) UnmarshalJSON(data []byte) error {
	*m = string(data) == `"error"`
	return nil
}

type choice struct {
	Delta        delta           `json:"delta"`
	Message      *delta          `json:"message"`
	FinishReason string          `json:"finish_reason"`
	Error        json.RawMessage `json:"error"`
}

type delta struct {
	Content          replyContent      `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent *string           `json:"reasoning_content"`
	Reasoning        string            `json:"reasoning"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ExtraContent     json.RawMessage   `json:"extra_content"`
	ToolCalls        []callDelta       `json:"tool_calls"`
}

// replyContent is a string, or on some servers a list of text and thinking parts.
type replyContent struct {
	text     string
	thinking string
}

func (c *replyContent) UnmarshalJSON(data []byte) error {
	// Nearly every event of a stream is a plain string, which needs no second pass.
	if data[0] == '"' && bytes.IndexByte(data, '\\') < 0 && utf8.Valid(data) {
		c.text = string(data[1 : len(data)-1])
		return nil
	}
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string       `json:"text"`
		Thinking replyContent `json:"thinking"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text, thinking []byte
	for _, part := range parts {
		text, thinking = append(text, part.Text...), append(thinking, part.Thinking.text...)
	}
	c.text, c.thinking = string(text), string(thinking)
	return nil
}

type usage struct {
	PromptTokens     int64 `json:"prompt_tokens"`
	CompletionTokens int64 `json:"completion_tokens"`
	TotalTokens      int64 `json:"total_tokens"`
	PromptDetails    struct {
		CachedTokens     int64 `json:"cached_tokens"`
		CacheWriteTokens int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		ReasoningTokens int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	DeepSeekCacheHits int64 `json:"prompt_cache_hit_tokens"`
	ServerToolUse     struct {
		WebSearchRequests int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`

	Cost        json.RawMessage `json:"cost"` // A number from OpenRouter; others use the name for an object.
	OwnKey      bool            `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (u usage) tokens() model.Usage {
	// Gemini counts thinking in the total alone.
	var hiddenThinking int64
	if u.PromptTokens > 0 {
		hiddenThinking = max(u.TotalTokens-u.PromptTokens-u.CompletionTokens, 0)
	}
	return model.Usage{
		InputTokens:      u.PromptTokens,
		OutputTokens:     u.CompletionTokens + hiddenThinking,
		CachedTokens:     cmp.Or(u.PromptDetails.CachedTokens, u.DeepSeekCacheHits),
		CacheWriteTokens: u.PromptDetails.CacheWriteTokens,
		ThinkingTokens:   cmp.Or(u.CompletionDetails.ReasoningTokens, hiddenThinking),
		WebSearchCalls:   u.ServerToolUse.WebSearchRequests,
	}
}

// routerCost is OpenRouter's charge. With the user's own upstream key that is
// only its fee, and the model is billed beside it.
func (u usage) routerCost() *float64 {
	var cost *float64
	if json.Unmarshal(u.Cost, &cost) != nil || cost == nil {
		return nil
	}
	if u.OwnKey {
		*cost += u.CostDetails.Upstream
	}
	return cost
}
