package toolschema

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/base/jsontext"
)

// References can make a short schema expand without end.
const (
	maxDepth = 64
	maxNodes = 20000
)

// adapter is the state of one schema's adaptation.
type adapter struct {
	dialect   Dialect
	root      node
	targets   map[string]node // The references followed so far.
	expanding []string        // The references being written out.
	depth     int
	nodes     int
	fault     error
}

func (a *adapter) enter() bool {
	if a.nodes++; a.fault == nil && (a.depth >= maxDepth || a.nodes > maxNodes) {
		a.fault = errors.New("its input schema is too deep or too large once its references are written out")
	}
	if a.fault != nil {
		return false
	}
	a.depth++
	return true
}

func (a *adapter) leave() { a.depth-- }

// rewrite adapts a schema and every schema within it.
func (a *adapter) rewrite(schema node) node {
	if !a.enter() {
		return nil
	}
	defer a.leave()
	if ref := jsontext.Text(schema.Get("$ref")); ref != "" {
		target, found := a.resolve(ref)
		switch {
		case found && a.dialect != Gemini && survivesFlattening(ref):
		case !found:
			schema = schema.Without("$ref")
		case slices.Contains(a.expanding, ref):
			schema = schema.Without("$ref")
			if kind := target.Get("type"); kind != nil {
				schema = schema.With("type", kind)
			}
		default:
			a.expanding = append(a.expanding, ref)
			defer func() { a.expanding = a.expanding[:len(a.expanding)-1] }()
			return a.rewrite(overlay(target, schema.Without("$ref")))
		}
	}
	schema = repair(schema)
	if a.dialect == Gemini {
		return forGemini(a.rewriteChildren(schema.Without("$defs", "definitions")))
	}
	return a.rewriteChildren(schema)
}

func (a *adapter) rewriteChildren(schema node) node {
	schema = slices.Clone(schema)
	for i, member := range schema {
		switch member.Key {
		case "properties", "patternProperties", "$defs", "definitions":
			children := object(member.Value)
			for j, child := range children {
				children[j].Value = encode(a.rewrite(object(child.Value)))
			}
			schema[i].Value = encode(children)
		case "anyOf", "oneOf", "allOf", "prefixItems":
			children := list(member.Value)
			for j, child := range children {
				children[j] = encode(a.rewrite(object(child)))
			}
			schema[i].Value = jsontext.Of(children)
		case "items", "additionalProperties":
			if isObject(member.Value) {
				schema[i].Value = encode(a.rewrite(object(member.Value)))
			}
		}
	}
	return schema
}

// repair fills in what providers insist on, and drops the forms of old drafts that they reject.
func repair(schema node) node {
	if tuple := schema.Get("items"); isList(tuple) {
		schema = schema.Without("items", "additionalItems").With("prefixItems", tuple)
	}
	if hasType(schema, "array") && !isObject(schema.Get("items")) {
		schema = schema.With("items", json.RawMessage("{}"))
	}
	if hasType(schema, "object") {
		schema = withDefault(schema, "properties", "{}")
	}
	return slices.DeleteFunc(slices.Clone(schema), func(member jsontext.Member) bool {
		switch member.Key {
		case "required", "enum", "anyOf", "oneOf", "allOf", "prefixItems":
			return len(list(member.Value)) == 0
		case "exclusiveMinimum", "exclusiveMaximum":
			return string(member.Value) == "true" || string(member.Value) == "false"
		case "description", "title":
			return !isString(member.Value)
		}
		return false
	})
}

func survivesFlattening(ref string) bool {
	return ref == "#" || strings.HasPrefix(ref, "#/$defs/") || strings.HasPrefix(ref, "#/definitions/")
}

// resolve finds the target of a reference within the schema. Nothing is ever fetched.
func (a *adapter) resolve(ref string) (node, bool) {
	target, known := a.targets[ref]
	if !known {
		target = a.follow(ref)
		a.targets[ref] = target
	}
	return target, target != nil
}

func (a *adapter) follow(ref string) node {
	if ref == "#" {
		return a.root
	}
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	at := encode(a.root)
	for step := range strings.SplitSeq(pointer, "/") {
		if items := list(at); items != nil {
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(items) {
				return nil
			}
			at = items[index]
			continue
		}
		at = object(at).Get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	if at == nil {
		return nil
	}
	return object(at)
}
