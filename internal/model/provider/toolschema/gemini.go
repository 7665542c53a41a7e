package toolschema

import (
	"encoding/json"
	"slices"

	"fruxon/internal/base/jsontext"
)

// forGemini cuts one schema, whose children are adapted already, down to the
// keywords of Gemini's own Schema type.
func forGemini(schema node) node {
	for _, part := range list(schema.Get("allOf")) {
		schema = combine(overlay(object(part).Without("description"), schema), object(part))
	}
	schema = geminiEnum(geminiAlternatives(geminiType(schema)))
	if hasType(schema, "array") {
		schema = geminiItems(schema)
	}
	properties := object(schema.Get("properties"))
	schema = withRequired(schema, slices.DeleteFunc(names(schema.Get("required")), func(name string) bool { return properties.Get(name) == nil }))

	var kept node
	var notes []string
	for _, member := range schema {
		switch member.Key {
		case "type", "description", "title", "nullable", "enum", "required", "anyOf", "default",
			"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "pattern":
			kept = append(kept, member)
		case "items":
			if hasType(schema, "array") {
				kept = append(kept, member)
			}
		case "properties":
			if len(properties) > 0 {
				kept = append(kept, member)
			}
		case "format", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems":
			notes = append(notes, "("+member.Key+": "+jsontext.Text(member.Value)+")")
		}
	}
	for _, note := range notes {
		kept = withNote(kept, note)
	}
	return kept
}

// geminiType leaves one type, where JSON Schema allows a list or none.
func geminiType(schema node) node {
	types := names(schema.Get("type"))
	if slices.Contains(types, "null") && len(types) > 1 {
		types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
		schema = schema.With("nullable", jsontext.Of(true))
	}
	switch {
	case len(types) == 1:
		return schema.With("type", jsontext.Of(types[0]))
	case len(types) > 1:
		var branches []json.RawMessage
		for _, name := range types {
			branch := schema.Without("description", "nullable", "default").With("type", jsontext.Of(name))
			if name != "object" {
				branch = branch.Without("properties")
			}
			branches = append(branches, encode(forGemini(branch)))
		}
		outer := slices.DeleteFunc(slices.Clone(schema), func(m jsontext.Member) bool { return m.Key != "description" && m.Key != "nullable" })
		return outer.With("anyOf", jsontext.Of(branches))
	case schema.Get("properties") != nil:
		return schema.With("type", jsontext.Of("object"))
	case schema.Get("items") != nil:
		return schema.With("type", jsontext.Of("array"))
	}
	return schema.Without("type")
}

// geminiAlternatives turns oneOf into anyOf, and a null branch into nullable.
func geminiAlternatives(schema node) node {
	all := append(list(schema.Get("anyOf")), list(schema.Get("oneOf"))...)
	schema = schema.Without("anyOf", "oneOf")
	var branches []json.RawMessage
	for _, branch := range all {
		switch parsed := object(branch); {
		case hasType(parsed, "null"):
			schema = schema.With("nullable", jsontext.Of(true))
		case len(parsed) > 0:
			branches = append(branches, branch)
		}
	}
	if len(branches) == 0 {
		return schema
	}
	return overlay(object(either(branches)), schema)
}

// geminiEnum keeps a choice of strings, and puts any other into words.
func geminiEnum(schema node) node {
	values := list(schema.Get("enum"))
	if fixed := schema.Get("const"); fixed != nil {
		values = []json.RawMessage{fixed}
	}
	schema = schema.Without("enum", "const")
	values = slices.DeleteFunc(values, func(value json.RawMessage) bool { return string(value) == "null" })
	switch {
	case len(values) == 0:
		return schema
	case slices.ContainsFunc(values, func(value json.RawMessage) bool { return !isString(value) || string(value) == `""` }):
		return withNote(schema, "(one of: "+string(jsontext.Of(values))+")")
	}
	return schema.With("type", jsontext.Of("string")).With("enum", jsontext.Of(values))
}

// geminiItems gives an array the one kind of item that Gemini insists on.
func geminiItems(schema node) node {
	if len(object(schema.Get("items"))) > 0 {
		return schema
	}
	if tuple := list(schema.Get("prefixItems")); len(tuple) > 0 {
		return schema.With("items", either(slices.CompactFunc(tuple, func(a, b json.RawMessage) bool { return jsontext.Equal(a, b) })))
	}
	return schema.With("items", json.RawMessage(`{"type":"string"}`))
}
