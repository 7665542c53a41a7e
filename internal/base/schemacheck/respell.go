package schemacheck

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"fruxon/internal/base/jsontext"
)

// Respell returns value in the spelling that the schema wants, such as 7 for
// "7", where that loses and guesses nothing. Digits and the order of keys are
// kept. A value that fits already, or that would still not fit, comes back as it is.
func (s *Schema) Respell(value json.RawMessage) json.RawMessage {
	if s.CheckIfCheap(value) == nil {
		return value
	}
	respelt, err := s.tryRespell(value)
	if err != nil || s.Check(respelt) != nil {
		return value
	}
	return respelt
}

func (s *Schema) tryRespell(value json.RawMessage) (_ json.RawMessage, err error) {
	defer survive(&err)
	s.checking.Lock()
	defer s.checking.Unlock()
	s.meter = meter{left: mostSteps}
	return s.respell(s.compiled, bytes.TrimSpace(value)), nil
}

// fits is Check for a part of the schema, on the meter that is running.
func (s *Schema) fits(part *jsonschema.Schema, value json.RawMessage) bool {
	const stepsToDecode, bytesPerStep = 8, 8
	s.meter.left -= stepsToDecode + len(value)/bytesPerStep
	if s.meter.left < 0 || jsontext.FileExtent.Check(value) != nil {
		panic(ErrTooMuchWork)
	}
	decoded, err := jsontext.Decode(value)
	return err == nil && checkNumbers(decoded) == nil && part.Validate(decoded) == nil
}

func (s *Schema) respell(part *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	if part == nil || s.fits(part, value) {
		return value
	}
	value = s.respell(part.Ref, s.respellType(part, value))
	for _, each := range part.AllOf {
		value = s.respell(each, value)
	}
	switch kindOf(value) {
	case "object":
		value = s.respellMembers(part, value)
	case "array":
		value = s.respellItems(part, value)
	}
	return s.respellChoice(part.OneOf, s.respellChoice(part.AnyOf, value))
}

// respellType changes a value's type only if the schema has no use for the one that it has.
func (s *Schema) respellType(part *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	takes := func(value json.RawMessage) bool {
		kind := kindOf(value)
		return slices.Contains(part.Types, kind) || kind == "number" && slices.Contains(part.Types, "integer")
	}
	listsValues := len(part.Types) == 0 && len(part.Enum)+len(part.Constant) > 0
	other := otherSpelling(value)
	if other != nil && !takes(value) && (takes(other) || listsValues && s.fits(part, other)) {
		return other
	}
	return value
}

// otherSpelling is the JSON that a string holds, or a number's digits as a string. Other values have none.
func otherSpelling(value json.RawMessage) json.RawMessage {
	switch kindOf(value) {
	case "number":
		if !strings.ContainsAny(string(value), "eE") {
			return jsontext.Of(string(value))
		}
	case "string":
		text := strings.TrimSpace(jsontext.Text(value))
		if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
			text = strings.ToLower(text)
		}
		inner := json.RawMessage(text)
		if jsontext.ModelExtent.Check(inner) == nil && json.Valid(inner) && kindOf(inner) != "string" {
			return inner
		}
	}
	return nil
}

func (s *Schema) respellMembers(part *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	var members jsontext.Object
	if json.Unmarshal(value, &members) != nil {
		return value
	}
	kept, seen := jsontext.Object{}, map[string]bool{}
	for _, member := range members {
		if seen[member.Key] {
			return value // Which of the two counts would be a guess.
		}
		seen[member.Key] = true
		declared := part.Properties[member.Key]
		optional := declared != nil && !slices.Contains(part.Required, member.Key)
		if optional && kindOf(member.Value) == "null" && !s.fits(declared, member.Value) {
			continue
		}
		for _, rule := range rulesFor(part, member.Key) {
			member.Value = s.respell(rule, member.Value)
		}
		kept = append(kept, member)
	}
	return jsontext.Of(kept)
}

// rulesFor lists the schemas that apply to one member of an object.
func rulesFor(object *jsonschema.Schema, key string) []*jsonschema.Schema {
	var rules []*jsonschema.Schema
	if declared := object.Properties[key]; declared != nil {
		rules = append(rules, declared)
	}
	for pattern, rule := range object.PatternProperties {
		if pattern.MatchString(key) {
			rules = append(rules, rule)
		}
	}
	if others, given := object.AdditionalProperties.(*jsonschema.Schema); given && rules == nil {
		rules = append(rules, others)
	}
	return rules
}

func (s *Schema) respellItems(part *jsonschema.Schema, value json.RawMessage) json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return value
	}
	leading, others := part.PrefixItems, part.Items2020
	switch older := part.Items.(type) {
	case *jsonschema.Schema:
		others = older
	case []*jsonschema.Schema:
		leading = older
		others, _ = part.AdditionalItems.(*jsonschema.Schema)
	}
	for i := range items {
		rule := others
		if i < len(leading) {
			rule = leading[i]
		}
		items[i] = s.respell(rule, items[i])
	}
	return jsontext.Of(items)
}

// respellChoice changes a value only if all the branches that could take it agree on its spelling.
func (s *Schema) respellChoice(branches []*jsonschema.Schema, value json.RawMessage) json.RawMessage {
	var agreed json.RawMessage
	for _, branch := range branches {
		respelt := s.respell(branch, value)
		if !s.fits(branch, respelt) {
			continue
		}
		if agreed != nil && !jsontext.Equal(agreed, respelt) {
			return value
		}
		agreed = respelt
	}
	if agreed == nil {
		return value
	}
	return agreed
}

// kindOf names the type of a JSON value as a schema does.
func kindOf(value json.RawMessage) string {
	switch string(value[:min(len(value), 1)]) {
	case "":
		return ""
	case "{":
		return "object"
	case "[":
		return "array"
	case `"`:
		return "string"
	case "t", "f":
		return "boolean"
	case "n":
		return "null"
	}
	return "number"
}
