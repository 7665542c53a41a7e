package content

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// strictKeywords hold no schema, and are those that OpenAI's strict mode takes.
var strictKeywords = []string{
	"type", "title", "description", "enum", "const", "required", "additionalProperties", "pattern",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems",
}

var strictFormats = []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}

// IsPlainObject reports whether OpenAI takes schema as the root of an output schema.
func IsPlainObject(schema jsontext.Object) bool {
	has := func(key string) bool { return schema.Get(key) != nil }
	return jsontext.Text(schema.Get("type")) == "object" && !slices.ContainsFunc([]string{"anyOf", "oneOf", "allOf", "enum", "not"}, has)
}

// AllowsStrict reports whether OpenAI's strict mode takes a schema as it is written.
// Closing an object or requiring a property would change what the reply may be.
func AllowsStrict(schema json.RawMessage) bool {
	var root jsontext.Object
	if json.Unmarshal(schema, &root) != nil || !IsPlainObject(root) {
		return false
	}
	const deepest = 10
	return isStrict(jsontext.Of(root.Without("$schema")), deepest)
}

func isStrict(schema json.RawMessage, depth int) bool {
	var node jsontext.Object
	if depth < 0 || json.Unmarshal(schema, &node) != nil {
		return false
	}
	if reference := node.Get("$ref"); reference != nil {
		return len(node) == 1 && strings.HasPrefix(jsontext.Text(reference), "#")
	}
	if node.Get("type") == nil && node.Get("anyOf") == nil {
		return false
	}
	types := string(node.Get("type"))
	if strings.Contains(types, `"object"`) && !isClosed(node) || strings.Contains(types, `"array"`) && node.Get("items") == nil {
		return false
	}
	for _, keyword := range node {
		inner, known := schemasIn(keyword)
		if !known || slices.ContainsFunc(inner, func(schema json.RawMessage) bool { return !isStrict(schema, depth-1) }) {
			return false
		}
	}
	return true
}

// isClosed reports whether an object requires each of its properties, and allows no other.
func isClosed(node jsontext.Object) bool {
	var properties map[string]json.RawMessage
	var required []string
	if json.Unmarshal(node.Get("properties"), &properties) != nil || json.Unmarshal(node.Get("required"), &required) != nil {
		return false
	}
	if string(node.Get("additionalProperties")) != "false" {
		return false
	}
	return len(required) == len(properties) && !slices.ContainsFunc(required, func(name string) bool { return properties[name] == nil })
}

// schemasIn returns the schemas that a keyword holds, and whether strict mode takes the keyword.
func schemasIn(keyword jsontext.Member) (inner []json.RawMessage, known bool) {
	switch keyword.Key {
	case "items":
		return []json.RawMessage{keyword.Value}, true
	case "anyOf":
		err := json.Unmarshal(keyword.Value, &inner)
		return inner, err == nil
	case "properties", "$defs", "definitions":
		var named jsontext.Object
		err := json.Unmarshal(keyword.Value, &named)
		for _, member := range named {
			inner = append(inner, member.Value)
		}
		return inner, err == nil
	case "format":
		return nil, slices.Contains(strictFormats, jsontext.Text(keyword.Value))
	}
	return nil, slices.Contains(strictKeywords, keyword.Key)
}
