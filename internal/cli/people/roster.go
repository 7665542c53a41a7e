package people

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type bindingInput struct {
	Participant string `arg:"participant" help:"Its id or display name."`
	Agent       string `arg:"agent" help:"The agent's id."`
}

type policyInput struct {
	bindingInput
	fileInput
}

// Unbound is a participant that was taken off a roster.
type Unbound struct {
	Participant string `json:"participant"`
	Agent       string `json:"agent"`
	Unbound     bool   `json:"unbound"`
}

func rosterCommands() []command.Command {
	return []command.Command{
		command.Spec[bindingInput, api.RosterEntry]{
			Path: "participants bind", Summary: "Put a participant on a roster.", Effect: command.Write, Text: printEntry,
			Help:     "It can then talk to the agent. The agent can ask it if it is an agent, or has consultAllowed.",
			Examples: example("fruxon participants bind Dana assistant", "Let a person talk to an agent"),
			Run: func(c *command.Call, in bindingInput) (api.RosterEntry, error) {
				return command.Do(c, api.BindParticipant, api.BindingPayload{BindingRef: api.BindingRef(in)})
			},
		},
		command.Spec[bindingInput, Unbound]{
			Path: "participants unbind", Summary: "Take a participant off a roster.", Effect: command.Destructive,
			Examples: example("fruxon participants unbind Dana assistant --yes", "Part a person and an agent"),
			Confirm: func(in bindingInput) string {
				return fmt.Sprintf("This removes %s from the consult roster of %s, with its roles and pins there.", in.Participant, in.Agent)
			},
			Run: func(c *command.Call, in bindingInput) (Unbound, error) {
				_, err := command.Do(c, api.UnbindParticipant, api.BindingRef(in))
				return Unbound{in.Participant, in.Agent, true}, err
			},
			Text: func(p *render.Printer, u Unbound) { p.Line("%s is off the roster of %s.", u.Participant, u.Agent) },
		},
		command.Spec[policyInput, api.RosterEntry]{
			Path: "participants roster", Summary: "Set a participant's roles.", Effect: command.Write, Body: api.RosterPolicy{}, Text: printEntry,
			Examples: example("fruxon participants roster Dana assistant --file roles.yaml", "Set her roles, and whether she may be asked"),
			Run: func(c *command.Call, in policyInput) (api.RosterEntry, error) {
				policy, err := readBody[api.RosterPolicy](c, in.fileInput)
				if err != nil {
					return api.RosterEntry{}, err
				}
				return command.Do(c, api.SetRosterPolicy, api.BindingPayload{BindingRef: api.BindingRef(in.bindingInput), Body: policy})
			},
		},
		command.Spec[agentInput, []api.RosterEntry]{
			Path: "agents roster", Summary: "List an agent's participants.", Effect: command.Read, Text: printRoster,
			Examples: example("fruxon agents roster assistant", "See whom it can ask"), IDs: command.Each(func(e api.RosterEntry) string { return e.ParticipantID }),
			Run: func(c *command.Call, in agentInput) ([]api.RosterEntry, error) {
				return listAll(c, api.ListRoster, in.Agent)
			},
		},
	}
}

func printRoster(p *render.Printer, entries []api.RosterEntry) {
	p.Table([]string{"participant", "name", "kind", "roles", "can be asked"}, command.Each(func(e api.RosterEntry) render.Row {
		return render.Row{e.ParticipantID, e.DisplayName, e.Kind, strings.Join(e.Roles, ", "), e.Advises()}
	})(entries))
}

func printEntry(p *render.Printer, entry api.RosterEntry) { printRoster(p, []api.RosterEntry{entry}) }
