package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// schema is the part of JSON Schema that schemagen writes.
type schema struct {
	Ref                  string             `json:"$ref"`
	Definitions          map[string]*schema `json:"$defs"`
	Type                 string
	Const                string
	Enum                 []any
	AnyOf, OneOf         []*schema
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties *schema
	Required             []string
}

// UnmarshalJSON also takes true, which is the schema of any value.
func (s *schema) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type fields schema
	return json.Unmarshal(data, (*fields)(s))
}

// walker records fields by their place in the document, so renaming a Go type changes nothing.
type walker struct {
	surface
	subject     string
	definitions map[string]*schema
}

// addRoot gives each shape of a document an entry of its own, so that one more is an addition.
func (w walker) addRoot(name string, root *schema) {
	shapes := root.AnyOf
	if shapes == nil {
		shapes = []*schema{root}
	}
	for _, shape := range shapes {
		if kind := shape.Properties["type"]; kind != nil && kind.Const != "" {
			w.addField("", "<"+kind.Const+">", shape, false, nil)
		} else {
			w.addField("", name, shape, false, nil)
		}
	}
}

func (w walker) addField(parent, name string, field *schema, optional bool, above []string) {
	subject := strings.TrimSpace(w.subject + " " + parent)
	kind := w.kind(strings.TrimPrefix(parent+"."+name, "."), field, above, func(choice any) {
		w.add(subject, entry{name: fmt.Sprintf("%s=%v", name, choice)})
	})
	w.add(subject, entry{name, kind, optional})
}

// kind names a value's type, and records the fields inside it.
func (w walker) kind(place string, s *schema, above []string, addChoice func(any)) string {
	for _, choice := range s.Enum {
		addChoice(choice)
	}
	switch choices := slices.Concat(s.AnyOf, s.OneOf); {
	case s.Ref != "" && slices.Contains(above, s.Ref):
		return "object"
	case s.Ref != "":
		return w.kind(place, w.definitions[path.Base(s.Ref)], append(above, s.Ref), addChoice)
	case len(choices) > 0:
		var kinds []string
		for _, choice := range choices {
			kinds = append(kinds, w.kind(place, choice, above, addChoice))
		}
		slices.Sort(kinds)
		return strings.Join(slices.Compact(kinds), "/")
	case s.Items != nil:
		return "[" + w.kind(place+"[]", s.Items, above, addChoice) + "]"
	case s.AdditionalProperties != nil && s.Properties == nil:
		return "{" + w.kind(place+"{}", s.AdditionalProperties, above, addChoice) + "}"
	}
	for name, field := range s.Properties {
		if field.Const == "" { // A frame's type is in its place.
			w.addField(place, name, field, !slices.Contains(s.Required, name), above)
		}
	}
	return cmp.Or(s.Type, "any")
}
