package keys

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// adminPreset holds every scope, and may do what no scope allows.
const adminPreset = "admin"

func presetScopes(preset string) (scopes []api.Scope, known bool) {
	reads := []api.Scope{api.ReadAgents, api.ReadTraces, api.ReadIntegrations, api.ReadProviders}
	builds := slices.Concat(reads, []api.Scope{api.WriteAgents, api.ExecuteAgents, api.WriteIntegrations, api.WriteProviders, api.TestProviders})
	scopes, known = map[string][]api.Scope{
		"runner":    {api.ExecuteAgents},
		"read-only": reads,
		"approver":  {api.ReadAgents, api.ReadTraces, api.AnswerGates},
		"builder":   builds,
		adminPreset: slices.Concat(builds, []api.Scope{api.AnswerGates, api.ManageKeys, api.ManageGrants}),
	}[preset]
	return scopes, known
}

// expand merges a preset with single scopes.
func expand(preset string, extra []api.Scope) ([]api.Scope, error) {
	scopes, known := presetScopes(preset)
	if !known && (preset != "" || len(extra) == 0) {
		return nil, exitcode.New(exitcode.Validation, "invalid_preset", "There is no preset %q.", preset).
			WithHint("Use runner, builder, read-only, approver or admin.")
	}
	all, _ := presetScopes(adminPreset)
	for _, scope := range extra {
		if !slices.Contains(all, scope) {
			return nil, exitcode.New(exitcode.Validation, "invalid_scope", "There is no scope %q.", scope).WithHint("Use a preset.").WithDetails(all)
		}
		if (scope == api.ManageKeys || scope == api.ManageGrants) && preset != adminPreset {
			return nil, exitcode.New(exitcode.Validation, "invalid_scope", "Only an admin's key holds %s.", scope).WithHint("Use the preset admin.")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(scopes, extra)))), nil
}
