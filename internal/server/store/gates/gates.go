// Package gates stores the questions that paused runs have for people, and who answered what.
package gates

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's gates.
type Store struct{ DB *db.DB }

// Open stores a pending gate, in the transaction that pauses its run.
func Open(ctx context.Context, tx db.Querier, workspace string, gate api.Gate) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO gates VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
		workspace, gate.ID, gate.AgentID, gate.ExecutionRecordID, gate.Kind, gate.Status, gate.CreatedAt, gate.ExpiresAt, db.JSON(gate))
	if err != nil {
		return err
	}
	return audit(ctx, tx, workspace, gate, "REQUESTED", gate.RequestedBy)
}

// Settle stores a gate's new status. Of all who try, only the first succeeds.
func Settle(ctx context.Context, tx db.Querier, workspace string, gate api.Gate) error {
	first, err := db.Changed(ctx, tx, "UPDATE gates SET status = $3, content = $4 WHERE workspace = $1 AND id = $2 AND status = 'PENDING'", workspace, gate.ID, gate.Status, db.JSON(gate))
	if err != nil {
		return err
	}
	if !first {
		current, err := scan(tx.QueryRowContext(ctx, "SELECT content FROM gates WHERE workspace = $1 AND id = $2", workspace, gate.ID))
		return cmp.Or(err, Settled(current))
	}
	return audit(ctx, tx, workspace, gate, string(gate.Status), gate.RespondedBy)
}

// Settled is the failure of answering a gate that is no longer pending.
func Settled(gate api.Gate) error {
	state := strings.TrimSpace(string(gate.Status) + " " + string(gate.Decision))
	if gate.RespondedBy != "" {
		state += ", by " + gate.RespondedBy
	}
	return exitcode.New(exitcode.Conflict, "gate_settled", "This request is already settled: %s. Nothing was run.", state).
		WithHint("fruxon agents executions get %s %s shows where its run stands.", gate.AgentID, gate.ExecutionRecordID)
}

func audit(ctx context.Context, tx db.Querier, workspace string, gate api.Gate, what, actor string) error {
	id, err := uuid.NewV7()
	if err != nil {
		return err
	}
	event := api.GateEvent{
		ID: id.String(), ApprovalRequestID: gate.ID, AgentID: gate.AgentID, SessionID: gate.SessionID, ToolKey: gate.ToolKey, GateType: gate.GateType, EventType: what,
		Actor: actor, Origin: gate.Origin, Replayed: gate.Replayed, Decision: gate.Decision, ResponseText: gate.ResponseText, ProposedParameters: gate.ProposedParameters, CreatedAt: db.Now(),
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO gate_events VALUES ($1, $2, $3, $4, $5)", workspace, gate.AgentID, event.CreatedAt, event.ID, db.JSON(event))
	return err
}

func scan(row db.Row) (gate api.Gate, err error) {
	err = row.Scan(db.JSON(&gate))
	return gate, err
}

// Get returns a gate of the given kind. With no agent in ref, it may be any agent's.
func (s Store) Get(ctx context.Context, workspace string, kind api.GateKind, ref api.GateRef) (api.Gate, error) {
	gate, err := scan(s.DB.QueryRowContext(ctx, "SELECT content FROM gates WHERE workspace = $1 AND id = $2", workspace, ref.Gate))
	missing := exitcode.New(exitcode.NotFound, "gate_not_found", "There is no %s request %q here.", strings.ToLower(string(kind)), ref.Gate)
	switch {
	case db.Missing(err):
		return gate, missing.WithHint("fruxon agents approvals list and fruxon agents consults list show those that are pending.")
	case err == nil && gate.Kind != kind:
		return api.Gate{}, missing.WithHint("That id is of the kind %s: approvals respond settles an APPROVAL, and consults answer a CONSULT.", gate.Kind)
	case err == nil && ref.Agent != "" && gate.AgentID != ref.Agent:
		return gate, missing.WithHint("It belongs to the agent %s.", gate.AgentID)
	}
	return gate, err
}

// List returns the gates of one kind and status, newest first.
func (s Store) List(ctx context.Context, workspace string, kind api.GateKind, query api.GateQuery) (api.Page[api.Gate], error) {
	where, before := &db.Conditions{}, db.ParseCursor(query.PageToken)
	where.Add("workspace = ? AND kind = ? AND status = ? AND (created_at, id) < (?, ?)", workspace, kind, cmp.Or(query.Status, api.GatePending), before.Time, before.ID)
	where.AddIfSet("agent = ?", query.Agent)
	found, err := db.All(ctx, s.DB, scan, "SELECT content FROM gates"+where.SQL()+"ORDER BY created_at DESC, id DESC LIMIT "+strconv.Itoa(query.Size()+1), where.Args...)
	return api.NewPage(found, query.Paging, func(last api.Gate) string { return db.Cursor{Time: last.CreatedAt, ID: last.ID}.Token() }), err
}

// Overdue is a pending gate whose time is up.
type Overdue struct {
	Workspace string
	Gate      api.Gate
}

// Overdue returns those of every workspace.
func (s Store) Overdue(ctx context.Context) ([]Overdue, error) {
	return db.All(ctx, s.DB, func(row db.Row) (o Overdue, err error) {
		err = row.Scan(&o.Workspace, db.JSON(&o.Gate))
		return o, err
	}, "SELECT workspace, content FROM gates WHERE status = 'PENDING' AND expires_at <= $1", db.Now())
}

// AnyDueBy reports whether a pending gate's time will be up by then.
func (s Store) AnyDueBy(ctx context.Context, then int64) (bool, error) {
	return db.Single[bool](s.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM gates WHERE status = 'PENDING' AND expires_at <= $1)", then))
}

// Events returns an agent's audit log, newest first.
func (s Store) Events(ctx context.Context, who api.Principal, request api.AgentPage) (api.Page[api.GateEvent], error) {
	before := db.ParseCursor(request.PageToken)
	events, err := db.All(ctx, s.DB, func(row db.Row) (event api.GateEvent, err error) {
		err = row.Scan(db.JSON(&event))
		return event, err
	}, "SELECT content FROM gate_events WHERE workspace = $1 AND agent = $2 AND (created_at, id) < ($3, $4) ORDER BY created_at DESC, id DESC LIMIT $5",
		who.Workspace, request.Agent, before.Time, before.ID, request.Size()+1)
	return api.NewPage(events, request.Paging, func(last api.GateEvent) string { return db.Cursor{Time: last.CreatedAt, ID: last.ID}.Token() }), err
}
