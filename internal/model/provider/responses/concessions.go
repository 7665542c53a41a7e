package responses

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// concessions are the parts of a request that a server turned out not to take.
type concessions struct {
	noInclude     bool
	noSummary     bool // OpenAI gives summaries only to verified organisations,
	noStream      bool // and streams some models only to them.
	noTemperature bool
	higherLimit   bool
	notStrict     bool
	noSchema      bool
	noImages      bool // In tool results. A user's image is never left out.
}

// terms are the concessions, and what only this turn gives up.
type terms struct {
	concessions
	// noEarlierReasoning follows a refusal of ciphertext, as from another organisation.
	noEarlierReasoning bool
}

// concede gives up the part of sent that err complains of, and reports whether
// there was one. Each case takes its part out of the request, so none applies twice.
func (t *terms) concede(err error, sent request) bool {
	failure := exitcode.From(err)
	message := strings.ToLower(failure.Message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	unreadable := says("verified", "decrypt")
	switch {
	case failure.Reason == model.ReasonRateLimited, failure.Reason == model.ReasonUnreachable:
		return false
	case sent.Text != nil && sent.Text.Format.Strict && says("invalid schema for response_format", "format.strict"):
		t.notStrict = true
	case sent.Text != nil && says("text.format", "response_format", "json_schema", "json schema", "structured output", "'text'", "grammar"):
		t.noSchema = true
	case sent.Reasoning.Summary != "" && says("reasoning.summary", "reasoning summar", "'reasoning' is not", "parameter: 'reasoning'"):
		t.noSummary = true
	case sent.Stream && says("verified to stream", "streaming is not supported", "'stream'"):
		t.noStream = true
	case sent.Include != nil && !unreadable && says("include", "encrypted content is not supported", "reasoning.encrypted_content"):
		t.noInclude = true
	case sent.hasReasoning && says("encrypted", "'reasoning'", "reasoning item", "'rs_"):
		t.noEarlierReasoning = true
	case sent.Temperature != nil && says("temperature") && says("unsupported", "not support"):
		t.noTemperature = true
	case sent.MaxOutputTokens > 0 && sent.MaxOutputTokens < fewestOutputTokens && says("max_output_tokens"):
		t.higherLimit = true
	case sent.hasResultImages && says("input_image", "image_url", "image input", "support image",
		"support vision", "multimodal", "input_text"):
		t.noImages = true
	default:
		return false
	}
	return true
}

// omissions names what the agent asked for, and the request went without.
func (c *Client) omissions(asked model.Request, sent request, terms terms) []string {
	var warnings []string
	if c.settings.Temperature != nil && *c.settings.Temperature != 1 && sent.Temperature == nil {
		warnings = append(warnings, "The model takes no temperature while it reasons, so that setting was left out.")
	}
	if terms.higherLimit {
		warnings = append(warnings, fmt.Sprintf("The server takes no maxTokens below %d, so that was the limit.", fewestOutputTokens))
	}
	if terms.noSchema && asked.Output != nil {
		warnings = append(warnings, "The server refused the output schema, so only the prompt describes it.")
	}
	if terms.noEarlierReasoning {
		warnings = append(warnings, "The server refused the reasoning of earlier turns, as it does after a change of key or model. "+
			"The conversation goes on without it.")
	}
	if terms.noImages && slices.ContainsFunc(asked.Messages, hasResultImages) {
		warnings = append(warnings, "The model takes no images, so those in tool results were left out.")
	}
	return warnings
}

func hasResultImages(message model.Message) bool {
	return slices.ContainsFunc(message.Results, func(result model.ToolResult) bool { return len(result.Images) > 0 })
}
