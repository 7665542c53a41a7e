package keys

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// expand merges a preset with single scopes.
func expand(preset string, extra []api.Scope) ([]api.Scope, error) {
	scopes, known := api.PresetScopes(preset)
	if !known && (preset != "" || len(extra) == 0) {
		return nil, exitcode.New(exitcode.Validation, "invalid_preset", "There is no preset %q.", preset).
			WithHint("Use runner, builder, read-only, approver or admin.")
	}
	all, _ := api.PresetScopes(api.AdminPreset)
	for _, scope := range extra {
		if !slices.Contains(all, scope) {
			return nil, exitcode.New(exitcode.Validation, "invalid_scope", "There is no scope %q.", scope).WithHint("Use a preset.").WithDetails(all)
		}
		if (scope == api.ManageKeys || scope == api.ManageGrants) && preset != api.AdminPreset {
			return nil, exitcode.New(exitcode.Validation, "invalid_scope", "Only an admin's key holds %s.", scope).WithHint("Use the preset admin.")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(scopes, extra)))), nil
}
