package people

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Pins returns an agent's pins or, for "", every agent's.
func (s Store) Pins(ctx context.Context, who api.Principal, agent string) ([]api.ConsultPin, error) {
	var where db.Conditions
	where.Add("p.workspace = ?", who.Workspace)
	where.AddIfSet("p.agent = ?", agent)
	return db.All(ctx, s.DB, func(row db.Row) (pin api.ConsultPin, err error) {
		var capability api.Capability
		err = row.Scan(&pin.ID, &pin.AgentID, db.JSON(&capability), &pin.ParticipantID, &pin.CreatedAt)
		pin.Capability = capability.Name
		return pin, err
	}, "SELECT p.id, p.agent, c.document, p.participant, p.created_at FROM consult_pins p JOIN capabilities c ON c.workspace = p.workspace AND c.id = p.capability"+
		where.SQL()+"ORDER BY p.agent, c.name_key", where.Args...)
}

// ListPins returns a page of them.
func (s Store) ListPins(ctx context.Context, who api.Principal, query api.RosterQuery) (api.Page[api.ConsultPin], error) {
	if query.Agent != "" {
		if err := s.requireAgents(ctx, who, query.Agent); err != nil {
			return api.Page[api.ConsultPin]{}, err
		}
	}
	pins, err := s.Pins(ctx, who, query.Agent)
	return pageOf(pins, query.Paging), err
}

// GetPin returns one.
func (s Store) GetPin(ctx context.Context, who api.Principal, ref api.ConsultPinRef) (api.ConsultPin, error) {
	pins, err := s.Pins(ctx, who, "")
	if at := slices.IndexFunc(pins, func(pin api.ConsultPin) bool { return pin.ID == ref.Pin }); at >= 0 {
		return pins[at], nil
	} else if err == nil {
		err = exitcode.New(exitcode.NotFound, "pin_not_found", "There is no consult pin %.150q.", ref.Pin).WithHint("fruxon consult-pins list shows those that there are.")
	}
	return api.ConsultPin{}, err
}

// CreatePin pins a capability to a member of an agent's roster.
func (s Store) CreatePin(ctx context.Context, who api.Principal, request api.Payload[api.NewConsultPin]) (api.ConsultPin, error) {
	pin := api.ConsultPin{ID: uuid.NewString(), NewConsultPin: request.Body, CreatedAt: db.Now()}
	if pin.AgentID == "" || pin.Capability == "" || pin.ParticipantID == "" {
		return pin, exitcode.New(exitcode.Validation, "invalid_pin", "A pin needs an agentId, a capability and a participantId.").WithHint("fruxon consult-pins create --schema shows its shape.")
	}
	if err := s.requireAgents(ctx, who, pin.AgentID); err != nil {
		return pin, err
	}
	capability, err := s.GetCapability(ctx, who, api.CapabilityRef{Capability: pin.Capability})
	if err != nil {
		return pin, err
	}
	p, err := s.find(ctx, who, pin.ParticipantID)
	if err != nil {
		return pin, err
	}
	if !slices.Contains(p.AgentIDs, pin.AgentID) {
		return pin, NotBound(exitcode.Validation, p.Participant, pin.AgentID)
	}
	pin.Capability, pin.ParticipantID = capability.Name, p.ID
	added, err := db.Changed(ctx, s.DB, "INSERT INTO consult_pins VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING", who.Workspace, pin.ID, pin.AgentID, capability.ID, p.ID, pin.CreatedAt)
	if err == nil && !added {
		err = exitcode.New(exitcode.Conflict, "pin_exists", "The agent %s already has a pin for %s.", pin.AgentID, pin.Capability).WithHint("Delete it first. fruxon consult-pins list --agent %s shows its id.", pin.AgentID)
	}
	return pin, err
}

// DeletePin removes one.
func (s Store) DeletePin(ctx context.Context, who api.Principal, ref api.ConsultPinRef) (api.None, error) {
	_, err := s.GetPin(ctx, who, ref)
	if err == nil {
		_, err = s.DB.ExecContext(ctx, "DELETE FROM consult_pins WHERE workspace = $1 AND id = $2", who.Workspace, ref.Pin)
	}
	return api.None{}, err
}
