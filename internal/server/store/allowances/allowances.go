// Package allowances stores what of the serving machine each workspace may use. The operator sets them, and no route does.
package allowances

import (
	"context"
	"slices"

	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Kind is what an allowance is for. It is also the flag of serve allow.
type Kind string

const (
	Variable Kind = "variable"
	Tool     Kind = "tool"
)

// ReasonToolNotAllowed is that of the Refusal of a tool.
const ReasonToolNotAllowed = "tool_not_allowed"

// Store holds every workspace's allowances.
type Store struct{ DB *db.DB }

// Enforced reports whether the database holds several workspaces, which then need allowances.
func (s Store) Enforced(ctx context.Context) (bool, error) {
	rows, err := db.Single[int](s.DB.QueryRowContext(ctx, "SELECT COUNT(*) FROM allowances_enforced"))
	return rows > 0, err
}

// List returns the names that a workspace has been allowed, in order.
func (s Store) List(ctx context.Context, workspace string, kind Kind) ([]string, error) {
	names, err := db.All(ctx, s.DB, db.Single[string], "SELECT name FROM allowances WHERE workspace = $1 AND kind = $2", workspace, string(kind))
	slices.Sort(names)
	return append([]string{}, names...), err
}

// Withheld returns those of the names that a workspace may not use.
func (s Store) Withheld(ctx context.Context, workspace string, kind Kind, names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	enforced, err := s.Enforced(ctx)
	if err != nil || !enforced {
		return nil, err
	}
	allowed, err := s.List(ctx, workspace, kind)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(allowed, name) }), err
}

// MayRead fails unless a workspace may take a key from this variable, which holds value.
func (s Store) MayRead(ctx context.Context, workspace, variable, value string) error {
	if err := CheckVariable(variable); err != nil {
		return err
	}
	withheld, err := s.Withheld(ctx, workspace, Variable, variable)
	if err != nil {
		return err
	}
	if len(withheld) > 0 {
		refusal := Refusal(workspace, Variable, variable)
		return refusal.WithHint("Store a key of your own with fruxon llm-providers configs create --key-stdin. %s", refusal.Hint)
	}
	return checkValue(variable, value)
}

// Refusal is the failure for a name that is withheld.
func Refusal(workspace string, kind Kind, name string) *exitcode.Error {
	return exitcode.New(exitcode.Auth, string(kind)+"_not_allowed", "This server does not let the workspace %s use its %s %s.", workspace, kind, name).
		WithHint("The operator can allow this one, on the serving machine: fruxon serve allow --name %s --%s %s", workspace, kind, name)
}

// Allow adds allowances. Those that exist stay.
func (s Store) Allow(ctx context.Context, workspace string, kind Kind, names ...string) error {
	return s.DB.WriteDurably(ctx, func(tx db.Querier) error { return allow(ctx, tx, workspace, kind, names) })
}

func allow(ctx context.Context, tx db.Querier, workspace string, kind Kind, names []string) error {
	for _, name := range names {
		_, err := tx.ExecContext(ctx, "INSERT INTO allowances VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", workspace, string(kind), name)
		if err != nil {
			return err
		}
	}
	return nil
}

// Withdraw removes allowances: all of these, or none if one of them does not exist.
func (s Store) Withdraw(ctx context.Context, workspace string, names map[Kind][]string) error {
	return s.DB.WriteDurably(ctx, func(tx db.Querier) error {
		for kind, ofKind := range names {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(ofKind))) {
				found, err := db.Changed(ctx, tx, "DELETE FROM allowances WHERE workspace = $1 AND kind = $2 AND name = $3", workspace, string(kind), name)
				if err != nil {
					return err
				}
				if !found {
					return exitcode.New(exitcode.NotFound, "allowance_not_found", "The workspace has no allowance for the %s %s.", kind, name).
						WithHint("Nothing was withdrawn. fruxon serve allowances lists them.")
				}
			}
		}
		return nil
	})
}
