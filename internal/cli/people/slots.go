package people

import (
	"cmp"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type slotInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
	Slot  string `arg:"slot" help:"The name of one of its body's slots."`
}

type bindSlotInput struct {
	slotInput
	Participant string `flag:"participant,p" help:"Reach this participant, by id or display name."`
	Role        string `flag:"role" help:"Reach whoever on the roster has this role."`
	Queue       bool   `flag:"queue" help:"Tell nobody: requests wait in agents approvals and agents consults."`
}

// UnboundSlot is a slot that reaches nobody any more.
type UnboundSlot struct {
	Agent string `json:"agent"`
	Slot  string `json:"slot"`
	Bound bool   `json:"bound"`
}

func slotCommands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents slots", Summary: "Bind an agent's named contacts."},
		command.Spec[agentInput, []api.SlotState]{
			Path: "agents slots list", Summary: "List contacts and bindings.", Effect: command.Read, Text: printSlots,
			Examples: example("fruxon agents slots list assistant", "See which are unbound"), IDs: command.Each(func(s api.SlotState) string { return s.Name }),
			Run: func(c *command.Call, in agentInput) ([]api.SlotState, error) {
				return command.Do(c, api.ListSlots, api.AgentRef(in))
			},
		},
		command.Spec[bindSlotInput, api.SlotBinding]{
			Path: "agents slots bind", Summary: "Set whom a contact reaches.", Effect: command.Write, Run: bindSlot,
			Help:     "The deployed revision or your draft must declare the slot. The binding holds for every revision.",
			Examples: example("fruxon agents slots bind desk manager --participant Dana", "Send the manager's messages to a person"),
			Text: func(p *render.Printer, b api.SlotBinding) {
				p.Line("%s now reaches %s.", b.SlotName, cmp.Or(b.ParticipantID, b.Role, "the queue"))
			},
		},
		command.Spec[slotInput, UnboundSlot]{
			Path: "agents slots unbind", Summary: "Clear a contact.", Effect: command.Destructive, Run: unbindSlot,
			Examples: example("fruxon agents slots unbind desk manager --yes", "Leave the contact with nobody"),
			Confirm: func(in slotInput) string {
				return fmt.Sprintf("The contact %s of %s will reach nobody until it is bound again.", in.Slot, in.Agent)
			},
			Text: func(p *render.Printer, u UnboundSlot) { p.Line("%s reaches nobody.", u.Slot) },
		},
	}
}

func bindSlot(c *command.Call, in bindSlotInput) (api.SlotBinding, error) {
	var targets []api.SlotTarget
	if in.Participant != "" {
		targets = append(targets, api.SlotTarget{BindingType: api.ToParticipant, ParticipantID: in.Participant})
	}
	if in.Role != "" {
		targets = append(targets, api.SlotTarget{BindingType: api.ToRole, Role: in.Role})
	}
	if in.Queue {
		targets = append(targets, api.SlotTarget{BindingType: api.ToQueue})
	}
	if len(targets) != 1 {
		return api.SlotBinding{}, exitcode.New(exitcode.Validation, "invalid_binding", "A slot is bound to exactly one target.").WithHint("Pass one of --participant, --role and --queue.")
	}
	bound, err := command.Do(c, api.BindSlot, api.SlotPayload{SlotRef: api.SlotRef(in.slotInput), Body: targets[0]})
	if err != nil || in.Role == "" {
		return bound, err
	}
	if roster, err := listAll(c, api.ListRoster, in.Agent); err == nil && !slices.ContainsFunc(roster, func(e api.RosterEntry) bool { return !e.Disabled && api.HasName(e.Roles, in.Role) }) {
		c.Notice(command.Notice{Reason: "role_unheld", Message: fmt.Sprintf("Nobody on the roster has the role %q yet.", in.Role), Hint: "Give it to someone with fruxon participants roster."})
	}
	return bound, nil
}

func unbindSlot(c *command.Call, in slotInput) (UnboundSlot, error) {
	// The route accepts any name, which would hide a mistyped one.
	slots, err := command.Do(c, api.ListSlots, api.AgentRef{Agent: in.Agent})
	if err == nil && !slices.ContainsFunc(slots, func(s api.SlotState) bool { return s.Name == in.Slot }) {
		err = exitcode.New(exitcode.NotFound, "slot_not_found", "The agent %s has no slot %q.", in.Agent, in.Slot).WithHint("fruxon agents slots list %s shows those that it has.", in.Agent)
	}
	if err == nil {
		_, err = command.Do(c, api.UnbindSlot, api.SlotRef(in))
	}
	return UnboundSlot{Agent: in.Agent, Slot: in.Slot}, err
}

func printSlots(p *render.Printer, slots []api.SlotState) {
	p.Table([]string{"slot", "binding", "target", "orphaned"}, command.Each(func(s api.SlotState) render.Row {
		return render.Row{s.Name, cmp.Or(s.BindingType, "unbound"), cmp.Or(s.ParticipantID, s.Role), s.Orphaned}
	})(slots))
}
