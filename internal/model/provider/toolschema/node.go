package toolschema

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// node is one schema. It keeps its order, in which models tend to write arguments.
type node = jsontext.Object

// object reads a schema. Anything but an object reads as the schema that allows everything.
func object(data json.RawMessage) node {
	var parsed node
	if parsed.UnmarshalJSON(data) != nil {
		return node{}
	}
	return parsed
}

func encode(schema node) json.RawMessage {
	data, _ := schema.MarshalJSON() // Its members are JSON already.
	return data
}

func list(data json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		return nil
	}
	return items
}

// names reads a list of strings, or a lone one.
func names(data json.RawMessage) []string {
	items := list(data)
	if items == nil {
		items = append(items, data)
	}
	var found []string
	for _, item := range items {
		if isString(item) {
			found = append(found, jsontext.Text(item))
		}
	}
	return found
}

func isString(data json.RawMessage) bool { return len(data) > 0 && data[0] == '"' }
func isList(data json.RawMessage) bool   { return len(data) > 0 && data[0] == '[' }
func isObject(data json.RawMessage) bool { return len(data) > 0 && data[0] == '{' }

func hasType(schema node, name string) bool {
	return slices.Contains(names(schema.Get("type")), name)
}

func withDefault(schema node, key, value string) node {
	if schema.Get(key) != nil {
		return schema
	}
	return schema.With(key, json.RawMessage(value))
}

// overlay returns base with the keywords of top, which win.
func overlay(base, top node) node {
	for _, member := range top {
		base = base.With(member.Key, member.Value)
	}
	return base
}

// withNote says in words what the schema can no longer say in keywords.
func withNote(schema node, note string) node {
	return schema.With("description", jsontext.Of(strings.TrimSpace(jsontext.Text(schema.Get("description"))+" "+note)))
}

func withRequired(schema node, required []string) node {
	if len(required) == 0 {
		return schema.Without("required")
	}
	return schema.With("required", jsontext.Of(required))
}

// either is the schema that allows what any of the given ones does.
func either(schemas []json.RawMessage) json.RawMessage {
	if len(schemas) == 1 {
		return schemas[0]
	}
	return encode(node{{Key: "anyOf", Value: jsontext.Of(schemas)}})
}
