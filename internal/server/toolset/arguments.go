package toolset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/schemacheck"
	"fruxon/internal/server/prompt"
)

// withArguments hides what is pinned from the model, and has each call's arguments completed and checked.
func withArguments(function Function, pinned []api.PinnedParameter, values api.Values) Function {
	schema, keepsSpelling := function.InputSchema, function.KeepsSpelling
	pins, masked := pinValues(schema, pinned, values)
	// Compiling is slow, and most functions of a run are never called.
	compile := sync.OnceValue(func() *schemacheck.Schema {
		compiled, _ := schemacheck.Compile(allowAnything(schema, masked)) // One that we cannot read is left to its server.
		return compiled
	})
	function.InputSchema = hide(schema, pins)
	function.Prepare = func(written json.RawMessage) (json.RawMessage, error) {
		arguments, compiled := withPins(written, pins), compile()
		if compiled == nil {
			return arguments, nil
		}
		unfit := compiled.CheckIfCheap(arguments)
		if unfit == nil || keepsSpelling != nil && keepsSpelling(written) {
			return arguments, unfit
		}
		respelt := compiled.Respell(arguments)
		if !holdsPins(respelt, pins) {
			return arguments, unfit
		}
		return respelt, compiled.CheckIfCheap(respelt)
	}
	return function
}

// holdsPins reports whether each pinned value is still there as it was pinned.
func holdsPins(arguments json.RawMessage, pins jsontext.Object) bool {
	var object jsontext.Object
	_ = json.Unmarshal(arguments, &object) // What is no object holds no pin.
	return !slices.ContainsFunc(pins, func(pin jsontext.Member) bool { return !jsontext.Equal(object.Get(pin.Key), pin.Value) })
}

// pinValues types the pinned values as the schema wants them. It also names those
// that hold only a secret's label, as a recording's do, and so can fit no schema.
func pinValues(schema json.RawMessage, pinned []api.PinnedParameter, values api.Values) (pins jsontext.Object, masked []string) {
	if len(pinned) == 0 {
		return nil, nil
	}
	kinds := map[string]api.ParameterType{"integer": api.Integer, "number": api.Float, "boolean": api.Boolean, "array": api.JSON, "object": api.JSON}
	_, properties := splitSchema(schema)
	for _, parameter := range pinned {
		var property struct {
			Type string `json:"type"`
		}
		_ = json.Unmarshal(properties.Get(parameter.Name), &property) // With no one type, the value is text.
		text := prompt.Fill(parameter.Value, values)
		pins = pins.With(parameter.Name, lint.Convert(cmp.Or(kinds[property.Type], api.String), text))
		if prompt.HoldsLabel(text, values) {
			masked = append(masked, parameter.Name)
		}
	}
	return pins, masked
}

func withPins(arguments json.RawMessage, pins jsontext.Object) json.RawMessage {
	var object jsontext.Object
	if len(pins) == 0 || json.Unmarshal(arguments, &object) != nil {
		return arguments
	}
	for _, pin := range pins {
		// Some servers read keys in any letter case.
		object = slices.DeleteFunc(object, func(given jsontext.Member) bool { return strings.EqualFold(given.Key, pin.Key) })
		object = append(object, pin)
	}
	return jsontext.Of(object)
}

// splitSchema gives nothing for a part that the schema lacks.
func splitSchema(schema json.RawMessage) (keywords, properties jsontext.Object) {
	_ = json.Unmarshal(schema, &keywords)
	_ = json.Unmarshal(keywords.Get("properties"), &properties)
	return keywords, properties
}

func hide(schema json.RawMessage, pins jsontext.Object) json.RawMessage {
	if len(pins) == 0 {
		return schema
	}
	keywords, properties := splitSchema(schema)
	var required []string
	_ = json.Unmarshal(keywords.Get("required"), &required) // It may require nothing.
	for _, pin := range pins {
		properties = properties.Without(pin.Key)
		required = slices.DeleteFunc(required, func(name string) bool { return name == pin.Key })
	}
	keywords = keywords.With("properties", jsontext.Of(properties)).Without("required")
	if len(required) > 0 {
		keywords = keywords.With("required", jsontext.Of(required))
	}
	return jsontext.Of(keywords)
}

func allowAnything(schema json.RawMessage, names []string) json.RawMessage {
	if len(names) == 0 {
		return schema
	}
	keywords, properties := splitSchema(schema)
	for _, name := range names {
		properties = properties.With(name, json.RawMessage("{}"))
	}
	return jsontext.Of(keywords.With("properties", jsontext.Of(properties)))
}
