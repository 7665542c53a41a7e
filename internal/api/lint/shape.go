package lint

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
)

// CheckTypes adds a finding for each value of a document that shape cannot hold.
func (r *Report) CheckTypes(raw json.RawMessage, shape reflect.Type) {
	value, _ := jsontext.Decode(raw)
	r.checkShape(value, shape, "")
}

// CheckClosed is CheckTypes for a format in which an unknown key is an error.
func (r *Report) CheckClosed(raw json.RawMessage, shape reflect.Type) {
	r.closed = true
	r.CheckTypes(raw, shape)
}

// checkShape holds a decoded value against the Go type that will read it, so
// the lint follows the types with no schema to compile.
func (r *Report) checkShape(value any, shape reflect.Type, pointer string) {
	if shape.Kind() == reflect.Pointer {
		shape = shape.Elem()
	}
	if value == nil || shape == reflect.TypeFor[json.RawMessage]() {
		return
	}
	wanted, got := jsonKind(shape), jsontext.Kind(value)
	if _, listOfOne := reflect.New(shape).Interface().(json.Unmarshaler); listOfOne && wanted == "array" && got == "string" {
		return
	}
	if wanted != got && (wanted != "number" || got != "integer") {
		r.Fail(wrongType, pointer, fmt.Sprintf("Expected %s, found %s.", withArticle(wanted), withArticle(got)), shapeFix(shape, wanted))
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			r.checkShape(item, shape.Elem(), jsontext.Pointer(pointer, i))
		}
	case map[string]any:
		r.checkKeys(value, shape, pointer)
	}
}

func (r *Report) checkKeys(object map[string]any, shape reflect.Type, pointer string) {
	var fields map[string]reflect.Type
	if shape.Kind() == reflect.Struct {
		fields = jsontext.Fields(shape)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		child := jsontext.Pointer(pointer, key)
		switch field, known := fields[key]; {
		case fields == nil:
			r.checkShape(object[key], shape.Elem(), child)
		case known:
			r.checkShape(object[key], field, child)
			// Text in place of a number is the one fault at which the decoder gives up.
			if _, isText := object[key].(string); isText && field == reflect.TypeFor[json.Number]() {
				delete(object, key)
			}
		case r.closed:
			names := slices.Sorted(maps.Keys(fields))
			r.Fail("unknown_key", child, fmt.Sprintf("The key %q is not known.", key), suggest.Sentence(key, names)+"The keys here: "+strings.Join(names, ", ")+".")
		case child == "/definition/parametersMetadata":
			r.Fail("parameters_in_definition", child, "parametersMetadata is inside definition, where nothing reads it.", "Move it to the top level, beside definition.")
		case child == "/parameters" && object["parametersMetadata"] == nil:
			r.Fail("wrong_parameters_key", child, "Nothing reads the key parameters.", "Rename it to parametersMetadata.")
		default:
			names := slices.Sorted(maps.Keys(fields))
			if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 {
				r.Warn("unknown_key", child, fmt.Sprintf("The key %q is read as %s.", key, names[at]), "Did you mean "+names[at]+"?")
				continue
			}
			if r.checkStrayPolicy(key, object[key], shape, child) {
				continue
			}
			fix := "Remove it, unless the hosted service reads it. The keys here: " + strings.Join(names, ", ") + "."
			if closest := suggest.Closest(key, names); closest != "" {
				fix = "Did you mean " + closest + "?"
			} else if object[key] == nil && strings.Contains(key, " ") {
				fix = "Inside { }, a comma ends YAML's text. Put the text before this key, and the key, in one pair of quotes."
			} else if _, deeper := jsontext.Fields(reflect.TypeFor[api.Definition]())[key]; deeper && pointer == "" {
				fix = "Did you mean definition." + key + "?"
			}
			r.Warn("unknown_key", child, fmt.Sprintf("The key %q is not known. It is kept, but has no effect here.", key), fix)
		}
	}
}

func jsonKind(shape reflect.Type) string {
	switch shape.Kind() {
	case reflect.Struct, reflect.Map:
		return "object"
	case reflect.Slice:
		return "array"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int64:
		return "integer"
	}
	if shape.Kind() == reflect.Float64 || shape == reflect.TypeFor[json.Number]() {
		return "number"
	}
	return "string"
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "aeiou") {
		return "an " + kind
	}
	return "a " + kind
}

func shapeFix(shape reflect.Type, wanted string) string {
	switch {
	case shape == reflect.TypeFor[api.Prompt]():
		return `Write {"template": "the text"} or, in a file, {"file": "prompt.md"}.`
	case shape == reflect.TypeFor[api.ToolBinding]():
		return `Write {"toolKey": {"integrationId": "TOOL", "id": "FUNCTION"}}. A whole tool goes in mcpServers, by its name.`
	case wanted == "boolean":
		return "Write true or false, with no quotes."
	case wanted == "string":
		return "Write text, in quotes."
	case shape.Kind() == reflect.Struct:
		return "Write an object with the keys: " + strings.Join(slices.Sorted(maps.Keys(jsontext.Fields(shape))), ", ") + "."
	}
	return "Write " + withArticle(wanted) + ", without quotes."
}
