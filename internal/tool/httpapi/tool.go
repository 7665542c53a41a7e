// Package httpapi turns a tool's descriptor and a model's arguments into one
// HTTP request, and its answer into a result.
package httpapi

import (
	"cmp"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/template"
	"fruxon/internal/base/jsontext"
)

// Tool is a definition that has passed Check.
type Tool api.NewIntegrationTool

// Values are what placeholders stand for. One that was not given has no entry, or is null.
type Values map[string]json.RawMessage

// Tenant is the setting that holds the workspace's name.
const Tenant = "tenant"

// Settings gives the values that come from a config, with the integration's defaults.
func Settings(workspace string, declared []api.Parameter, given Values) Values {
	settings := Pick(declared, given)
	if _, shadowed := settings[Tenant]; !shadowed {
		settings[Tenant] = jsontext.Of(workspace)
	}
	return settings
}

// Pick gives each declared parameter its given value, or else its default.
func Pick(declared []api.Parameter, given Values) Values {
	picked := Values{}
	for _, parameter := range declared {
		if picked[parameter.Name] = parameter.DefaultValue; given.has(parameter.Name) {
			picked[parameter.Name] = given[parameter.Name]
		}
	}
	return picked
}

func (v Values) has(name string) bool { return len(v[name]) > 0 && string(v[name]) != "null" }

func (v Values) text(name string) string {
	if !v.has(name) {
		return ""
	}
	return jsontext.Text(v[name])
}

// alone gives the name in a template that is one placeholder and nothing else.
func alone(text string) (name string, is bool) {
	count := 0
	rest := template.Expand(text, func(found string) string {
		name, count = found, count+1
		return ""
	})
	return name, count == 1 && rest == ""
}

// omits reports whether a template is only a value that was not given, so that its field is left out.
func (v Values) omits(text string) bool {
	name, is := alone(text)
	return is && !v.has(name)
}

// MayWrite is true unless the tool is known to be a read.
func (t Tool) MayWrite() bool {
	return api.NewIntegrationTool(t).MayWrite()
}

type schema struct {
	Type        string          `json:"type,omitempty"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Items       *schema         `json:"items,omitempty"`
	Minimum     json.Number     `json:"minimum,omitempty"`
	Maximum     json.Number     `json:"maximum,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
}

func schemaOf(parameter api.Parameter) (_ schema, supported bool) {
	described := schema{Description: cmp.Or(parameter.Description, parameter.DisplayName)}
	switch parameter.Kind() {
	case api.String, api.OneOf:
		described.Type = "string"
	case api.Integer:
		described.Type = "integer"
	case api.Float:
		described.Type = "number"
	case api.Boolean:
		described.Type = "boolean"
	case api.StringArray:
		described.Type, described.Items = "array", &schema{Type: "string"}
	case api.Dictionary:
		described.Type = "object"
	case api.JSON:
	default:
		return described, false
	}
	for _, option := range parameter.Options {
		if parameter.Kind() == api.OneOf {
			described.Enum = append(described.Enum, option.Value)
		}
	}
	if bounds := cmp.Or(parameter.IntegerRange, parameter.FloatRange); bounds != nil {
		described.Minimum, described.Maximum = bounds.Min, bounds.Max
	}
	if !parameter.Secret && string(parameter.DefaultValue) != "null" {
		described.Default = parameter.DefaultValue
	}
	return described, true
}

// InputSchema describes the tool's arguments to a model.
func (t Tool) InputSchema() json.RawMessage {
	_, path, _ := splitURL(t.Descriptor.APITool.URL)
	return InputSchema(t.ParametersMetadata, template.Names(path))
}

// InputSchema describes parameters to a model. Those named in needed are required, whatever they declare.
func InputSchema(parameters []api.Parameter, needed []string) json.RawMessage {
	whole := struct {
		Type       string          `json:"type"`
		Properties jsontext.Object `json:"properties"`
		Required   []string        `json:"required,omitempty"`
		Others     bool            `json:"additionalProperties"`
	}{Type: "object", Properties: jsontext.Object{}}
	defaults := Pick(parameters, nil)
	for _, parameter := range parameters {
		described, _ := schemaOf(parameter)
		whole.Properties = whole.Properties.With(parameter.Name, jsontext.Of(described))
		if !defaults.has(parameter.Name) && (parameter.Required || slices.Contains(needed, parameter.Name)) {
			whole.Required = append(whole.Required, parameter.Name)
		}
	}
	return jsontext.Of(whole)
}
