package agenttools

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/server/execution"
)

const (
	// outcomeTool has capitals, so no agent can have its name.
	outcomeTool = "getRunOutcome"
	// sessionArgument continues a conversation, unless the agent has a parameter of that name.
	sessionArgument = "sessionId"
)

// schema is the part of JSON Schema that parameters need.
type schema struct {
	Type        string          `json:"type,omitempty"`
	AnyOf       []schema        `json:"anyOf,omitempty"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Minimum     json.Number     `json:"minimum,omitempty"`
	Maximum     json.Number     `json:"maximum,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Items       *schema         `json:"items,omitempty"`
	Properties  jsontext.Object `json:"properties,omitempty"`
	Required    []string        `json:"required,omitempty"`
}

func (s *schema) add(name string, property schema, required bool) {
	s.Properties = s.Properties.With(name, jsontext.Of(property))
	if required {
		s.Required = append(s.Required, name)
	}
}

func text(description string) schema { return schema{Type: "string", Description: description} }

func toolOf(offer execution.Offer) *mcp.Tool {
	input := schema{Type: "object"}
	for _, parameter := range offer.Body.ParametersMetadata {
		input.add(parameter.Name, schemaOf(parameter), parameter.Required)
	}
	if takesSession(offer.Body) {
		input.add(sessionArgument, text("The sessionId of an earlier result, to go on with that conversation."), false)
	}
	return &mcp.Tool{
		Name: offer.ID, Title: offer.DisplayName, Description: cmp.Or(offer.Description, "Run the agent "+offer.ID+"."),
		InputSchema: jsontext.Of(input),
	}
}

func takesSession(body api.Body) bool {
	config := body.Definition.SessionConfig
	return (config == nil || config.Enabled) && !slices.Contains(body.Parameters().Parameters, sessionArgument)
}

func schemaOf(parameter api.Parameter) schema {
	s := text(cmp.Or(parameter.Description, parameter.DisplayName))
	if !parameter.Secret {
		s.Default = lint.Default(parameter)
	}
	var bounds *api.Range
	switch parameter.Kind() {
	case api.Integer:
		s.Type, bounds = "integer", parameter.IntegerRange
	case api.Float:
		s.Type, bounds = "number", parameter.FloatRange
	case api.Boolean:
		s.Type = "boolean"
	case api.OneOf:
		for _, option := range parameter.Options {
			s.Enum = append(s.Enum, option.Value)
		}
	case api.StringArray:
		s.Type, s.Items = "array", new(text(""))
	case api.Dictionary:
		s.Type = "object"
	case api.JSON: // Some clients refuse a property that names no type.
		s.Type = ""
		for _, kind := range []string{"object", "array", "string", "number", "boolean"} {
			s.AnyOf = append(s.AnyOf, schema{Type: kind})
		}
	case api.Asset:
		s.Type, s.Default = "object", nil
		s.add("name", text("The file's name, with no folder."), true)
		s.add("data", text("Its bytes, in base64."), true)
	}
	if bounds != nil {
		s.Minimum, s.Maximum = bounds.Min, bounds.Max
	}
	return s
}

func describeOutcome() *mcp.Tool {
	input := schema{Type: "object"}
	input.add("run", text("The run of an earlier result."), true)
	return &mcp.Tool{
		Name: outcomeTool, Description: "Learn what became of an agent's run that was not done yet. This starts nothing.",
		InputSchema: jsontext.Of(input), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
}
