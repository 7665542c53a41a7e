// Package people stores participants, their places on agents' rosters, and the routes to them.
package people

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's people.
type Store struct {
	DB      *db.DB
	Secrets *keychain.Keychain
	// Dialer, if set, gives what opens the connections to a workspace's webhooks. Nil is the default way.
	Dialer func(workspace string) func(ctx context.Context, network, address string) (net.Conn, error)
}

// stored is a participant with the version that a change must find.
type stored struct {
	api.Participant
	version int64
}

func scanStored(row db.Row) (p stored, err error) {
	err = row.Scan(&p.version, db.JSON(&p.Participant))
	return p, err
}

func scanDocument[T any](row db.Row) (value T, err error) {
	err = row.Scan(db.JSON(&value))
	return value, err
}

// column makes a caller's text fit for a query: PostgreSQL takes neither NUL nor invalid UTF-8.
func column(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

func nameKey(name string) string { return column(strings.ToLower(strings.TrimSpace(name))) }

// pageOf cuts a page from a whole list. Its token is an offset.
func pageOf[T any](items []T, paging api.Paging) api.Page[T] {
	offset, _ := strconv.Atoi(paging.PageToken) // With no token, it is the first page.
	offset = min(max(offset, 0), len(items))
	return api.NewPage(items[offset:], paging, func(T) string { return strconv.Itoa(offset + paging.Size()) })
}

func (s Store) requireAgents(ctx context.Context, who api.Principal, ids ...string) error {
	for _, id := range ids {
		_, err := db.Single[string](s.DB.QueryRowContext(ctx, "SELECT id FROM agents WHERE workspace = $1 AND id = $2", who.Workspace, column(id)))
		if db.Missing(err) {
			return exitcode.New(exitcode.NotFound, "agent_not_found", "There is no agent %q in this workspace.", id).WithHint("fruxon agents list shows the agents.")
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s Store) find(ctx context.Context, who api.Principal, name string) (stored, error) {
	found, err := db.All(ctx, s.DB, scanStored, "SELECT version, document FROM participants WHERE workspace = $1 AND (id = $2 OR name_key = $2) ORDER BY id = $2 DESC, id", who.Workspace, nameKey(name))
	switch {
	case err != nil:
		return stored{}, err
	case len(found) == 0:
		return stored{}, exitcode.New(exitcode.NotFound, "participant_not_found", "There is no participant %.150q.", name).WithHint("fruxon participants list shows those that there are.")
	case len(found) > 1 && found[0].ID != nameKey(name):
		return stored{}, exitcode.New(exitcode.Validation, "ambiguous_participant", "%d participants are named %q.", len(found), name).WithHint("Name one by its id, such as %s or %s.", found[0].ID, found[1].ID)
	}
	found[0].AgentIDs, err = s.agentsOf(ctx, who, found[0].ID)
	return found[0], err
}

func (s Store) agentsOf(ctx context.Context, who api.Principal, id string) ([]string, error) {
	ids, err := db.All(ctx, s.DB, db.Single[string], "SELECT agent FROM participant_bindings WHERE workspace = $1 AND participant = $2", who.Workspace, id)
	slices.Sort(ids)
	return ids, err
}

// Get finds a participant by its id or its display name.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.ParticipantRef) (api.Participant, error) {
	found, err := s.find(ctx, who, ref.Participant)
	return found.Participant, err
}

// List returns the participants that match, by name.
func (s Store) List(ctx context.Context, who api.Principal, query api.ParticipantQuery) (page api.Page[api.Participant], err error) {
	var where db.Conditions
	where.Add("workspace = ?", who.Workspace)
	if query.Agent != "" {
		if err := s.requireAgents(ctx, who, query.Agent); err != nil {
			return page, err
		}
		where.Add("id IN (SELECT participant FROM participant_bindings WHERE workspace = ? AND agent = ?)", who.Workspace, query.Agent)
	}
	all, err := db.All(ctx, s.DB, scanDocument[api.Participant], "SELECT document FROM participants"+where.SQL()+"ORDER BY name_key, id", where.Args...)
	page = pageOf(slices.DeleteFunc(all, func(p api.Participant) bool { return !matches(p, query) }), query.Paging)
	for i := 0; i < len(page.Items) && err == nil; i++ {
		page.Items[i].AgentIDs, err = s.agentsOf(ctx, who, page.Items[i].ID)
	}
	return page, err
}

func matches(p api.Participant, query api.ParticipantQuery) bool {
	text := p.DisplayName + "\n" + p.Email
	for _, address := range p.Addresses {
		text += "\n" + address.Address
	}
	return strings.Contains(nameKey(text), nameKey(query.Query)) &&
		(len(query.Kinds) == 0 || api.HasName(query.Kinds, string(p.Kind))) && (len(query.Tiers) == 0 || api.HasName(query.Tiers, p.Tier))
}

// Create adds a participant with its bindings.
func (s Store) Create(ctx context.Context, who api.Principal, request api.Payload[api.ParticipantRequest]) (api.Participant, error) {
	blank := api.Participant{ID: uuid.NewString(), Tier: "CURATED", Enabled: true, Expertise: []string{}, Addresses: []api.Address{}, CreatedAt: db.Now()}
	return s.save(ctx, who, stored{Participant: blank}, request.Body)
}

// Update sets the fields that are given.
func (s Store) Update(ctx context.Context, who api.Principal, request api.ParticipantPayload) (api.Participant, error) {
	old, err := s.find(ctx, who, request.Participant)
	if err != nil {
		return api.Participant{}, err
	}
	return s.save(ctx, who, old, request.Body)
}

func (s Store) save(ctx context.Context, who api.Principal, old stored, request api.ParticipantRequest) (api.Participant, error) {
	next, err := request.Onto(old.Participant)
	if err == nil && next.RelatedAgentID != old.RelatedAgentID {
		err = s.requireAgents(ctx, who, next.RelatedAgentID)
	}
	if err = cmp.Or(err, s.requireAgents(ctx, who, request.AgentIDs...)); err != nil {
		return api.Participant{}, err
	}
	generated, err := s.setAddresses(ctx, who, &next, request)
	if err != nil {
		return api.Participant{}, err
	}
	next.AgentIDs, next.ModifiedAt = append([]string{}, next.AgentIDs...), db.Now()
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		if err := write(ctx, tx, who, stored{next, old.version}); err != nil {
			return err
		}
		return rebind(ctx, tx, who, next.ID, old.AgentIDs, next.AgentIDs)
	})
	unused, used := old.Participant, next
	if err != nil {
		unused, used = used, unused
	}
	if account(who, unused) != account(who, used) {
		_ = s.forgetEndpoint(context.WithoutCancel(ctx), who, unused) // No row leads to it any more.
	}
	next.SigningSecret = generated
	return next, err
}

func write(ctx context.Context, tx db.Querier, who api.Principal, p stored) error {
	p.AgentIDs = nil // The bindings have a table.
	statement := "UPDATE participants SET name_key = $3, version = version + 1, document = $5 WHERE workspace = $1 AND id = $2 AND version = $4"
	if p.version == 0 {
		statement, p.version = "INSERT INTO participants VALUES ($1, $2, $3, $4, $5)", 1
	}
	changed, err := db.Changed(ctx, tx, statement, who.Workspace, p.ID, nameKey(p.DisplayName), p.version, db.JSON(p.Participant))
	if err == nil && !changed {
		return exitcode.New(exitcode.Conflict, "participant_changed", "Someone else changed %s at the same time.", p.DisplayName).WithHint("Try again.")
	}
	return err
}

// Switch returns the handler that enables or disables a participant.
func (s Store) Switch(enabled bool) func(context.Context, api.Principal, api.ParticipantRef) (api.Participant, error) {
	return func(ctx context.Context, who api.Principal, ref api.ParticipantRef) (api.Participant, error) {
		p, err := s.find(ctx, who, ref.Participant)
		if err != nil || p.Enabled == enabled {
			return p.Participant, err
		}
		now := db.Now()
		if p.Enabled, p.DisabledAt, p.ModifiedAt = enabled, nil, now; !enabled {
			p.DisabledAt = &now
		}
		return p.Participant, write(ctx, s.DB, who, p)
	}
}

// Delete removes a participant with its bindings, pins and signing secret.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.ParticipantRef) (api.None, error) {
	p, err := s.find(ctx, who, ref.Participant)
	if err == nil {
		err = s.forgetEndpoint(ctx, who, p.Participant)
	}
	if err == nil {
		_, err = s.DB.ExecContext(ctx, "DELETE FROM participants WHERE workspace = $1 AND id = $2", who.Workspace, p.ID)
	}
	return api.None{}, err
}
