package toolschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/base/jsontext"
)

// ForClaudeOutput fits the schema of a reply to the subset that Claude enforces, or says why it has no such form.
//
// A limit that the subset lacks moves into the description. An object is closed to the properties
// that it names, so one that invites others has no form: the model could not write them.
func ForClaudeOutput(schema json.RawMessage) (json.RawMessage, error) {
	root := object(schema)
	a := &adapter{root: root, targets: map[string]node{}}
	closed, err := a.closed(root)
	if err != nil {
		return nil, err
	}
	return encode(closed), nil
}

func (a *adapter) closed(schema node) (node, error) {
	if !a.enter() {
		return nil, errors.New("it is too deep or too large once its references are written out")
	}
	defer a.leave()
	schema = schema.Without("$schema", "$id", "$comment", "$anchor", "$defs", "definitions")
	if ref := jsontext.Text(schema.Get("$ref")); ref != "" {
		target, found := a.resolve(ref)
		if !found || slices.Contains(a.expanding, ref) {
			return nil, fmt.Errorf("its reference %q is recursive, or leads outside it", ref)
		}
		a.expanding = append(a.expanding, ref)
		defer func() { a.expanding = a.expanding[:len(a.expanding)-1] }()
		return a.closedTogether(target, schema.Without("$ref"))
	}
	if parts := list(schema.Get("allOf")); len(parts) == 1 {
		return a.closedTogether(object(parts[0]), schema.Without("allOf"))
	}
	// Each of these can call for a property or an item that the rest of the schema does not name.
	for keyword := range strings.FieldsSeq("allOf if dependentSchemas dependentRequired dependencies patternProperties prefixItems") {
		if schema.Get(keyword) != nil {
			return nil, errors.New("it uses " + keyword)
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches := list(schema.Get(keyword)); len(branches) > 0 {
			return a.closedBranches(branches, schema.Without(keyword))
		}
	}
	return a.closedType(schema)
}

// closedTogether closes two schemas that both apply to one value.
func (a *adapter) closedTogether(base, top node) (node, error) {
	for _, keyword := range []string{"properties", "items", "$ref", "allOf", "anyOf", "oneOf"} {
		if base.Get(keyword) != nil && top.Get(keyword) != nil {
			return nil, errors.New("it states " + keyword + " twice for one value")
		}
	}
	required := names(base.Get("required"))
	for _, name := range names(top.Get("required")) {
		if !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	return a.closed(withRequired(overlay(base, top), required))
}

// closedBranches gives each alternative the keywords that stood beside them all.
func (a *adapter) closedBranches(branches []json.RawMessage, shared node) (node, error) {
	for i, branch := range branches {
		closed, err := a.closedTogether(shared.Without("description", "title"), object(branch))
		if err != nil {
			return nil, err
		}
		branches[i] = encode(closed)
	}
	union := node{{Key: "anyOf", Value: jsontext.Of(branches)}}
	if description := jsontext.Text(shared.Get("description")); description != "" {
		union = withNote(union, description)
	}
	return union, nil
}

func (a *adapter) closedType(schema node) (node, error) {
	if schema.Get("properties") != nil {
		schema = withDefault(schema, "type", `"object"`)
	}
	literals := list(schema.Get("enum"))
	if constant := schema.Get("const"); constant != nil {
		literals = append(literals, constant)
	}
	var err error
	switch {
	case slices.ContainsFunc(literals, isObject), slices.ContainsFunc(literals, isList):
		return nil, errors.New("it has an object or an array in enum or const")
	case len(literals) > 0:
		// The values say it all, and the API refuses them beside a list of types.
		schema = schema.Without("properties", "items", "required", "additionalProperties")
		if isList(schema.Get("type")) {
			schema = schema.Without("type")
		}
		return limitsInWords(schema), nil
	case schema.Get("type") == nil:
		return nil, errors.New("it allows a value of any type")
	case hasType(schema, "object"):
		if schema, err = a.closedObject(schema); err != nil {
			return nil, err
		}
	default:
		schema = schema.Without("properties", "required", "additionalProperties")
	}
	if !hasType(schema, "array") {
		return limitsInWords(schema.Without("items")), nil
	}
	items, err := a.closed(object(schema.Get("items")))
	if err != nil {
		return nil, err
	}
	return limitsInWords(schema.With("items", encode(items))), nil
}

func (a *adapter) closedObject(schema node) (node, error) {
	properties := object(schema.Get("properties"))
	others := schema.Get("additionalProperties")
	if others == nil {
		others = schema.Get("unevaluatedProperties")
	}
	least, _ := strconv.Atoi(string(schema.Get("minProperties")))
	unnamed := slices.ContainsFunc(names(schema.Get("required")), func(name string) bool { return properties.Get(name) == nil })
	invitesOthers := others != nil || len(properties) == 0 || schema.Get("propertyNames") != nil
	if unnamed || least > len(properties) || invitesOthers && string(others) != "false" {
		return nil, errors.New("it has an object whose properties are not all named")
	}
	for i, property := range properties {
		closed, err := a.closed(object(property.Value))
		if err != nil {
			return nil, err
		}
		properties[i].Value = encode(closed)
	}
	schema = schema.Without("unevaluatedProperties").With("properties", encode(properties))
	return schema.With("additionalProperties", json.RawMessage("false")), nil
}

// limitsInWords moves each keyword that Claude does not enforce into the description.
func limitsInWords(schema node) node {
	formats := strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid")
	keywords := strings.Fields("type properties required additionalProperties items enum const description title")
	var kept, limits node
	for _, member := range schema {
		switch {
		case slices.Contains(keywords, member.Key),
			member.Key == "format" && slices.Contains(formats, jsontext.Text(member.Value)),
			member.Key == "minItems" && string(member.Value) == "1":
			kept = append(kept, member)
		default:
			limits = append(limits, member)
		}
	}
	if len(limits) == 0 {
		return kept
	}
	return withNote(kept, string(jsontext.Of(limits)))
}
