package anthropic

import "fruxon/internal/model"

type usage struct {
	InputTokens      *int64 `json:"input_tokens"` // At Anthropic, only those that the cache had no part in.
	OutputTokens     int64  `json:"output_tokens"`
	CacheReadTokens  int64  `json:"cache_read_input_tokens"`
	CacheWriteTokens int64  `json:"cache_creation_input_tokens"`
	OutputDetails    struct {
		ThinkingTokens int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
	ServerToolUse struct {
		WebSearchRequests int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`

	// Gateways add OpenAI's sums, which show whether their input_tokens counts the cache.
	PromptTokens int64 `json:"prompt_tokens"`
	TotalTokens  int64 `json:"total_tokens"`
}

// update takes a later report. Counts are running totals, and a report may leave any out, or give it as 0.
func (u *usage) update(later usage) {
	// A gateway may open with the whole prompt, and tell only at the end that all of it was cached.
	splitsInput := u.cache() == 0 && later.cache() > 0
	if input := later.InputTokens; input != nil && (*input > 0 || *input == 0 && splitsInput) {
		u.InputTokens = input
	}
	take := func(count *int64, value int64) {
		if value > 0 {
			*count = value
		}
	}
	take(&u.OutputTokens, later.OutputTokens)
	take(&u.CacheReadTokens, later.CacheReadTokens)
	take(&u.CacheWriteTokens, later.CacheWriteTokens)
	take(&u.OutputDetails.ThinkingTokens, later.OutputDetails.ThinkingTokens)
	take(&u.ServerToolUse.WebSearchRequests, later.ServerToolUse.WebSearchRequests)
	take(&u.PromptTokens, later.PromptTokens)
	if later.OutputTokens > 0 || later.TotalTokens > 0 {
		u.TotalTokens = later.TotalTokens // An earlier total lacks the later output.
	}
}

func (u usage) cache() int64 { return u.CacheReadTokens + u.CacheWriteTokens }

func (u usage) tokens() model.Usage {
	var input int64
	if u.InputTokens != nil {
		input = *u.InputTokens
	}
	countsCache := input >= u.cache() && (u.PromptTokens == input || u.TotalTokens == input+u.OutputTokens)
	if !countsCache {
		input += u.cache()
	}
	return model.Usage{
		InputTokens:      input,
		OutputTokens:     u.OutputTokens,
		CachedTokens:     u.CacheReadTokens,
		CacheWriteTokens: u.CacheWriteTokens,
		ThinkingTokens:   min(u.OutputDetails.ThinkingTokens, u.OutputTokens),
		WebSearchCalls:   u.ServerToolUse.WebSearchRequests,
	}
}
