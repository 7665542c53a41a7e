package triggers

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type bindingInput struct {
	triggerInput
	Agent string `arg:"agent" help:"The agent's id."`
}

type bindInput struct {
	bindingInput
	Map   []string `flag:"map" value:"NAME=PATH" help:"Take a parameter from a path such as payload.text, or from a template with {{paths}}."`
	Set   []string `flag:"set" value:"NAME=VALUE" help:"Give a parameter a fixed value."`
	Unset []string `flag:"unset" value:"NAME" help:"Drop a parameter's mapping."`
}

func bindCommand() command.Command {
	return command.Spec[bindInput, api.BoundTrigger]{
		Path: "triggers bind", Summary: "Have a trigger run an agent.", Effect: command.Write, Run: bind,
		Help:     "Mappings that are not named stay as they are.",
		Examples: []command.Example{{Command: "fruxon triggers bind tickets assistant --map user_query=payload.text", Description: "Pass the event's text to the agent"}},
		Text:     func(p *render.Printer, bound api.BoundTrigger) { printBinding(p, bound.TriggerBinding) },
	}
}

func (in bindInput) mappings() ([]api.ParameterMapping, error) {
	var mappings []api.ParameterMapping
	for i, pair := range slices.Concat(in.Map, in.Set) {
		name, value, paired := strings.Cut(pair, "=")
		if !paired || name == "" {
			return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not NAME=VALUE.", pair).WithHint("Write --map name=payload.path or --set name=value.")
		}
		kind := api.PathMapping
		if i >= len(in.Map) {
			kind = api.LiteralMapping
		} else if strings.Contains(value, "{{") {
			kind = api.TemplateMapping
		}
		mappings = append(mappings, api.ParameterMapping{ParameterName: name, Kind: kind, Value: jsontext.Of(value)})
	}
	return mappings, nil
}

func bind(c *command.Call, in bindInput) (bound api.BoundTrigger, err error) {
	given, err := in.mappings()
	if err != nil {
		return bound, err
	}
	found, err := in.find(c)
	if err != nil {
		return bound, err
	}
	request := api.TriggerBindingPayload{TriggerBindingRef: api.TriggerBindingRef{Trigger: found.ID, Agent: in.Agent}}
	if len(given)+len(in.Unset) > 0 {
		kept := []api.ParameterMapping{}
		binding, _ := bindingOf(found.Bindings, in.Agent)
		for _, old := range binding.ParameterMappings {
			replaced := slices.ContainsFunc(given, func(m api.ParameterMapping) bool { return m.ParameterName == old.ParameterName })
			if !replaced && !slices.Contains(in.Unset, old.ParameterName) {
				kept = append(kept, old)
			}
		}
		request.Body.ParameterMappings = append(kept, given...)
	}
	if bound, err = command.Do(c, api.BindTrigger, request); err == nil {
		noteGaps(c, found.DisplayName, []api.TriggerBinding{bound.TriggerBinding}, nil)
	}
	return bound, err
}

func bindingOf(bindings []api.TriggerBinding, agent string) (api.TriggerBinding, bool) {
	if at := slices.IndexFunc(bindings, func(b api.TriggerBinding) bool { return b.AgentID == agent }); at >= 0 {
		return bindings[at], true
	}
	return api.TriggerBinding{}, false
}

// noteGaps warns of bindings that would fail when fired. coming holds bodies that are about to be deployed.
func noteGaps(c *command.Call, name string, bindings []api.TriggerBinding, coming map[string]api.Body) {
	for _, binding := range bindings {
		body, known := coming[binding.AgentID]
		if !known {
			var err error
			if body, err = deployedBody(c, binding.AgentID); err != nil {
				failure := exitcode.From(err)
				c.Notice(command.Notice{Reason: failure.Reason, Message: failure.Message, Hint: failure.Hint})
				continue
			}
		}
		for _, gap := range trigger.Gaps(name, binding, body.ParametersMetadata) {
			c.Notice(command.Notice{Reason: gap.Code, Message: gap.Message, Hint: gap.Hint})
		}
	}
}

func deployedBody(c *command.Call, id string) (api.Body, error) {
	agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: id})
	if err != nil {
		return api.Body{}, err
	}
	if agent.CurrentRevision == 0 {
		return api.Body{}, api.NotDeployed(id)
	}
	revision, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: id, Revision: agent.CurrentRevision})
	if err != nil {
		return api.Body{}, err
	}
	return api.ParseBody(revision.Body)
}

// Unbound is a binding that was removed.
type Unbound struct {
	Trigger string `json:"trigger"`
	Agent   string `json:"agent"`
	Unbound bool   `json:"unbound"`
}

func unbindCommand() command.Command {
	return command.Spec[bindingInput, Unbound]{
		Path: "triggers unbind", Summary: "Stop a trigger running an agent.", Effect: command.Destructive,
		Examples: []command.Example{{Command: "fruxon triggers unbind tickets assistant --yes", Description: "Remove the binding and its mappings"}},
		Confirm: func(in bindingInput) string {
			return fmt.Sprintf("This stops the trigger %s running %s, and drops the mappings.", in.Trigger, in.Agent)
		},
		Run: func(c *command.Call, in bindingInput) (Unbound, error) {
			found, err := in.find(c)
			if err != nil {
				return Unbound{}, err
			}
			// The route accepts a binding that is not there, which would hide a mistyped agent.
			if !slices.Contains(found.AgentIDs, in.Agent) {
				return Unbound{}, trigger.NotBound(found, in.Agent)
			}
			_, err = command.Do(c, api.UnbindTrigger, api.TriggerBindingRef{Trigger: found.ID, Agent: in.Agent})
			return Unbound{Trigger: found.ID, Agent: in.Agent, Unbound: true}, err
		},
		Text: func(p *render.Printer, u Unbound) { p.Line("The trigger no longer runs %s.", u.Agent) },
	}
}
