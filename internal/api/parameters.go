package api

import (
	"encoding/json"
	"strings"
)

// Parameter declares one input of a run.
type Parameter struct {
	Name         string          `json:"name"`
	Type         ParameterType   `json:"type,omitempty" jsonschema:"enum=STRING,enum=INTEGER,enum=FLOAT,enum=BOOLEAN,enum=OPTION,enum=STRING_ARRAY,enum=JSON,enum=DICTIONARY,enum=ASSET,enum=TOOL"` // STRING if left out.
	Required     bool            `json:"required,omitempty"`
	Description  string          `json:"description,omitempty"`
	DisplayName  string          `json:"displayName,omitempty"`
	DefaultValue json.RawMessage `json:"defaultValue,omitempty"` // Used when an optional parameter is left out.
	Options      []Option        `json:"options,omitempty"`      // The values that an OPTION takes.
	IntegerRange *Range          `json:"integerRange,omitempty"`
	FloatRange   *Range          `json:"floatRange,omitempty"`
	Secret       bool            `json:"secret,omitempty"`     // Its value is masked in results and traces.
	Index        int             `json:"index,omitempty"`      // Hosted only.
	TypeName     string          `json:"typeName,omitempty"`   // Hosted only.
	UIHint       json.RawMessage `json:"uiHint,omitempty"`     // Hosted only.
	Asset        json.RawMessage `json:"asset,omitempty"`      // Hosted only.
	JSONSchema   json.RawMessage `json:"jsonSchema,omitempty"` // Hosted only.
	Rules        json.RawMessage `json:"rules,omitempty"`      // Hosted only.
}

// ParameterType is how a parameter's value is checked.
type ParameterType string

const (
	String      ParameterType = "STRING"
	Integer     ParameterType = "INTEGER"
	Float       ParameterType = "FLOAT"
	Boolean     ParameterType = "BOOLEAN"
	OneOf       ParameterType = "OPTION"
	StringArray ParameterType = "STRING_ARRAY"
	JSON        ParameterType = "JSON"
	Dictionary  ParameterType = "DICTIONARY"
	Asset       ParameterType = "ASSET"
	Tool        ParameterType = "TOOL"
)

// ParameterTypes lists every type.
var ParameterTypes = []ParameterType{String, Integer, Float, Boolean, OneOf, StringArray, JSON, Dictionary, Asset, Tool}

// Kind is the parameter's type in its usual spelling.
func (p Parameter) Kind() ParameterType {
	if p.Type == "" {
		return String
	}
	return ParameterType(strings.ToUpper(string(p.Type)))
}

// Option is one value of an OPTION parameter.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label,omitempty"`
}

// Range bounds a number, ends included.
type Range struct {
	Min json.Number `json:"min,omitempty"`
	Max json.Number `json:"max,omitempty"`
}

// Parameters is the inputs that an agent takes.
type Parameters struct {
	Parameters []string    `json:"parameters"`
	Metadata   []Parameter `json:"metadata"`
}

// Parameters lists the body's inputs.
func (b Body) Parameters() Parameters {
	listed := Parameters{Parameters: []string{}, Metadata: []Parameter{}}
	for _, parameter := range b.ParametersMetadata {
		parameter.Type = parameter.Kind()
		listed.Parameters = append(listed.Parameters, parameter.Name)
		listed.Metadata = append(listed.Metadata, parameter)
	}
	return listed
}
