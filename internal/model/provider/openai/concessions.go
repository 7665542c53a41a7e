package openai

import (
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// concessions are the parts of a request that a server turned out not to take.
// An address does not tell which server or model is behind it; its refusal does.
type concessions struct {
	newLimitName    bool // max_completion_tokens in place of max_tokens.
	noStreamOptions bool
	noImages        bool
}

// concede gives up the part that err complains of, and reports whether there
// was one. Each is given up only once.
func (c *concessions) concede(err error, request model.Request, settings model.Settings) bool {
	failure := exitcode.From(err)
	said := strings.ToLower(failure.Message)
	rejected := failure.Reason == "provider_rejected"
	switch {
	case rejected && !c.noStreamOptions && strings.Contains(said, "stream_options"):
		c.noStreamOptions = true
	case rejected && !c.newLimitName && settings.MaxTokens > 0 && strings.Contains(said, "max_completion_tokens"):
		c.newLimitName = true
	// This one comes as a 404 from OpenRouter, and as a 500 from llama.cpp.
	case !c.noImages && hasImages(request) && complainsOfImages(said):
		c.noImages = true
	default:
		return false
	}
	return true
}

func complainsOfImages(said string) bool {
	return slices.ContainsFunc([]string{"image_url", "image input", "support image", "support vision", "multimodal"},
		func(phrase string) bool { return strings.Contains(said, phrase) })
}

func hasImages(request model.Request) bool {
	return slices.ContainsFunc(request.Messages, func(message model.Message) bool {
		return slices.ContainsFunc(message.Results, func(result model.ToolResult) bool { return len(result.Images) > 0 })
	})
}
