// Package applies has those who apply files to one workspace take turns.
package applies

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store keeps each workspace's latest turn.
type Store struct{ DB *db.DB }

// Take begins a turn, unless another is under way.
func (s Store) Take(ctx context.Context, who api.Principal, ref api.ApplyTurnRef) (api.ApplyTurn, error) {
	const longestID = 64
	if len(ref.Turn) > longestID {
		return api.ApplyTurn{}, exitcode.New(exitcode.Validation, "invalid_request", "A turn's id has at most %d bytes.", longestID).
			WithHint("Use a UUID.")
	}
	return s.change(ctx, who, ref, `INSERT INTO apply_turns VALUES ($1, $2, $3, $4)
		ON CONFLICT (workspace) DO UPDATE SET id = $2, taken_by = $3, expires_at = $4 WHERE apply_turns.id = $2 OR apply_turns.expires_at < $5`,
		who.User, db.Now()+api.ApplyTurnLife.Milliseconds(), db.Now())
}

// Renew prolongs a turn, even one that has lapsed, unless another has begun since.
func (s Store) Renew(ctx context.Context, who api.Principal, ref api.ApplyTurnRef) (api.ApplyTurn, error) {
	return s.change(ctx, who, ref, "UPDATE apply_turns SET expires_at = $3 WHERE workspace = $1 AND id = $2 AND expires_at > 0",
		db.Now()+api.ApplyTurnLife.Milliseconds())
}

// End lets the next turn begin.
func (s Store) End(ctx context.Context, who api.Principal, ref api.ApplyTurnRef) (api.ApplyTurn, error) {
	return s.change(ctx, who, ref, "UPDATE apply_turns SET expires_at = 0 WHERE workspace = $1 AND id = $2")
}

func (s Store) change(ctx context.Context, who api.Principal, ref api.ApplyTurnRef, statement string, more ...any) (api.ApplyTurn, error) {
	var turn api.ApplyTurn
	err := s.DB.Write(ctx, func(tx db.Querier) error {
		if _, err := tx.ExecContext(ctx, statement, append([]any{who.Workspace, ref.Turn}, more...)...); err != nil {
			return err
		}
		err := tx.QueryRowContext(ctx, "SELECT id = $2, taken_by FROM apply_turns WHERE workspace = $1", who.Workspace, ref.Turn).
			Scan(&turn.Held, &turn.TakenBy)
		if db.Missing(err) {
			return nil
		}
		return err
	})
	return turn, err
}
