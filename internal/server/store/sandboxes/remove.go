package sandboxes

import (
	"context"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// ForgetTurns lets the sandboxes whose last turn was one of these runs go on without it.
func ForgetTurns(ctx context.Context, tx db.Querier, workspace string, runs []api.Record) error {
	var ids []any
	for _, run := range runs {
		if run.Origin == api.Test {
			ids = append(ids, run.ID)
		}
	}
	if ids == nil {
		return nil
	}
	where := &db.Conditions{}
	where.Add("workspace = ?", workspace)
	where.Add("run IN (?"+strings.Repeat(", ?", len(ids)-1)+")", ids...)
	_, err := tx.ExecContext(ctx, "UPDATE sandboxes SET run = ''"+where.SQL(), where.Args...)
	return err
}

// DeleteForks deletes the sandboxes that a user forked from an end user's conversations, which hold their parameters.
func DeleteForks(ctx context.Context, q db.Querier, workspace string, person api.EndUser) error {
	type fork struct {
		id      string
		EndUser string `json:"endUser"`
	}
	forks, err := db.All(ctx, q, func(row db.Row) (found fork, err error) {
		err = row.Scan(&found.id, db.JSON(&found))
		return found, err
	}, `SELECT id, settings FROM sandboxes WHERE workspace = $1 AND opened_by = $2 AND settings LIKE '%"endUser":%'`, workspace, person.StartedBy)
	for _, found := range forks {
		if err == nil && found.EndUser == person.UserID {
			_, err = q.ExecContext(ctx, "DELETE FROM sandboxes WHERE workspace = $1 AND id = $2", workspace, found.id)
		}
	}
	return err
}
