// Package sandboxes stores the sessions in which agents are tried out.
package sandboxes

import (
	"context"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every user's sandboxes. Settings is what the runner keeps with each.
type Store[Settings any] struct{ DB *db.DB }

// Session is one sandbox.
type Session[Settings any] struct {
	ID, Agent string
	Closed    bool
	Run       string // The current turn's record, or "".
	TurnOpen  bool   // That run is under way, or paused.
	Settings  Settings
}

// New returns a sandbox that is not stored yet.
func New[Settings any](agent string, settings Settings) (Session[Settings], error) {
	// Version 7 ids sort by time, so sandboxes that open together change the same pages of each index.
	id, err := uuid.NewV7()
	return Session[Settings]{ID: id.String(), Agent: agent, Settings: settings}, err
}

// Insert stores a new sandbox, which only the caller can use.
func (session Session[Settings]) Insert(ctx context.Context, tx db.Querier, who api.Principal) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO sandboxes VALUES ($1, $2, $3, $4, $5, $6, $7)",
		who.Workspace, session.ID, session.Agent, who.User, session.Closed, session.Run, db.JSON(session.Settings))
	return err
}

// Open makes a sandbox, and stores it.
func (s Store[Settings]) Open(ctx context.Context, who api.Principal, agent string, settings Settings) (Session[Settings], error) {
	session, err := New(agent, settings)
	if err != nil {
		return session, err
	}
	return session, s.DB.WriteTogether(ctx, func(tx db.Querier) error { return session.Insert(ctx, tx, who) })
}

// Get returns one of the caller's sandboxes.
func (s Store[Settings]) Get(ctx context.Context, who api.Principal, id string) (Session[Settings], error) {
	return s.read(ctx, s.DB, who, id)
}

func (Store[Settings]) read(ctx context.Context, q db.Querier, who api.Principal, id string) (Session[Settings], error) {
	session := Session[Settings]{ID: id}
	var status api.RunStatus
	err := q.QueryRowContext(ctx, `SELECT agent, closed, run, settings,
		COALESCE((SELECT status FROM runs WHERE runs.workspace = $1 AND runs.id = sandboxes.run), '')
		FROM sandboxes WHERE workspace = $1 AND id = $2 AND opened_by = $3`, who.Workspace, id, who.User).
		Scan(&session.Agent, &session.Closed, &session.Run, db.JSON(&session.Settings), &status)
	session.TurnOpen = status == api.InProgress || status == api.Waiting
	if db.Missing(err) {
		return session, exitcode.New(exitcode.NotFound, "sandbox_not_found", "You have no sandbox %q.", id).WithHint("Pass the sessionId that fruxon agents sandbox open AGENT gives.")
	}
	return session, err
}

// Advance makes run the current turn, unless another has become that since the session was read.
func (session Session[Settings]) Advance(ctx context.Context, tx db.Querier, workspace, run string) error {
	moved, err := db.Changed(ctx, tx, "UPDATE sandboxes SET run = $4 WHERE workspace = $1 AND id = $2 AND run = $3 AND NOT closed", workspace, session.ID, session.Run, run)
	if err == nil && !moved {
		return exitcode.New(exitcode.Conflict, "turn_open", "Another turn has just started in this sandbox.").WithHint("fruxon agents sandbox stream %s follows it.", session.ID)
	}
	return err
}

// SaveSettings stores the session's settings as they are now.
func (s Store[Settings]) SaveSettings(ctx context.Context, who api.Principal, session Session[Settings]) error {
	_, err := s.DB.ExecContext(ctx, "UPDATE sandboxes SET settings = $4 WHERE workspace = $1 AND id = $2 AND opened_by = $3", who.Workspace, session.ID, who.User, db.JSON(session.Settings))
	return err
}

// Close refuses later turns, and returns the session as it has left it.
func (s Store[Settings]) Close(ctx context.Context, who api.Principal, id string) (session Session[Settings], err error) {
	err = s.DB.WriteTogether(ctx, func(tx db.Querier) error {
		_, err := tx.ExecContext(ctx, "UPDATE sandboxes SET closed = TRUE WHERE workspace = $1 AND id = $2 AND opened_by = $3", who.Workspace, id, who.User)
		if err == nil {
			session, err = s.read(ctx, tx, who, id)
		}
		return err
	})
	return session, err
}
