package reply

import (
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

// checkUsage holds a turn's counts to what model.Usage promises. Without a
// believable input and output there are no counts, which makes the cost unknown.
func checkUsage(turn *model.Turn) {
	usage := &turn.Usage
	if !content.Believable(usage.InputTokens) || !content.Believable(usage.OutputTokens) {
		*usage = model.Usage{}
		warn(turn, "The server reported token counts that cannot be right, so usage and cost leave this turn out.")
	}
	const mostSearches = 10_000
	usage.CachedTokens = within(usage.CachedTokens, usage.InputTokens)
	usage.CacheWriteTokens = within(usage.CacheWriteTokens, usage.InputTokens-usage.CachedTokens)
	usage.ThinkingTokens = within(usage.ThinkingTokens, usage.OutputTokens)
	if usage.WebSearchCalls < 0 || usage.WebSearchCalls > mostSearches {
		usage.WebSearchCalls = 0
	}
}

func within(part, whole int64) int64 {
	if !content.Believable(part) {
		return 0
	}
	return min(part, whole)
}
