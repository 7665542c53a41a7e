package anthropic

import (
	"encoding/json"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

// event is one event of a stream.
type event struct {
	Type         string          `json:"type"`
	Index        int             `json:"index"`
	Message      *wholeMessage   `json:"message"`
	ContentBlock jsontext.Object `json:"content_block"`
	Delta        delta           `json:"delta"`
	Usage        usage           `json:"usage"`
	Error        json.RawMessage `json:"error"`
}

// wholeMessage opens a stream, or is all that a server sends when it does not stream.
type wholeMessage struct {
	Content    []jsontext.Object `json:"content"`
	StopReason string            `json:"stop_reason"`
	Usage      usage             `json:"usage"`
	Error      json.RawMessage   `json:"error"`
}

type delta struct {
	Text        string          `json:"text"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	PartialJSON string          `json:"partial_json"`
	Citation    json.RawMessage `json:"citation"`
	StopReason  string          `json:"stop_reason"`
}

type usage struct {
	InputTokens      int64 `json:"input_tokens"` // Only those that the cache had no part in.
	OutputTokens     int64 `json:"output_tokens"`
	CacheReadTokens  int64 `json:"cache_read_input_tokens"`
	CacheWriteTokens int64 `json:"cache_creation_input_tokens"`
	OutputDetails    struct {
		ThinkingTokens int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
	ServerToolUse struct {
		WebSearchRequests int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`
}

// update takes a later report. Counts are running totals, and a report may leave any out.
func (u *usage) update(later usage) {
	take := func(count *int64, value int64) {
		if value > 0 {
			*count = value
		}
	}
	take(&u.InputTokens, later.InputTokens)
	take(&u.OutputTokens, later.OutputTokens)
	take(&u.CacheReadTokens, later.CacheReadTokens)
	take(&u.CacheWriteTokens, later.CacheWriteTokens)
	take(&u.OutputDetails.ThinkingTokens, later.OutputDetails.ThinkingTokens)
	take(&u.ServerToolUse.WebSearchRequests, later.ServerToolUse.WebSearchRequests)
}

func (u usage) tokens() model.Usage {
	return model.Usage{
		InputTokens:      u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens,
		OutputTokens:     u.OutputTokens,
		CachedTokens:     u.CacheReadTokens,
		CacheWriteTokens: u.CacheWriteTokens,
		ThinkingTokens:   u.OutputDetails.ThinkingTokens,
		WebSearchCalls:   u.ServerToolUse.WebSearchRequests,
	}
}
