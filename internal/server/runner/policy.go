package runner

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
	"fruxon/internal/engine"
)

// applyPolicy wraps a function in what its binding says, and in the check of its arguments.
func (r *run) applyPolicy(tool engine.Tool, binding api.ToolBinding) engine.Tool {
	// A sandbox has its own ways with the built-in tools' writes.
	if held := r.input.Sandbox; held != nil && held.ConfirmWrites && tool.MayWrite && tool.Type != builtInType {
		tool.Approval = "It may write, and the sandbox does not simulate that: if approved, the call reaches production, or whatever else the tool is set up for."
	} else if gated := binding.HumanApproval != nil || r.input.Access.demandsApproval(tool.Function); gated && (!r.input.Overrides.HoldWrites || !tool.MayWrite) {
		tool.Approval = "A person must approve this call."
	}
	tool.MayWrite = tool.MayWrite && !binding.SafeToRepeat
	whole := tool.InputSchema
	// Compiling is slow, and most functions of a run are never called.
	compile := sync.OnceValues(func() (*schemacheck.Schema, error) { return schemacheck.Compile(whole) })
	var pins jsontext.Object
	pins, tool.InputSchema = pin(whole, binding.PinnedParameters, r.input.Parameters)
	tool.Prepare = func(arguments json.RawMessage) (json.RawMessage, error) {
		var object jsontext.Object
		if len(pins) > 0 && json.Unmarshal(arguments, &object) == nil {
			for _, pinned := range pins {
				// Some servers read keys in any letter case.
				object = append(slices.DeleteFunc(object, func(given jsontext.Member) bool { return strings.EqualFold(given.Key, pinned.Key) }), pinned)
			}
			arguments = jsontext.Of(object)
		}
		if schema, err := compile(); err == nil { // A schema that we cannot read is left to its server.
			return arguments, schema.CheckIfCheap(arguments)
		}
		return arguments, nil
	}
	return tool
}

// pin returns the pinned values, typed as the schema wants them, and the schema
// that the model sees, which lacks them.
func pin(schema json.RawMessage, pinned []api.PinnedParameter, values api.Values) (pins jsontext.Object, shown json.RawMessage) {
	var keys, properties jsontext.Object
	var required []string
	if len(pinned) == 0 {
		return nil, schema
	}
	// A schema with neither of these has nothing to hide.
	_ = json.Unmarshal(schema, &keys)
	_ = json.Unmarshal(keys.Get("properties"), &properties)
	_ = json.Unmarshal(keys.Get("required"), &required)
	for _, parameter := range pinned {
		var property struct {
			Type string `json:"type"`
		}
		_ = json.Unmarshal(properties.Get(parameter.Name), &property) // With no one type, the value is text.
		kind := map[string]api.ParameterType{"integer": api.Integer, "number": api.Float, "boolean": api.Boolean, "array": api.JSON, "object": api.JSON}[property.Type]
		pins = pins.With(parameter.Name, lint.Convert(cmp.Or(kind, api.String), fill(parameter.Value, values)))
		properties = properties.Without(parameter.Name)
		required = slices.DeleteFunc(required, func(name string) bool { return name == parameter.Name })
	}
	keys = keys.With("properties", jsontext.Of(properties)).Without("required")
	if len(required) > 0 {
		keys = keys.With("required", jsontext.Of(required))
	}
	return pins, jsontext.Of(keys)
}
