package runs

import (
	"context"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// Selection chooses runs to delete. A field that is not set chooses any.
type Selection struct {
	Agent   string
	Origin  api.Origin
	Before  int64 // When they ended or, if they have not, started.
	EndUser api.EndUser
}

// Select returns the next runs that the caller may see, in the order of their ids.
func (s Store) Select(ctx context.Context, who api.Principal, chosen Selection, after string, limit int) ([]api.Record, error) {
	where := &db.Conditions{}
	where.Add("workspace = ? AND id > ?", who.Workspace, after)
	where.VisibleTo(who.User, who.Admin)
	// The empty join keeps the planner on the order of ids, so that no batch sorts all of an agent's runs.
	where.AddIfSet("agent || '' = ?", chosen.Agent)
	where.AddIfSet("origin = ?", string(chosen.Origin))
	if chosen.Before != 0 {
		where.Add("COALESCE(end_time, start_time) < ?", chosen.Before)
	}
	if person := chosen.EndUser; person.UserID != "" {
		where.Add("started_by = ? AND end_user = ? AND end_user <> ''", person.StartedBy, person.UserID)
	}
	return db.All(ctx, s.DB, scanRecord, "SELECT "+recordColumns+" FROM runs"+where.SQL()+"ORDER BY id LIMIT "+strconv.Itoa(limit), where.Args...)
}

// Workspaces lists those that have an agent, and so may have runs.
func (s Store) Workspaces(ctx context.Context) ([]string, error) {
	return db.All(ctx, s.DB, db.Single[string], "SELECT DISTINCT workspace FROM agents ORDER BY workspace")
}

// Remove deletes all of these runs or, if one has gone on since it was read, none.
func Remove(ctx context.Context, tx db.Querier, workspace string, ended []api.Record) (bool, error) {
	for _, run := range ended {
		// The update changes nothing, but on PostgreSQL it locks the row against a resumption.
		same, err := db.Changed(ctx, tx, "UPDATE runs SET epoch = epoch WHERE workspace = $1 AND id = $2 AND status = $3 AND end_time = $4",
			workspace, run.ID, run.Status, run.EndTime)
		if err != nil || !same {
			return false, err
		}
	}
	for _, run := range ended {
		if _, err := tx.ExecContext(ctx, "DELETE FROM runs WHERE workspace = $1 AND id = $2", workspace, run.ID); err != nil {
			return false, err
		}
	}
	return true, nil
}
