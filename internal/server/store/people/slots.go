package people

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const anyKind = "ANY"

// Slots returns the declared slots with their bindings, and then the orphans.
func (s Store) Slots(ctx context.Context, who api.Principal, agent string, declared []api.Slot) ([]api.SlotState, error) {
	states := make([]api.SlotState, len(declared))
	for i, slot := range declared {
		states[i] = api.SlotState{Name: slot.Name, DisplayName: slot.DisplayName, Description: slot.Description, RequiredKind: cmp.Or(slot.RequiredKind, anyKind)}
	}
	bindings, err := db.All(ctx, s.DB, scanDocument[api.SlotBinding], "SELECT document FROM slot_bindings WHERE workspace = $1 AND agent = $2 ORDER BY slot", who.Workspace, agent)
	for _, binding := range bindings {
		at := slices.IndexFunc(states, func(state api.SlotState) bool { return state.Name == binding.SlotName })
		if at < 0 {
			at, states = len(states), append(states, api.SlotState{Name: binding.SlotName, Orphaned: true})
		}
		state := &states[at]
		state.Bound, state.BindingType, state.ParticipantID, state.Role = true, binding.BindingType, binding.ParticipantID, binding.Role
	}
	return states, err
}

// BindSlot sets whom one of the declared slots reaches.
func (s Store) BindSlot(ctx context.Context, who api.Principal, request api.SlotPayload, declared []api.Slot) (api.SlotBinding, error) {
	var names []string
	for _, slot := range declared {
		names = append(names, slot.Name)
	}
	binding := api.SlotBinding{AgentID: request.Agent, SlotName: request.Slot, SlotTarget: api.SlotTarget{BindingType: request.Body.BindingType}}
	at := slices.Index(names, request.Slot)
	if at < 0 {
		return binding, api.UndeclaredSlot(request.Agent, request.Slot, names)
	}
	var participant *string
	var err error
	kind := api.Person // A role or the queue stands for one.
	switch binding.BindingType {
	case api.ToParticipant:
		var p stored
		p, err = s.find(ctx, who, request.Body.ParticipantID)
		binding.ParticipantID, participant, kind = p.ID, &p.ID, p.Kind
	case api.ToRole:
		binding.Role, err = strings.TrimSpace(request.Body.Role), api.CheckName("role", request.Body.Role)
	case api.ToQueue:
	default:
		err = exitcode.New(exitcode.Validation, "invalid_binding", "There is no bindingType %q.", binding.BindingType).WithHint("It is PARTICIPANT, ROLE or QUEUE.")
	}
	if err != nil {
		return binding, err
	}
	if required := strings.ToUpper(cmp.Or(declared[at].RequiredKind, anyKind)); required != anyKind && required != string(kind) {
		return binding, exitcode.New(exitcode.Validation, "slot_kind_mismatch", "The slot %s takes only a participant of kind %s.", request.Slot, required).
			WithHint("fruxon participants list --kind %s shows them.", required)
	}
	_, err = s.DB.ExecContext(ctx, "INSERT INTO slot_bindings VALUES ($1, $2, $3, $4, $5) ON CONFLICT (workspace, agent, slot) DO UPDATE SET participant = $4, document = $5",
		who.Workspace, request.Agent, request.Slot, participant, db.JSON(binding))
	return binding, err
}

// UnbindSlot removes a slot's binding, if it has one.
func (s Store) UnbindSlot(ctx context.Context, who api.Principal, ref api.SlotRef) (api.None, error) {
	_, err := s.DB.ExecContext(ctx, "DELETE FROM slot_bindings WHERE workspace = $1 AND agent = $2 AND slot = $3", who.Workspace, ref.Agent, ref.Slot)
	return api.None{}, err
}
