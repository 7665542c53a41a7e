package anthropic

import (
	"errors"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// concessions are the parts of a request that a server turned out not to take.
type concessions struct {
	noThinkingBlocks bool   // It refused the thinking of earlier turns.
	noSummary        bool   // It does not know thinking.display.
	noFormat         string // Why output_config.format is left out.
}

// concede gives up the part of sent that err complains of, and reports whether there was one.
func (c *concessions) concede(err error, sent messagesRequest) bool {
	failure := exitcode.From(err)
	if failure.Reason != model.ReasonRejected && !errors.Is(err, model.ErrRequestAtFault) {
		return false
	}
	said := strings.ToLower(failure.Message)
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch {
	case sent.holdsThinking() && mentions("different conversation", "signature", "thinking` block", "thinking block"):
		c.noThinkingBlocks = true
	case sent.Thinking.Display != "" && mentions("display", "adaptive", "thinking"):
		c.noSummary = true
	case sent.OutputConfig.Format != nil && mentions("output_config", "format", "schema", "grammar", "structured output"):
		c.noFormat = "the server refused it (" + failure.Message + ")"
	default:
		return false
	}
	return true
}
