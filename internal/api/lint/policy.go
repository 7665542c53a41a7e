package lint

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
)

var policyKeys = []string{"humanApproval", "pinnedParameters"}

// IsPolicyKey reports whether a key is that of a gate or a pin, in any case.
func IsPolicyKey(key string) bool {
	return slices.ContainsFunc(policyKeys, func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(key, "_", "")) })
}

// checkStrayPolicy fails an unknown key that was meant to guard a function, as a warning would let it run unguarded.
func (r *Report) checkStrayPolicy(key string, value any, parent reflect.Type, at string) (stray bool) {
	if ResemblesApproveWrites(key) {
		r.Fail("misplaced_policy", at, fmt.Sprintf("Nothing reads %s here, so writes would run unguarded.", key),
			"Write definition.approveWrites.")
		return true
	}
	if parent != reflect.TypeFor[api.ToolBinding]() {
		if stray = IsPolicyKey(key); stray {
			r.Fail("misplaced_policy", at, fmt.Sprintf("Nothing reads %s here, so the function would run unguarded.", key), "Put it in an entry of definition.tools, beside toolKey.")
		}
		return stray
	}
	meant := suggest.Closest(key, policyKeys)
	// The hosted service may have keys that we lack, with null or false where they are unset.
	if meant == "" && value != nil && value != false && strings.Contains(strings.ToLower(key), "approv") {
		meant = "humanApproval"
	}
	if meant != "" {
		r.Fail("misspelt_policy", at, fmt.Sprintf("The key %q is not known, so the function would run unguarded.", key), "Did you mean "+meant+"?")
	}
	return meant != ""
}

// CheckBlankGates fails each humanApproval that a file leaves with no value: it looks like a gate, and is none.
func (r *Report) CheckBlankGates(raw json.RawMessage, blank func(pointer string) bool) {
	var body struct{ Definition struct{ Tools []struct{} } }
	_ = json.Unmarshal(raw, &body) // Body reports what does not fit.
	if blank(approveWritesPointer) {
		r.Fail(wrongType, approveWritesPointer, "approveWrites has no value, so writes would run unguarded.", "Write true, or remove the key.")
	}
	for i := range body.Definition.Tools {
		if at := jsontext.Pointer("/definition/tools", i) + "/humanApproval"; blank(at) {
			r.Fail(wrongType, at, "humanApproval has no value, so the function would run unguarded.", "Write humanApproval: {} for a gate, or remove the key.")
		}
	}
}
