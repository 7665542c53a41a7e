package runner

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/toolbox"
)

const (
	askName          = "ask"
	notifyName       = "notify"
	memoryWriteName  = "memory_write"
	memorySearchName = "memory_search"
	memoryDeleteName = "memory_delete"
)

// builtInNames also has those that a run lacks, as with no contact or no memory.
var builtInNames = []string{askName, notifyName, memoryWriteName, memorySearchName, memoryDeleteName, api.ActivateSkill}

// checkPolicies refuses a policy with a misspelt key, as the function that it was meant for would be offered without it.
func (r *run) checkPolicies(offered []engine.Tool, missing []toolbox.Missing) error {
	definition := r.body.Definition
	for _, binding := range definition.Tools {
		key := binding.ToolKey
		if !binding.HasPolicy() {
			continue
		}
		if key.IntegrationID == builtIn && !slices.Contains(builtInNames, key.ID) {
			return noSuchFunction(key, builtInNames)
		}
		undefined := slices.ContainsFunc(missing, func(m toolbox.Missing) bool {
			return m.Tool == key.IntegrationID && m.Err.Reason == toolbox.ReasonNoDefinition
		})
		if !undefined || definition.OffersWhole(key.IntegrationID) {
			continue
		}
		for _, tool := range offered {
			alike := tool.Name == key.ID || suggest.Closest(key.IntegrationID, []string{tool.Tool}) != "" && suggest.Closest(key.ID, []string{tool.Name}) != ""
			if listed := slices.ContainsFunc(definition.Tools, func(other api.ToolBinding) bool {
				return other.ToolKey == api.ToolKey{IntegrationID: tool.Tool, ID: tool.Name}
			}); alike && !listed {
				return exitcode.New(exitcode.Validation, "policy_unmatched", "The body sets a policy on %s.%s, whose tool is not defined, and would offer %s.%s without one. Nothing was run.",
					key.IntegrationID, key.ID, tool.Tool, tool.Name).
					WithHint("Correct its toolKey in definition.tools. If they are two tools, give %s.%s an entry of its own.", tool.Tool, tool.Name)
			}
		}
	}
	return nil
}

func noSuchFunction(key api.ToolKey, functions []string) error {
	return exitcode.New(exitcode.Validation, "policy_unmatched", "The body sets a policy on %s.%s, which that tool does not have. Nothing was run.", key.IntegrationID, key.ID).
		WithHint("%sCorrect its entry in definition.tools.", suggest.Sentence(key.ID, functions))
}
