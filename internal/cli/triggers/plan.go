package triggers

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Plan is what a trigger's file would do to the workspace.
type Plan struct {
	Name    string
	Exists  bool
	Changes []string

	id       string
	given    api.NewTrigger
	settings api.TriggerChanges
	bindings []api.TriggerBinding
}

// PlanFile checks a file, and changes nothing. coming holds the agents that are applied before it.
func PlanFile(c *command.Call, file *document.Document, coming map[string]api.Body) (Plan, error) {
	given, err := read(c, file)
	if err != nil {
		return Plan{}, err
	}
	for _, binding := range given.Bindings {
		if _, known := coming[binding.AgentID]; known {
			continue
		}
		if _, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: binding.AgentID}); exitcode.Is(err, exitcode.NotFound) {
			return Plan{}, exitcode.New(exitcode.Validation, "unknown_agent", "There is no agent %q to bind.", binding.AgentID).WithHint("Apply its file too, or correct the agentId.")
		} else if err != nil {
			return Plan{}, err
		}
	}
	noteGaps(c, given.DisplayName, given.Bindings, coming)
	all, err := command.Do(c, api.ListTriggers, api.None{})
	if err != nil {
		return Plan{}, err
	}
	old, exists, err := named(all, given.DisplayName)
	plan := Plan{Name: given.DisplayName, Exists: exists, id: old.ID, given: given}
	if err != nil || !exists {
		return plan, err
	}
	if old.Kind != given.Kind {
		return plan, trigger.KindIsFixed(old.TriggerSettings)
	}
	plan.compareSettings(old)
	if err := plan.compareBindings(c, old); err != nil {
		return plan, err
	}
	for _, agent := range old.AgentIDs {
		if _, listed := bindingOf(given.Bindings, agent); !listed {
			c.Notice(command.Notice{
				Reason: "binding_kept", Message: fmt.Sprintf("The trigger %q still runs %s, which its file does not list.", old.DisplayName, agent),
				Hint: fmt.Sprintf("fruxon triggers unbind %s %s --yes removes it.", old.ID, agent),
			})
		}
	}
	return plan, nil
}

func (p *Plan) compareSettings(old api.Trigger) {
	wanted := p.given.TriggerSettings
	if wanted.Active == nil {
		wanted.Active = old.Active // A trigger that someone switched off stays off.
	}
	before := fieldsOf(old.TriggerSettings)
	p.settings = fieldsOf(wanted)
	for name, value := range before {
		if p.settings[name] == nil {
			p.settings[name] = json.RawMessage("null")
		} else if jsontext.Equal(value, p.settings[name]) {
			delete(p.settings, name)
		}
	}
	p.Changes = slices.Sorted(maps.Keys(p.settings))
}

func (p *Plan) compareBindings(c *command.Call, old api.Trigger) error {
	for _, binding := range p.given.Bindings {
		binding.ParameterMappings = append([]api.ParameterMapping{}, binding.ParameterMappings...)
		same, err := isStored(c, old, binding)
		if err != nil {
			return err
		}
		if !same {
			p.bindings = append(p.bindings, binding)
		}
	}
	if p.bindings != nil {
		p.Changes = append(p.Changes, "bindings")
	}
	return nil
}

// isStored asks the workspace about a binding that it shows masked.
func isStored(c *command.Call, old api.Trigger, binding api.TriggerBinding) (bool, error) {
	shown, bound := bindingOf(old.Bindings, binding.AgentID)
	same := bound && jsontext.Equal(jsontext.Of(shown), jsontext.Of(binding))
	if same || !slices.ContainsFunc(shown.ParameterMappings, trigger.IsMasked) {
		return same, nil
	}
	compared, err := command.Do(c, api.CompareBinding, api.TriggerBindingPayload{
		TriggerBindingRef: api.TriggerBindingRef{Trigger: old.ID, Agent: binding.AgentID},
		Body:              api.TriggerMappings{ParameterMappings: binding.ParameterMappings},
	})
	if err == nil || !exitcode.Is(err, exitcode.Auth) {
		return compared.Same, err
	}
	c.Notice(command.Notice{
		Reason: "secret_not_compared", Message: fmt.Sprintf("This key may not compare the secrets of the trigger %q.", old.DisplayName),
		Hint: "Use a key that may change the trigger to learn whether they differ.",
	})
	masked := trigger.MaskLike(binding.ParameterMappings, shown.ParameterMappings)
	return jsontext.Equal(jsontext.Of(masked), jsontext.Of(shown.ParameterMappings)), nil
}

func fieldsOf(settings api.TriggerSettings) (fields api.TriggerChanges) {
	_ = json.Unmarshal(jsontext.Of(settings), &fields) // A struct is always an object.
	return fields
}

// CarryOut makes the changes, and returns the key of a webhook that it created.
func (p Plan) CarryOut(c *command.Call) (webhookKey string, err error) {
	if !p.Exists {
		created, err := command.Do(c, api.CreateTrigger, api.TriggerCreation{Body: p.given})
		return created.WebhookKey, err
	}
	if len(p.settings) > 0 {
		_, err = command.Do(c, api.UpdateTrigger, api.TriggerPayload[api.TriggerChanges]{Trigger: p.id, Body: p.settings})
	}
	for i := 0; i < len(p.bindings) && err == nil; i++ {
		ref := api.TriggerBindingRef{Trigger: p.id, Agent: p.bindings[i].AgentID}
		_, err = command.Do(c, api.BindTrigger, api.TriggerBindingPayload{TriggerBindingRef: ref, Body: api.TriggerMappings{ParameterMappings: p.bindings[i].ParameterMappings}})
	}
	return "", err
}
