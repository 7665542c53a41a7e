package people

import (
	"cmp"
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Member is a participant on an agent's roster.
type Member struct {
	api.Participant
	Entry api.RosterEntry
}

func entryOf(p api.Participant, agent string, policy api.RosterPolicy) api.RosterEntry {
	return api.RosterEntry{
		ParticipantID: p.ID, AgentID: agent, DisplayName: p.DisplayName, Kind: p.Kind, RelatedAgentID: p.RelatedAgentID, Disabled: !p.Enabled,
		Roles: append([]string{}, policy.Roles...), DefaultForRoles: append([]string{}, policy.DefaultForRoles...),
		ConsultAllowed: *cmp.Or(policy.ConsultAllowed, &p.ConsultAllowed), MaxUrgency: policy.MaxUrgency,
	}
}

// Members returns an agent's roster, by name, in one query.
func (s Store) Members(ctx context.Context, who api.Principal, agent string) ([]Member, error) {
	return db.Few(ctx, s.DB, func(row db.Row) (m Member, err error) {
		var policy api.RosterPolicy
		err = row.Scan(db.JSON(&m.Participant), db.JSON(&policy))
		m.Entry = entryOf(m.Participant, agent, policy)
		return m, err
	}, `SELECT p.document, b.document FROM participant_bindings b JOIN participants p ON p.workspace = b.workspace AND p.id = b.participant
		WHERE b.workspace = $1 AND b.agent = $2 ORDER BY p.name_key, p.id`, who.Workspace, agent)
}

// Roster returns a page of an agent's roster. Callers check that the agent exists.
func (s Store) Roster(ctx context.Context, who api.Principal, query api.RosterQuery) (api.Page[api.RosterEntry], error) {
	members, err := s.Members(ctx, who, query.Agent)
	entries := make([]api.RosterEntry, len(members))
	for i, member := range members {
		entries[i] = member.Entry
	}
	return pageOf(entries, query.Paging), err
}

const (
	addBinding   = "INSERT INTO participant_bindings VALUES ($1, $2, $3, '{}') ON CONFLICT DO NOTHING"
	whereBinding = " WHERE workspace = $1 AND agent = $2 AND participant = $3"
	dropBinding  = "DELETE FROM participant_bindings" + whereBinding
)

// rebind takes a participant from one set of agents to another.
func rebind(ctx context.Context, tx db.Querier, who api.Principal, id string, from, to []string) error {
	for _, agent := range slices.Concat(from, to) {
		statement := addBinding
		if !slices.Contains(to, agent) {
			statement = dropBinding
		} else if slices.Contains(from, agent) {
			continue
		}
		if _, err := tx.ExecContext(ctx, statement, who.Workspace, agent, id); err != nil {
			return err
		}
	}
	return nil
}

// NotBound says that a participant is not on an agent's roster.
func NotBound(code exitcode.Code, p api.Participant, agent string) error {
	return exitcode.New(code, "participant_not_bound", "%s is not bound to the agent %s.", p.DisplayName, agent).WithHint("fruxon participants bind %s %s", p.ID, agent)
}

// Bind puts a participant on a roster, if it is not there. Callers check that the agent exists.
func (s Store) Bind(ctx context.Context, who api.Principal, request api.BindingPayload) (api.RosterEntry, error) {
	return s.setPolicy(ctx, who, request, true)
}

// SetPolicy changes the place of a participant that is bound.
func (s Store) SetPolicy(ctx context.Context, who api.Principal, request api.BindingPayload) (api.RosterEntry, error) {
	return s.setPolicy(ctx, who, request, false)
}

func (s Store) setPolicy(ctx context.Context, who api.Principal, request api.BindingPayload, bind bool) (api.RosterEntry, error) {
	p, err := s.find(ctx, who, request.Participant)
	if err != nil {
		return api.RosterEntry{}, err
	}
	var policy api.RosterPolicy
	key := []any{who.Workspace, request.Agent, p.ID}
	err = s.DB.Write(ctx, func(tx db.Querier) (err error) {
		if bind {
			if _, err := tx.ExecContext(ctx, addBinding, key...); err != nil {
				return err
			}
		}
		// Reading through an update locks the row.
		policy, err = scanDocument[api.RosterPolicy](tx.QueryRowContext(ctx, "UPDATE participant_bindings SET document = document"+whereBinding+" RETURNING document", key...))
		if db.Missing(err) {
			return NotBound(exitcode.NotFound, p.Participant, request.Agent)
		} else if err != nil {
			return err
		}
		if policy, err = request.Body.Onto(policy); err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE participant_bindings SET document = $4"+whereBinding, append(key, db.JSON(policy))...)
		}
		return err
	})
	return entryOf(p.Participant, request.Agent, policy), err
}

// Unbind takes a participant off a roster, with the pins that lead to it there.
func (s Store) Unbind(ctx context.Context, who api.Principal, ref api.BindingRef) (api.None, error) {
	p, err := s.find(ctx, who, ref.Participant)
	if err == nil {
		_, err = s.DB.ExecContext(ctx, dropBinding, who.Workspace, ref.Agent, p.ID)
	}
	return api.None{}, err
}
