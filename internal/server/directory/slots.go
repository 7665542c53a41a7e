package directory

import (
	"context"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
)

// Slots lists an agent's contacts with their bindings.
func (d Directory) Slots(ctx context.Context, who api.Principal, ref api.AgentRef) ([]api.SlotState, error) {
	declared, err := d.declaredSlots(ctx, who, ref.Agent)
	if err != nil {
		return nil, err
	}
	return d.Stores.People.Slots(ctx, who, ref.Agent, declared)
}

// BindSlot sets whom a contact reaches.
func (d Directory) BindSlot(ctx context.Context, who api.Principal, request api.SlotPayload) (api.SlotBinding, error) {
	declared, err := d.declaredSlots(ctx, who, request.Agent)
	if err != nil {
		return api.SlotBinding{}, err
	}
	return d.Stores.People.BindSlot(ctx, who, request, declared)
}

// declaredSlots joins those of the deployed revision and of the caller's draft, so that a slot can be bound before it goes live.
func (d Directory) declaredSlots(ctx context.Context, who api.Principal, id string) ([]api.Slot, error) {
	agent, err := d.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	if err != nil {
		return nil, err
	}
	deployed, err := d.Stores.Revision(ctx, who, api.RevisionRef{Agent: id, Revision: agent.CurrentRevision})
	if err != nil {
		return nil, err
	}
	declared := addSlots(nil, deployed.Body)
	base, err := d.Stores.Drafts.LatestBase(ctx, who, id)
	if err != nil || base == nil {
		return declared, err
	}
	draft, err := d.Stores.Drafts.Get(ctx, who, api.RevisionRef{Agent: id, Revision: *base})
	if err != nil || draft == nil {
		return declared, err
	}
	return addSlots(declared, draft.HeadData), nil
}

func addSlots(declared []api.Slot, raw json.RawMessage) []api.Slot {
	var body api.Body
	_ = json.Unmarshal(raw, &body) // A draft need not be valid.
	for _, slot := range body.Slots {
		if !slices.ContainsFunc(declared, func(known api.Slot) bool { return known.Name == slot.Name }) {
			declared = append(declared, slot)
		}
	}
	return declared
}
