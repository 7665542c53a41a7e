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
	noFiles         bool
	noSchema        bool // The response format json_schema.
	noJSONMode      bool // The response format json_object.
}

// concede gives up the part of sent that err complains of, and reports whether
// there was one. Each is given up only once.
func (c *concessions) concede(err error, request model.Request, sent chatRequest) bool {
	failure := exitcode.From(err)
	said := strings.ToLower(failure.Message)
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	rejected := failure.Reason == model.ReasonRejected
	// What a model cannot do comes as a 404 from OpenRouter, and as a 500 from llama.cpp, so those cases go by the words alone.
	ofFormat := mentions("response_format", "response format", "json_schema", "json schema", "json_object", "json mode",
		"structured output", "response_schema", "response mime type", "output_config.format", "grammar")
	switch {
	case rejected && !c.noStreamOptions && mentions("stream_options"):
		c.noStreamOptions = true
	case rejected && sent.MaxTokens > 0 && mentions("max_completion_tokens"):
		c.newLimitName = true
	case !c.noFiles && userSent(request, model.FilePart) &&
		mentions("file input", "support file", "content[].type", "part type", "`file`", "type 'file'", "value: 'file'"):
		c.noFiles = true
	case !c.noImages && (hasImages(request) || userSent(request, model.ImagePart)) &&
		mentions("image_url", "image input", "support image", "support vision", "multimodal"):
		c.noImages = true
	case ofFormat && sent.ResponseFormat.Type == "json_schema":
		c.noSchema = true
	case ofFormat && sent.ResponseFormat.Type == "json_object":
		c.noJSONMode = true
	default:
		return false
	}
	return true
}

func userSent(request model.Request, kind model.PartKind) bool {
	return slices.ContainsFunc(request.Messages, func(message model.Message) bool { return hasPart(message, kind) })
}

// hasImages reports whether a tool's result holds one.
func hasImages(request model.Request) bool {
	return slices.ContainsFunc(request.Messages, func(message model.Message) bool {
		return slices.ContainsFunc(message.Results, func(result model.ToolResult) bool { return len(result.Images) > 0 })
	})
}
