package mcp

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// repeats reports whether a result's text blocks say all that its structured content does. Servers
// write it whole, or as the one member of an object, or with a block for each item of a list.
func repeats(texts []string, wire *wireResult) bool {
	structure, _ := jsontext.Decode(wire.StructuredContent)
	values := []any{structure}
	if object, isObject := structure.(map[string]any); isObject && len(object) <= 1 {
		if len(object) == 0 {
			return true
		}
		for _, member := range object {
			values = append(values, member)
		}
	}
	var plain, decoded []any
	for _, text := range texts {
		var value any = text
		if json.Valid([]byte(text)) && jsontext.FileExtent.Check([]byte(text)) == nil {
			value, _ = jsontext.Decode([]byte(text))
		}
		plain, decoded = append(plain, text), append(decoded, value)
	}
	blocks, _ := jsontext.Decode(jsontext.Of(wire.Content))
	said := slices.Concat(plain, decoded, []any{plain, decoded, blocks, strings.Join(texts, "\n")})
	return slices.ContainsFunc(said, func(one any) bool {
		return slices.ContainsFunc(values, func(value any) bool { return reflect.DeepEqual(one, value) })
	})
}
