package triggers

import (
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/exitcode"
)

// Checks audits the triggers that are bound to an agent against its body.
func Checks(c *command.Call, agent string, body api.Body) []checks.Check {
	all, err := command.Do(c, api.ListTriggers, api.None{})
	if err != nil {
		return []checks.Check{{Title: "Triggers", Status: checks.Skip, Detail: exitcode.From(err).Message, Hint: exitcode.From(err).Hint}}
	}
	var found []checks.Check
	for _, t := range all {
		at := slices.IndexFunc(t.Bindings, func(b api.TriggerBinding) bool { return b.AgentID == agent })
		if at < 0 {
			continue
		}
		check := checks.Check{Title: "Trigger " + t.DisplayName, Status: checks.OK, Detail: fmt.Sprintf("This %s trigger maps every required parameter.", t.Kind)}
		gaps := trigger.Gaps(t.DisplayName, t.Bindings[at], body.ParametersMetadata)
		if len(gaps) == 0 {
			found = append(found, check)
		}
		if check.Status = checks.Fail; !t.IsActive() {
			check.Status = checks.Warn
		}
		for _, gap := range gaps {
			check.Code, check.Detail, check.Hint = gap.Code, gap.Message, gap.Hint
			found = append(found, check)
		}
	}
	if found == nil {
		return []checks.Check{{
			Title: "Triggers", Status: checks.Warn, Code: "no_trigger", Detail: "No trigger is bound, so the agent runs only when it is asked to.",
			Hint: "If it should run by itself: fruxon triggers bind TRIGGER " + agent,
		}}
	}
	return found
}
