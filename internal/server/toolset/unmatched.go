package toolset

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/tool/catalog"
)

// A policy whose name matches no function is refused, as the function that it was meant for would be offered without it.

const reasonUnmatched = "policy_unmatched"

// checkDeclared holds the policies that name a tool to its functions, and returns what the run goes without.
func checkDeclared(run *runner.Run, name string, found Found) (missing []runner.MissingTool, err error) {
	if found.Missing != nil {
		return []runner.MissingTool{{Name: name, Cause: found.Missing}}, nil //nolint:nilerr // The run goes on without it.
	}
	var functions []string
	for _, function := range found.Tool.Functions() {
		functions = append(functions, function.Name)
	}
	for _, demanded := range run.Input.Rights.Approvals[name] {
		if demanded != api.Everyone && !slices.Contains(functions, demanded) {
			return nil, exitcode.New(exitcode.Validation, reasonUnmatched,
				"A grant demands approval for %s.%s, which that tool does not have. Nothing was run.", name, demanded).
				WithHint("%sAsk an admin to correct it with fruxon grants add.", suggest.Sentence(demanded, functions))
		}
	}
	definition := run.Body.Definition
	for _, binding := range definition.Tools {
		key := binding.ToolKey
		if key.IntegrationID != name || slices.Contains(functions, key.ID) {
			continue
		}
		if definition.OffersWhole(name) && binding.HasPolicy() {
			return nil, noSuchFunction(key, functions)
		}
		cause := exitcode.New(exitcode.NotFound, "no_function", "The tool %s has no function %q.", name, key.ID).
			WithHint("%sfruxon tools list %s shows those that it has.", suggest.Sentence(key.ID, functions), name)
		missing = append(missing, runner.MissingTool{Name: name + "__" + key.ID, Cause: cause})
	}
	return missing, nil
}

// checkPolicies finds a misspelt built-in function, and a misspelt tool.
func checkPolicies(definition api.Definition, set *runner.Toolset) error {
	for _, binding := range definition.Tools {
		key := binding.ToolKey
		if !binding.HasPolicy() {
			continue
		}
		if key.IntegrationID == api.BuiltInTools && !slices.Contains(api.BuiltInFunctions(), key.ID) {
			return noSuchFunction(key, api.BuiltInFunctions())
		}
		undefined := slices.ContainsFunc(set.Missing, func(missing runner.MissingTool) bool {
			return missing.Name == key.IntegrationID && missing.Cause.Reason == catalog.ReasonNoDefinition
		})
		if !undefined || definition.OffersWhole(key.IntegrationID) {
			continue
		}
		for _, offered := range set.Functions {
			meant := api.ToolKey{IntegrationID: offered.Tool, ID: offered.Name}
			listed := slices.ContainsFunc(definition.Tools, func(other api.ToolBinding) bool { return other.ToolKey == meant })
			if !listed && resembles(key, meant) {
				return meantForAnother(key, meant)
			}
		}
	}
	return nil
}

func resembles(written, real api.ToolKey) bool {
	near := func(word, other string) bool { return suggest.Closest(word, []string{other}) != "" }
	return written.ID == real.ID || near(written.IntegrationID, real.IntegrationID) && near(written.ID, real.ID)
}

func meantForAnother(written, meant api.ToolKey) error {
	return exitcode.New(exitcode.Validation, reasonUnmatched,
		"The body sets a policy on %s.%s, whose tool is not defined, and would offer %s.%s without one. Nothing was run.",
		written.IntegrationID, written.ID, meant.IntegrationID, meant.ID).
		WithHint("Correct its toolKey in definition.tools. If they are two tools, give %s.%s an entry of its own.", meant.IntegrationID, meant.ID)
}

func noSuchFunction(key api.ToolKey, functions []string) error {
	return exitcode.New(exitcode.Validation, reasonUnmatched,
		"The body sets a policy on %s.%s, which that tool does not have. Nothing was run.", key.IntegrationID, key.ID).
		WithHint("%sCorrect its entry in definition.tools.", suggest.Sentence(key.ID, functions))
}
