package people

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/webhook"
	"fruxon/internal/base/document"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// File is what a *.participant.yaml holds.
type File struct {
	api.ParticipantFields
	Bindings map[string]FileBinding `json:"bindings,omitempty"` // By agent id. Other bindings stay, unless agentIds is given.
}

// FileBinding is a participant's place with one agent.
type FileBinding struct {
	api.RosterPolicy
	Slots []string `json:"slots,omitempty"` // The agent's contacts that reach this participant.
}

// plan is the way from a participant as it is to its file.
type plan struct {
	call    *command.Call
	file    File
	coming  map[string]api.Body
	current api.Participant // Its ID is empty until it exists.
	changes []string
	steps   []func() error
}

// PlanFile checks a participant file against the workspace, and changes nothing
// until do is called. id is its display name, by which it is matched.
// The agents in coming will have those bodies by then.
func PlanFile(c *command.Call, file *document.Document, coming map[string]api.Body) (id string, exists bool, changes []string, do func() error, err error) {
	p := &plan{call: c, coming: coming}
	if p.file, err = decode[File](file); err != nil {
		return "", false, nil, nil, err
	}
	if err := p.build(); err != nil {
		fault := *exitcode.From(err)
		fault.Message = file.Name + ": " + fault.Message
		return "", false, nil, nil, &fault
	}
	return strings.TrimSpace(*p.file.DisplayName), p.current.ID != "", p.changes, p.do, nil
}

func (p *plan) do() error {
	for _, step := range p.steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) build() error {
	name := *cmp.Or(p.file.DisplayName, new(string))
	if err := api.CheckName("displayName", name); err != nil {
		return err
	}
	var err error
	if p.current, err = command.Do(p.call, api.GetParticipant, api.ParticipantRef{Participant: name}); err != nil && !exitcode.Is(err, exitcode.NotFound) {
		return err
	}
	bound := slices.Sorted(maps.Keys(p.file.Bindings))
	if p.file.AgentIDs != nil {
		p.file.AgentIDs = append(p.file.AgentIDs, bound...)
	}
	wanted, err := p.file.Onto(p.current)
	if err != nil {
		return err
	}
	for _, agent := range slices.Concat(bound, p.file.AgentIDs, []string{wanted.RelatedAgentID}) {
		if _, known := p.coming[agent]; agent != "" && !known {
			if _, err := command.Do(p.call, api.GetAgent, api.AgentRef{Agent: agent}); err != nil {
				return err
			}
		}
	}
	for _, address := range p.file.Addresses {
		if _, err := webhook.Origin(address.Address); address.IsWebhook() && err != nil {
			return err
		}
	}
	p.planFields(wanted)
	for _, agent := range bound {
		if err := p.planBinding(agent, p.file.Bindings[agent]); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) planFields(wanted api.Participant) {
	old := p.current
	same := map[string]bool{
		"displayName": old.DisplayName == wanted.DisplayName, "description": old.Description == wanted.Description, "email": old.Email == wanted.Email,
		"area": old.Area == wanted.Area, "relatedAgentId": old.RelatedAgentID == wanted.RelatedAgentID, "consultAllowed": old.ConsultAllowed == wanted.ConsultAllowed,
		"expertise": slices.Equal(old.Expertise, wanted.Expertise), "agentIds": slices.Equal(old.AgentIDs, wanted.AgentIDs),
		"addresses": p.file.Addresses == nil || slices.EqualFunc(p.file.Addresses, old.Addresses, func(given, stored api.Address) bool { return given.Keeps(old.ID, stored) }),
	}
	maps.DeleteFunc(same, func(_ string, unchanged bool) bool { return unchanged })
	if p.changes = slices.Sorted(maps.Keys(same)); len(p.changes) > 0 {
		p.steps = append(p.steps, p.save)
	}
}

func (p *plan) save() (err error) {
	request := api.ParticipantRequest{ParticipantFields: p.file.ParticipantFields}
	if p.current.ID == "" {
		p.current, err = command.Do(p.call, api.CreateParticipant, api.Payload[api.ParticipantRequest]{Body: request})
	} else {
		p.current, err = command.Do(p.call, api.UpdateParticipant, api.ParticipantPayload{ParticipantRef: api.ParticipantRef{Participant: p.current.ID}, Body: request})
	}
	// What apply prints ends up in CI logs.
	if p.current.SigningSecret != "" {
		p.call.Notice(command.Notice{
			Reason: "signing_secret_withheld", Message: "The webhook of " + p.current.DisplayName + " got a signing secret, which apply does not show.",
			Hint: "To verify its requests, set your own with fruxon participants update " + p.current.ID + " --stdin.",
		})
	}
	return err
}

func (p *plan) planBinding(agent string, binding FileBinding) error {
	var roster []api.RosterEntry
	var slots []api.SlotState
	var err error
	if slices.Contains(p.current.AgentIDs, agent) {
		if roster, err = listAll(p.call, api.ListRoster, agent); err == nil {
			slots, err = command.Do(p.call, api.ListSlots, api.AgentRef{Agent: agent})
		}
	}
	if err != nil {
		return err
	}
	var old api.RosterPolicy
	at := slices.IndexFunc(roster, func(e api.RosterEntry) bool { return e.ParticipantID == p.current.ID })
	if at >= 0 {
		old = api.RosterPolicy{Roles: roster[at].Roles, DefaultForRoles: roster[at].DefaultForRoles, ConsultAllowed: &roster[at].ConsultAllowed, MaxUrgency: roster[at].MaxUrgency}
	}
	wanted, err := binding.Onto(old)
	if err != nil {
		return err
	}
	// An entry's consultAllowed may be the participant's own, which is about to change.
	inherits := binding.ConsultAllowed != nil && slices.Contains(p.changes, "consultAllowed")
	if at < 0 || inherits || !slices.Equal(old.Roles, wanted.Roles) || !slices.Equal(old.DefaultForRoles, wanted.DefaultForRoles) || *old.ConsultAllowed != *wanted.ConsultAllowed || old.MaxUrgency != wanted.MaxUrgency {
		p.add("bindings."+agent, func() error {
			request := api.BindingPayload{BindingRef: api.BindingRef{Participant: p.current.ID, Agent: agent}}
			_, err := command.Do(p.call, api.BindParticipant, request)
			if request.Body = binding.RosterPolicy; err == nil {
				_, err = command.Do(p.call, api.SetRosterPolicy, request)
			}
			return err
		})
	}
	for _, slot := range binding.Slots {
		if !slices.ContainsFunc(slots, func(s api.SlotState) bool { return s.Name == slot && s.ParticipantID == p.current.ID }) {
			if err := p.checkDeclared(agent, slot); err != nil {
				return err
			}
			p.add("bindings."+agent+".slots."+slot, func() error {
				_, err := command.Do(p.call, api.BindSlot, api.SlotPayload{SlotRef: api.SlotRef{Agent: agent, Slot: slot}, Body: api.SlotTarget{BindingType: api.ToParticipant, ParticipantID: p.current.ID}})
				return err
			})
		}
	}
	return nil
}

// checkDeclared fails unless the agent will have the slot when its binding is made.
func (p *plan) checkDeclared(agent, slot string) error {
	body, isComing := p.coming[agent]
	names := command.Each(func(declared api.Slot) string { return declared.Name })(body.Slots)
	if !isComing {
		states, err := command.Do(p.call, api.ListSlots, api.AgentRef{Agent: agent})
		if err != nil {
			return err
		}
		declared := slices.DeleteFunc(states, func(state api.SlotState) bool { return state.Orphaned })
		names = command.Each(func(state api.SlotState) string { return state.Name })(declared)
	}
	if slices.Contains(names, slot) {
		return nil
	}
	return api.UndeclaredSlot(agent, slot, names)
}

func (p *plan) add(change string, step func() error) {
	p.changes, p.steps = append(p.changes, change), append(p.steps, step)
}
