package frames

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
)

// ContextID names the step of a run's shortening, from 1.
func ContextID(number int) string { return fmt.Sprint("context-", number) }

func (f *Framer) shortening(s engine.Shortening, at int64) []api.EventData {
	f.shortenings++
	step := api.StepEvent{
		ID: ContextID(f.shortenings), DisplayName: string(s.Kind), Type: "Context", Status: api.StepSucceeded, Duration: at - s.StartedAt,
		InputTokens: s.Spent.Usage.InputTokens, OutputTokens: s.Spent.Usage.OutputTokens, TotalCost: s.Spent.Cost.TotalCost,
	}
	return []api.EventData{api.StatusEvent{Status: "shortened", Reason: string(s.Kind), Message: s.Sentence()}, step}
}

// longestShown is the most of a result in a frame or a trace. The journal has all of it.
const longestShown = 64 << 10

// Shown is a result as readers see it. Of a long text it keeps both ends, since a log's verdict comes last.
func Shown(output engine.Output, masker *redact.Masker) engine.Output {
	if len(output.Text) <= longestShown {
		return output
	}
	text := masker.Text(output.Text) // First, or half a secret could remain.
	if len(text) > longestShown {
		head := strings.ToValidUTF8(text[:longestShown*3/4], "")
		tail := strings.ToValidUTF8(text[len(text)-longestShown/4:], "")
		text = fmt.Sprintf("%s\n[truncated: %d of %d bytes left out here]\n%s", head, len(text)-len(head)-len(tail), len(text), tail)
	}
	output.Text = text
	return output
}
