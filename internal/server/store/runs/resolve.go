package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const (
	lowestID  = "00000000-0000-0000-0000-000000000000"
	highestID = "ffffffff-ffff-ffff-ffff-ffffffffffff"
	mostNamed = 5 // Of the runs that share a prefix.
)

// Resolve finds the one run that the start of an id, or api.LastRun, stands for.
func (s Store) Resolve(ctx context.Context, who api.Principal, ref api.RecordRef) (api.RecordKey, error) {
	if ref.Record == api.LastRun {
		return s.last(ctx, who, ref.Agent)
	}
	prefix := strings.ToLower(ref.Record)
	if prefix == "" || len(prefix) > len(lowestID) {
		return api.RecordKey{}, notFound(ref)
	}
	// Bounds that are whole ids sort alike in every collation. The || keeps SQLite on the primary key.
	where := &db.Conditions{}
	where.Add("workspace = ? AND id BETWEEN ? AND ?", who.Workspace, prefix+lowestID[len(prefix):], prefix+highestID[len(prefix):])
	where.Add("agent || '' = ? AND substr(id, 1, CAST(? AS INTEGER)) = ?", ref.Agent, len(prefix), prefix)
	where.VisibleTo(who.User, who.Admin)
	statement := fmt.Sprint("SELECT ", recordColumns, " FROM runs", where.SQL(), "ORDER BY id DESC LIMIT ", mostNamed+1)
	found, err := db.All(ctx, s.DB, scanRecord, statement, where.Args...)
	switch {
	case err != nil:
		return api.RecordKey{}, err
	case len(found) == 0:
		return api.RecordKey{}, notFound(ref)
	case len(found) > 1:
		return api.RecordKey{}, ambiguous(ref, found)
	}
	return api.RecordKey{Agent: ref.Agent, Record: found[0].ID}, nil
}

func ambiguous(ref api.RecordRef, found []api.Record) error {
	var named []string
	for _, record := range found[:min(len(found), mostNamed)] {
		started := time.UnixMilli(record.StartTime).UTC().Format(time.RFC3339)
		named = append(named, fmt.Sprintf("%s (%s, %s)", record.ID, record.Status, started))
	}
	if len(found) > mostNamed {
		named = append(named, "and more")
	}
	return exitcode.New(exitcode.Validation, "ambiguous_record", "Several runs start with %q: %s.", ref.Record, strings.Join(named, ", ")).
		WithHint("An id begins with its time, so runs that are close share a prefix. Pass more of it.")
}

// last keeps to the caller's own runs, so that cancelling or resuming it never reaches a colleague's.
func (s Store) last(ctx context.Context, who api.Principal, agent string) (api.RecordKey, error) {
	var newest []api.Record
	for _, origin := range []api.Origin{api.Production, api.Test} {
		found, err := db.All(ctx, s.DB, scanRecord, "SELECT "+recordColumns+` FROM runs
			WHERE workspace = $1 AND agent = $2 AND origin = $3 AND started_by = $4 ORDER BY start_time DESC, id DESC LIMIT 1`,
			who.Workspace, agent, origin, who.User)
		if err != nil {
			return api.RecordKey{}, err
		}
		newest = append(newest, found...)
	}
	if len(newest) == 0 {
		return api.RecordKey{}, exitcode.New(exitcode.NotFound, "record_not_found", "You have started no run of the agent %q.", agent).
			WithHint("fruxon agents executions list %s lists everyone's production runs.", agent)
	}
	return api.RecordKey{Agent: agent, Record: slices.MinFunc(newest, newestFirst).ID}, nil
}

func newestFirst(a, b api.Record) int {
	return cmp.Or(cmp.Compare(b.StartTime, a.StartTime), cmp.Compare(b.ID, a.ID))
}
