package openai

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

// count is a number of tokens, however it is written. One that cannot be right is negative.
type count int64

func (c *count) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	*c = -1
	number, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err == nil && number >= 0 && number < 1<<53 && content.Believable(int64(number)) {
		*c = count(number)
	}
	return nil
}

// firstOf is the first count that a server gave, among its several names.
func firstOf(counts ...count) int64 {
	for _, given := range counts {
		if given > 0 {
			return int64(given)
		}
	}
	return 0
}

type usage struct {
	PromptTokens     count `json:"prompt_tokens"`
	CompletionTokens count `json:"completion_tokens"`
	TotalTokens      count `json:"total_tokens"`
	PromptDetails    struct {
		CachedTokens        count `json:"cached_tokens"`
		CacheWriteTokens    count `json:"cache_write_tokens"`
		CacheCreationTokens count `json:"cache_creation_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		ReasoningTokens count `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	ServerToolUse struct {
		WebSearchRequests count `json:"web_search_requests"`
	} `json:"server_tool_use"`

	// The names of the Responses API, beside input_tokens and output_tokens.
	InputDetails struct {
		CachedTokens     count `json:"cached_tokens"`
		CacheWriteTokens count `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	OutputDetails struct {
		ReasoningTokens count `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`

	// The names that other servers use.
	DeepSeekCacheHits count `json:"prompt_cache_hit_tokens"`
	CachedTokens      count `json:"cached_tokens"`
	ReasoningTokens   count `json:"reasoning_tokens"`
	// Anthropic's names, which gateways pass on.
	InputTokens   count `json:"input_tokens"`
	OutputTokens  count `json:"output_tokens"`
	CacheRead     count `json:"cache_read_input_tokens"`
	CacheCreation count `json:"cache_creation_input_tokens"`

	Cost        json.RawMessage `json:"cost"` // A number from OpenRouter; others use the name for an object.
	OwnKey      bool            `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

// ReadUsage reads the usage of either of OpenAI's APIs, and the cost that OpenRouter puts in it.
func ReadUsage(data json.RawMessage) (tokens model.Usage, routerCost *float64) {
	var reported usage
	_ = json.Unmarshal(data, &reported) // What does not fit is left uncounted.
	return reported.tokens(), reported.routerCost()
}

// tokens puts each reported token in one bucket. A server may count the cache
// inside the prompt or beside it, and reasoning inside the completion or beside
// it. They are taken to be inside, unless the numbers show otherwise.
func (u usage) tokens() model.Usage {
	input, output := cmp.Or(u.PromptTokens, u.InputTokens), cmp.Or(u.CompletionTokens, u.OutputTokens)
	if input < 0 || output < 0 {
		return model.Usage{}
	}
	counted := model.Usage{
		InputTokens:  int64(input),
		OutputTokens: int64(output),
		CachedTokens: firstOf(u.PromptDetails.CachedTokens, u.InputDetails.CachedTokens, u.DeepSeekCacheHits, u.CachedTokens, u.CacheRead),
		CacheWriteTokens: firstOf(u.PromptDetails.CacheWriteTokens, u.InputDetails.CacheWriteTokens,
			u.PromptDetails.CacheCreationTokens, u.CacheCreation),
		ThinkingTokens: firstOf(u.CompletionDetails.ReasoningTokens, u.OutputDetails.ReasoningTokens, u.ReasoningTokens),
		WebSearchCalls: firstOf(u.ServerToolUse.WebSearchRequests),
	}
	// surplus is what the total holds beyond the prompt and the completion.
	total := firstOf(u.TotalTokens)
	surplus := max(total-counted.InputTokens-counted.OutputTokens, 0)
	beside := u.cacheBeside(counted, surplus)
	counted.InputTokens += beside
	if surplus >= beside {
		surplus -= beside
	}

	switch thinking := counted.ThinkingTokens; {
	case thinking > 0 && (surplus >= thinking || total == 0 && thinking > counted.OutputTokens):
		counted.OutputTokens += thinking
	case thinking == 0 && counted.InputTokens > 0:
		// Gemini counts thinking in the total alone.
		counted.ThinkingTokens = surplus
		counted.OutputTokens += surplus
	}
	// Some routers estimate the reasoning, and overshoot what they bill.
	counted.ThinkingTokens = min(counted.ThinkingTokens, counted.OutputTokens)
	return counted
}

// cacheBeside is how many of the cache's tokens the prompt's count leaves out.
func (u usage) cacheBeside(counted model.Usage, surplus int64) int64 {
	read, written, thinking := counted.CachedTokens, counted.CacheWriteTokens, counted.ThinkingTokens
	inTotal := func(tokens int64) bool { return surplus == tokens+thinking || surplus == tokens && surplus != thinking }
	anthropicOnly := u.PromptTokens == 0 && u.InputDetails.CachedTokens == 0 && firstOf(u.CacheRead, u.CacheCreation) > 0
	switch {
	case read > counted.InputTokens, inTotal(read + written), anthropicOnly:
		return read + written
	case inTotal(written):
		return written
	case read+written <= counted.InputTokens:
		return 0
	case u.PromptDetails.CachedTokens > 0 && u.CacheCreation > 0:
		return written // The gateway put the reads in OpenAI's form, and only passed the writes on.
	}
	return read + written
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
