package tools

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
)

// typeSchema is the part of a JSON Schema that says how to read a -p.
type typeSchema struct {
	Type        any                   `json:"type"` // A name or a list of them.
	Ref         string                `json:"$ref"`
	Enum        []any                 `json:"enum"`
	Const       any                   `json:"const"`
	Items       *typeSchema           `json:"items"`
	AnyOf       []typeSchema          `json:"anyOf"`
	OneOf       []typeSchema          `json:"oneOf"`
	AllOf       []typeSchema          `json:"allOf"`
	Properties  map[string]typeSchema `json:"properties"`
	Defs        map[string]typeSchema `json:"$defs"`
	Definitions map[string]typeSchema `json:"definitions"`
}

// deepestReference ends the search in a schema that refers to itself.
const deepestReference = 4

func parametersOf(schema json.RawMessage) []api.Parameter {
	var root typeSchema
	_ = json.Unmarshal(schema, &root) // A part of another shape is read as untyped.
	var declared []api.Parameter
	for name, property := range root.Properties {
		declared = append(declared, api.Parameter{Name: name, Type: root.kindOf(property)})
	}
	return declared
}

// kindOf keeps text as text wherever the schema allows it.
func (root typeSchema) kindOf(property typeSchema) api.ParameterType {
	kinds := root.kinds(property, deepestReference)
	slices.Sort(kinds)
	switch kinds = slices.Compact(kinds); {
	case slices.Contains(kinds, api.String):
		return api.String
	case len(kinds) == 1:
		return kinds[0]
	}
	return api.JSON
}

func (root typeSchema) kinds(s typeSchema, depth int) (kinds []api.ParameterType) {
	if depth == 0 {
		return nil
	}
	names, isList := s.Type.([]any)
	if !isList {
		names = []any{s.Type}
	}
	for _, name := range names {
		switch name {
		case "string":
			kinds = append(kinds, api.String)
		case "integer":
			kinds = append(kinds, api.Integer)
		case "number":
			kinds = append(kinds, api.Float)
		case "boolean":
			kinds = append(kinds, api.Boolean)
		case "array", "object":
			if s.Items != nil && slices.Contains(root.kinds(*s.Items, depth-1), api.String) {
				kinds = append(kinds, api.StringArray)
			} else {
				kinds = append(kinds, api.JSON)
			}
		}
	}
	if slices.ContainsFunc(append(s.Enum, s.Const), func(value any) bool { _, isText := value.(string); return isText }) {
		kinds = append(kinds, api.String)
	}
	others := slices.Concat(s.AnyOf, s.OneOf, s.AllOf)
	if s.Ref != "" {
		others = append(others, root.Defs[strings.TrimPrefix(s.Ref, "#/$defs/")], root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")])
	}
	for _, other := range others {
		kinds = append(kinds, root.kinds(other, depth-1)...)
	}
	return kinds
}
