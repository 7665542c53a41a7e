package runs

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// List returns the runs that match, newest first. It leaves the query's RunFilters to its caller.
func (s Store) List(ctx context.Context, who api.Principal, query api.RecordQuery) (api.Page[api.Record], error) {
	if err := s.failAbandoned(ctx, who.Workspace, query.Agent); err != nil {
		return api.Page[api.Record]{}, err
	}
	// One query for each value keeps each in the order of an index, where IN would sort every match.
	records := []api.Record{}
	for _, status := range eachOrAny(query.Statuses) {
		for _, revision := range eachOrAny(query.Revisions) {
			where, order := conditions(who, query, status, revision)
			found, err := db.All(ctx, s.DB, scanRecord,
				"SELECT "+recordColumns+" FROM runs"+where.SQL()+"ORDER BY "+order+" LIMIT "+strconv.Itoa(query.Size()+1), where.Args...)
			if err != nil {
				return api.Page[api.Record]{}, err
			}
			records = append(records, found...)
		}
	}
	slices.SortFunc(records, newestFirst)
	return api.NewPage(records, query.Paging, func(last api.Record) string { return db.Cursor{Time: last.StartTime, ID: last.ID}.Token() }), nil
}

// eachOrAny gives each distinct value, or one nil if there are none.
func eachOrAny[T cmp.Ordered](values []T) []*T {
	var each []*T
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		each = append(each, &value)
	}
	if each == nil {
		return []*T{nil}
	}
	return each
}

func conditions(who api.Principal, query api.RecordQuery, status *api.RunStatus, revision *int64) (where *db.Conditions, order string) {
	where = &db.Conditions{}
	where.Add("workspace = ? AND agent = ?", who.Workspace, query.Agent)
	origin := cmp.Or(query.Origin, api.Production)
	if query.SessionID == "" {
		where.Add("origin = ?", origin)
	} else {
		where.Add("session_id = ? AND origin || '' = ?", query.SessionID, origin)
	}
	where.VisibleTo(who.User, who.Admin)
	if revision != nil {
		where.Add("revision = CAST(? AS BIGINT)", *revision)
	}
	// A single upper bound, so that the index starts at whichever is the earlier.
	before := db.ParseCursor(query.PageToken)
	if query.Until != nil && *query.Until < before.Time {
		before = db.Cursor{Time: *query.Until + 1}
	}
	if status != nil && revision == nil && query.SessionID == "" {
		// Given status = ?, SQLite walks the index by time, and reads every run to find a rare status.
		where.Add("(status, start_time) >= (?, ?) AND (status, start_time, id) < (?, ?, ?)", *status, query.Since, *status, before.Time, before.ID)
		return where, "status DESC, start_time DESC, id DESC"
	}
	if status != nil {
		where.Add("status = ?", *status)
	}
	where.Add("start_time >= ? AND (start_time, id) < (?, ?)", query.Since, before.Time, before.ID)
	return where, "start_time DESC, id DESC"
}

// Cost adds up the runs of one origin that the caller can see.
func (s Store) Cost(ctx context.Context, who api.Principal, query api.CostQuery) (api.CostTotal, error) {
	where := &db.Conditions{}
	where.Add("workspace = ? AND agent = ? AND origin = ?", who.Workspace, query.Agent, cmp.Or(query.Origin, api.Production))
	where.VisibleTo(who.User, who.Admin)
	total := api.CostTotal{AgentID: query.Agent}
	if query.Revision != api.AllRevisions {
		number, err := strconv.ParseInt(query.Revision, 10, 32)
		if err != nil {
			return total, exitcode.New(exitcode.Validation, "invalid_request", "%q is not a revision.", query.Revision).WithHint("Give a number, or * for all.")
		}
		total.Revision = &number
		where.Add("revision = ?", number)
	}
	rows, err := s.DB.QueryContext(ctx, "SELECT tally FROM runs"+where.SQL(), where.Args...)
	if err != nil {
		return total, err
	}
	defer rows.Close()
	for rows.Next() {
		var tally api.Tally
		if err := rows.Scan(db.JSON(&tally)); err != nil {
			return total, err
		}
		total.ExecutionCount, total.Usage, total.Cost = total.ExecutionCount+1, total.Usage.Add(tally.Usage), total.Cost.Add(tally.Cost)
	}
	return total, rows.Err()
}

// LeaveSession takes the caller's test runs out of a session, so that no later run sees them.
func LeaveSession(ctx context.Context, tx db.Querier, who api.Principal, agent, session string) error {
	const update = `UPDATE runs SET session_id = id
		WHERE workspace = $1 AND agent = $2 AND started_by = $3 AND session_id = $4 AND origin || '' = 'TEST' AND end_user = ''`
	_, err := tx.ExecContext(ctx, update, who.Workspace, agent, who.User, session)
	return err
}
