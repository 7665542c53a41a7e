package api

import "slices"

// AdminPreset holds every scope, and may do what no scope allows.
const AdminPreset = "admin"

// PresetScopes is what a key of that preset holds.
func PresetScopes(preset string) (scopes []Scope, known bool) {
	scopes, known = Presets()[preset]
	return scopes, known
}

// Presets gives the scopes of every preset.
func Presets() map[string][]Scope {
	reads := []Scope{ReadAgents, ReadTraces, ReadIntegrations, ReadProviders}
	builds := slices.Concat(reads, []Scope{WriteAgents, ExecuteAgents, WriteIntegrations, WriteProviders, TestProviders})
	return map[string][]Scope{
		"runner":    {ExecuteAgents},
		"read-only": reads,
		"approver":  {ReadAgents, ReadTraces, AnswerGates},
		"builder":   builds,
		AdminPreset: slices.Concat(builds, []Scope{AnswerGates, ManageKeys, ManageGrants}),
	}
}

// PresetFor names the narrowest preset that holds a scope.
func PresetFor(scope Scope) string {
	for _, preset := range []string{"runner", "read-only", "approver", "builder"} {
		if scopes, _ := PresetScopes(preset); slices.Contains(scopes, scope) {
			return preset
		}
	}
	return AdminPreset
}
