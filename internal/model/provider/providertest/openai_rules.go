package providertest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// isNewestGPT reports whether a model's name switches OpenAI's rules on. Any other name is answered whatever it is sent.
func isNewestGPT(name string) bool {
	return strings.HasPrefix(name, "gpt-6") || strings.HasPrefix(name, "gpt-5.6")
}

// openAIRefusal is a 400 in OpenAI's form.
func openAIRefusal(param, message string, values ...any) *Reply {
	fault := fmt.Sprintf(message, values...)
	body := fmt.Sprintf(`{"error":{"message":%s,"type":"invalid_request_error","param":%q,"code":null}}`, quote(fault), param)
	return &Reply{Status: http.StatusBadRequest, Body: body, fault: fault}
}

type chatRequest struct {
	Model           string            `json:"model"`
	Tools           []json.RawMessage `json:"tools"`
	ReasoningEffort string            `json:"reasoning_effort"`
	Temperature     *float64          `json:"temperature"`
	MaxTokens       int               `json:"max_tokens"`
	ResponseFormat  struct {
		JSONSchema *outputFormat `json:"json_schema"`
	} `json:"response_format"`
}

// chatRefusal is how OpenAI's newest models refuse a request for a chat completion, or nil.
func chatRefusal(request Request) *Reply {
	const mostTools = 128
	var asked chatRequest
	err := json.Unmarshal(request.Body, &asked)
	switch {
	case !isNewestGPT(asked.Model):
		return nil
	case err != nil:
		return openAIRefusal("", "Invalid type: %s.", err)
	case len(asked.Tools) > mostTools:
		return openAIRefusal("tools", "Invalid 'tools': array too long. Expected an array with maximum length %d, but got %d.",
			mostTools, len(asked.Tools))
	case strings.HasSuffix(asked.Model, "-pro"), asked.ReasoningEffort == "max":
		return openAIRefusal("model", "This model and effort are only supported in v1/responses.")
	case len(asked.Tools) > 0 && asked.ReasoningEffort != "none":
		return openAIRefusal("reasoning_effort", "Function tools with reasoning are not supported for %s in /v1/chat/completions. "+
			"Use /v1/responses instead.", asked.Model)
	case asked.MaxTokens > 0:
		return openAIRefusal("max_tokens", "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'.")
	}
	if refusal := settingsRefusal(asked.Model, asked.ReasoningEffort, asked.Temperature); refusal != nil {
		return refusal
	}
	return asked.ResponseFormat.JSONSchema.refusal("response_format")
}

func settingsRefusal(name, effort string, temperature *float64) *Reply {
	alwaysReasons := strings.Contains(name, "-astra") || strings.HasPrefix(name, "gpt-6.1-sol") || strings.HasPrefix(name, "gpt-6.2-sol")
	switch {
	case effort == "none" && alwaysReasons,
		!slices.Contains([]string{"", "none", "minimal", "low", "medium", "high", "xhigh", "max"}, effort):
		return openAIRefusal("reasoning.effort", "Unsupported value: '%s' is not supported with the '%s' model.", effort, name)
	case temperature != nil && effort != "none":
		return openAIRefusal("temperature", "Unsupported parameter: 'temperature' is not supported with this model.")
	}
	return nil
}

// outputFormat is a JSON Schema for the reply, on either API.
type outputFormat struct {
	Name   string     `json:"name"`
	Strict bool       `json:"strict"`
	Schema schemaNode `json:"schema"`
}

func (f *outputFormat) refusal(param string) *Reply {
	var fault string
	switch {
	case f == nil:
	case f.Name == "":
		fault = "it has no name"
	case f.Schema.Type != "object":
		fault = `schema must be a JSON Schema of 'type: "object"'`
	case f.Strict:
		fault = f.Schema.strictFault()
	}
	if fault == "" {
		return nil
	}
	return openAIRefusal(param, "Invalid schema for response_format '%s': %s.", f.Name, fault)
}

type schemaNode struct {
	Type                 any                   `json:"type"`
	Properties           map[string]schemaNode `json:"properties"`
	Required             []string              `json:"required"`
	AdditionalProperties any                   `json:"additionalProperties"`
	Items                *schemaNode           `json:"items"`
	AnyOf                []schemaNode          `json:"anyOf"`
	Defs                 map[string]schemaNode `json:"$defs"`
	OneOf                json.RawMessage       `json:"oneOf"`
	AllOf                json.RawMessage       `json:"allOf"`
	Not                  json.RawMessage       `json:"not"`
}

// UnmarshalJSON reads true, false and a list of schemas as a schema that says nothing.
func (n *schemaNode) UnmarshalJSON(data []byte) error {
	type fields schemaNode
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*fields)(n))
}

// strictFault says why strict mode refuses a schema, or nothing.
func (n *schemaNode) strictFault() string {
	switch {
	case n.OneOf != nil, n.AllOf != nil, n.Not != nil:
		return "'oneOf', 'allOf' and 'not' are not permitted"
	case (n.Type == "object" || n.Properties != nil) && n.AdditionalProperties != false:
		return "'additionalProperties' is required to be supplied and to be false"
	}
	for name := range n.Properties {
		if !slices.Contains(n.Required, name) {
			return "'required' must include every key in properties"
		}
	}
	children := slices.Concat(n.AnyOf, slices.Collect(maps.Values(n.Properties)), slices.Collect(maps.Values(n.Defs)))
	if n.Items != nil {
		children = append(children, *n.Items)
	}
	for _, child := range children {
		if fault := child.strictFault(); fault != "" {
			return fault
		}
	}
	return ""
}
