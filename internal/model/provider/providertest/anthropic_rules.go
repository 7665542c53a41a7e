package providertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const bindingBeta = "thinking-binding-controls-2026-08-01"

// isStrictClaude names the models whose rules the server enforces. The rules are written
// here a second time on purpose: sharing the client's table would let its mistakes pass.
func isStrictClaude(name string) bool {
	return strings.Contains(name, "claude-opus-5-6") || strings.Contains(name, "claude-sonnet-5-6") ||
		strings.Contains(name, "claude-fable-5-2")
}

type claudeBlock = map[string]any

// claudeContent is a list of blocks, for which a string may stand.
type claudeContent []claudeBlock

func (c *claudeContent) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	return json.Unmarshal(data, (*[]claudeBlock)(c))
}

type claudeRequest struct {
	Model       string   `json:"model"`
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature"`
	Thinking    struct {
		Type         string `json:"type"`
		Display      string `json:"display"`
		BlockBinding *struct {
			OnMismatch string `json:"prefix_mismatch_behavior"`
		} `json:"block_binding"`
	} `json:"thinking"`
	OutputConfig struct {
		Effort string `json:"effort"`
		Format *struct {
			Type   string         `json:"type"`
			Schema map[string]any `json:"schema"`
		} `json:"format"`
	} `json:"output_config"`
	Tools    []claudeBlock `json:"tools"`
	System   claudeContent `json:"system"`
	Messages []struct {
		Role    string        `json:"role"`
		Content claudeContent `json:"content"`
	} `json:"messages"`
}

// settingsFault is why the API would refuse all but the messages, or "".
func (r claudeRequest) settingsFault(header http.Header) string {
	format := r.OutputConfig.Format
	switch {
	case r.MaxTokens < 1:
		return "max_tokens: Field required"
	case r.Temperature != nil:
		return "`temperature` is deprecated for this model."
	case r.Thinking.Type != "" && r.Thinking.Type != "adaptive":
		return fmt.Sprintf(`"thinking.type.%s" is not supported for this model.`, r.Thinking.Type)
	case r.Thinking.BlockBinding != nil && !strings.Contains(strings.Join(header.Values("Anthropic-Beta"), ","), bindingBeta):
		return "thinking.adaptive.block_binding: Extra inputs are not permitted"
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, r.OutputConfig.Effort):
		return "output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'"
	case format == nil:
		return ""
	case format.Type != "json_schema":
		return "output_config.format.type: Input should be 'json_schema'"
	}
	if fault := claudeSchemaFault(format.Schema); fault != "" {
		return "output_config.format.schema: " + fault
	}
	return ""
}

func claudeSchemaFault(value any) string {
	schema, _ := value.(map[string]any)
	known := strings.Fields("type properties required additionalProperties items minItems anyOf allOf " +
		"enum const format description title $ref $defs")
	for keyword := range schema {
		if !slices.Contains(known, keyword) {
			return fmt.Sprintf("property '%s' is not supported", keyword)
		}
	}
	if !slices.ContainsFunc([]string{"type", "anyOf", "allOf", "enum", "const", "$ref"}, func(keyword string) bool {
		_, stated := schema[keyword]
		return stated
	}) {
		return "Schema type is missing"
	}
	if strings.Contains(fmt.Sprint(schema["type"]), "object") && schema["additionalProperties"] != false {
		return "For 'object' type, 'additionalProperties' must be explicitly set to false"
	}
	var children []any
	for keyword, value := range schema {
		switch keyword {
		case "properties", "$defs":
			named, _ := value.(map[string]any)
			children = slices.AppendSeq(children, maps.Values(named))
		case "anyOf", "allOf":
			listed, _ := value.([]any)
			children = append(children, listed...)
		case "items":
			children = append(children, value)
		}
	}
	fault := ""
	for _, child := range children {
		fault = cmp.Or(fault, claudeSchemaFault(child))
	}
	return fault
}

// messagesFault checks the order of the messages, and that each call has its result in the next one.
func (r claudeRequest) messagesFault() string {
	if len(r.Messages) == 0 {
		return "messages: at least one message is required"
	}
	legalID := regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	used := map[string]bool{}
	var open []string
	for i, message := range r.Messages {
		if len(message.Content) == 0 {
			return fmt.Sprintf("messages.%d: all messages must have non-empty content", i)
		}
		var calls []string
		for j, block := range message.Content {
			at := fmt.Sprintf("messages.%d.content.%d: ", i, j)
			id, _ := cmp.Or(block["id"], block["tool_use_id"]).(string)
			text, _ := block["text"].(string)
			switch kind := block["type"]; {
			case kind == "tool_result" && !slices.Contains(open, id):
				return at + "unexpected `tool_use_id` found in `tool_result` blocks: " + id
			case kind == "tool_result":
				open = slices.DeleteFunc(open, func(other string) bool { return other == id })
			case len(open) > 0:
				return at + "`tool_result` blocks must come first, one for each `tool_use`"
			case kind == "tool_use" && (used[id] || !legalID.MatchString(id)):
				return at + "`tool_use` ids must be unique, and match " + legalID.String()
			case kind == "tool_use":
				used[id], calls = true, append(calls, id)
			case kind == "text" && strings.TrimSpace(text) == "":
				return at + "text content blocks must contain non-whitespace text"
			}
		}
		if len(open) > 0 {
			break
		}
		open = calls
	}
	if len(open) > 0 {
		return "`tool_use` ids were found without `tool_result` blocks immediately after: " + strings.Join(open, ", ")
	}
	last := r.Messages[len(r.Messages)-1]
	paused := slices.ContainsFunc(last.Content, func(block claudeBlock) bool { return block["type"] == "server_tool_use" })
	if last.Role != "user" && !paused {
		return "This model does not support assistant message prefill. The conversation must end with a user message."
	}
	return ""
}
