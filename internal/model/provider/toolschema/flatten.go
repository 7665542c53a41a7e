package toolschema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// flatten turns the top of a schema into one plain object, which is all that
// any provider takes there. It reports false if the schema allows no object.
func (a *adapter) flatten(schema node) (node, bool) {
	if !a.enter() {
		return nil, false
	}
	defer a.leave()
	if ref := jsontext.Text(schema.Get("$ref")); ref != "" {
		target, found := a.resolve(ref)
		if !found {
			a.fault = fmt.Errorf("its input schema refers to %s, which it does not contain", ref)
			return nil, false
		}
		return a.flatten(overlay(target, schema.Without("$ref")))
	}
	if schema.Get("type") != nil && !hasType(schema, "object") {
		return nil, false
	}
	flat := schema.Without("allOf", "anyOf", "oneOf", "not", "enum", "const", "if", "then", "else", "$schema").
		With("type", jsontext.Of("object")).
		With("properties", encode(object(schema.Get("properties"))))
	for _, part := range list(schema.Get("allOf")) {
		flatPart, isObject := a.flatten(object(part))
		if !isObject {
			return nil, false
		}
		flat = combine(flat, flatPart)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		branches := list(schema.Get(keyword))
		if len(branches) == 0 {
			continue
		}
		var forms []node
		for _, branch := range branches {
			if form, isObject := a.flatten(object(branch)); isObject {
				forms = append(forms, form)
			}
		}
		if len(forms) == 0 {
			return nil, false
		}
		flat = combine(flat, union(forms))
	}
	return flat, true
}

// combine adds the properties, requirements and description of part to base.
func combine(base, part node) node {
	properties := object(base.Get("properties"))
	for _, property := range object(part.Get("properties")) {
		if own := properties.Get(property.Key); own != nil {
			property.Value = encode(overlay(object(property.Value), object(own)))
		}
		properties = properties.With(property.Key, property.Value)
	}
	if len(properties) > 0 {
		base = base.With("properties", encode(properties))
	}
	required := names(base.Get("required"))
	for _, name := range names(part.Get("required")) {
		if !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	if description := jsontext.Text(part.Get("description")); description != "" {
		base = withNote(base, description)
	}
	return withRequired(base, required)
}

// union has the properties of every form, and requires those that all of them do.
func union(forms []node) node {
	var order, summaries []string
	variants := map[string][]json.RawMessage{}
	required := names(forms[0].Get("required"))
	for _, form := range forms {
		for _, property := range object(form.Get("properties")) {
			known := variants[property.Key]
			if known == nil {
				order = append(order, property.Key)
			}
			if !slices.ContainsFunc(known, func(variant json.RawMessage) bool { return jsontext.Equal(variant, property.Value) }) {
				variants[property.Key] = append(known, property.Value)
			}
		}
		needs := names(form.Get("required"))
		required = slices.DeleteFunc(required, func(name string) bool { return !slices.Contains(needs, name) })
		summaries = append(summaries, summary(form, needs))
	}
	var properties node
	for _, name := range order {
		properties = append(properties, jsontext.Member{Key: name, Value: either(variants[name])})
	}
	merged := withRequired(node{{Key: "properties", Value: encode(properties)}}, required)
	if summaries = slices.Compact(summaries); len(summaries) > 1 {
		merged = withNote(merged, "Give at least one of these sets: "+strings.Join(summaries, " or ")+".")
	}
	return merged
}

// summary lists what a form needs, with the value of any property that selects it.
func summary(form node, needs []string) string {
	properties := object(form.Get("properties"))
	var parts []string
	for _, name := range needs {
		if fixed := object(properties.Get(name)).Get("const"); fixed != nil {
			name += "=" + string(fixed)
		}
		parts = append(parts, name)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
