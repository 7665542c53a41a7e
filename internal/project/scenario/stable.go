package scenario

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
)

// proseKey matches the names of arguments in which even one word is the model's own choice.
var proseKey = lazy.Regexp(`(?i)(reason|note|message|text|query|question|comment|summary|description|subject|title|body|content)s?$`)

// stablePart leaves out of a call's arguments what a model could word otherwise and still be right. It gives nil if nothing is left.
func stablePart(arguments, schema json.RawMessage) json.RawMessage {
	return stableValue("", jsontext.Of(arguments), schema)
}

func stableValue(key string, value, schema json.RawMessage) json.RawMessage {
	var rules struct {
		Properties map[string]json.RawMessage `json:"properties"`
		Items      json.RawMessage            `json:"items"`
		Enum       []json.RawMessage          `json:"enum"`
	}
	_ = json.Unmarshal(schema, &rules) // What it does not say is judged by the value.
	var object jsontext.Object
	var items []json.RawMessage
	switch {
	case slices.ContainsFunc(rules.Enum, func(choice json.RawMessage) bool { return jsontext.Equal(choice, value) }):
	case value[0] == '"' && isProse(key, jsontext.Text(value)):
		return nil
	case value[0] == '{' && json.Unmarshal(value, &object) == nil:
		var kept jsontext.Object
		for _, member := range object {
			if part := stableValue(member.Key, member.Value, rules.Properties[member.Key]); part != nil {
				kept = append(kept, jsontext.Member{Key: member.Key, Value: part})
			}
		}
		if kept == nil {
			return nil
		}
		return jsontext.Of(kept)
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		// A list is compared item by item, so it stays whole or goes.
		for i, item := range items {
			if items[i] = stableValue(key, item, rules.Items); items[i] == nil {
				return nil
			}
		}
		return jsontext.Of(items)
	}
	return value
}

// isProse tells free text from an id, a code or a name. Some scripts put no space between words.
func isProse(key, text string) bool {
	return proseKey().MatchString(key) || strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	})
}
