// Package runs stores each run's record, journal and frames, and decides which
// process owns it.
package runs

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's runs.
type Store struct {
	DB    *db.DB
	Owner *Owner
	// Replicated makes readers leave a dead owner's run in progress, for another replica to take over.
	Replicated bool
}

const recordColumns = "id, agent, revision, status, origin, started_by, end_user, session_id, start_time, end_time, tally, error"

func scanRecord(row db.Row) (api.Record, error) {
	var r api.Record
	err := row.Scan(&r.ID, &r.AgentID, &r.AgentRevision, &r.Status, &r.Origin, &r.StartedBy, &r.UserID, &r.SessionID,
		&r.StartTime, &r.EndTime, db.JSON(&r.Tally), db.JSON(&r.Error))
	return withDerived(r), err
}

// withDerived fills in the fields that have no column.
func withDerived(r api.Record) api.Record {
	if r.EndTime != nil {
		r.DurationMs = new(*r.EndTime - r.StartTime)
	}
	if r.Error != nil {
		r.Reason = r.Error.Reason
	}
	return r
}

// New is a run about to start.
type New struct {
	ID        string // Empty for a new one.
	Agent     string
	Revision  int
	Origin    api.Origin
	SessionID string // Empty for a new session.
	EndUser   string
	Tally     api.Tally
	Input     any // All that the run needs to go on in another process.
	// Also, if set, makes other changes in the same transaction.
	Also func(tx db.Querier, started api.Record) error
}

// Start records a run, and gives its lease to this process.
func (s Store) Start(ctx context.Context, who api.Principal, run New) (*Lease, error) {
	if err := s.Owner.register(); err != nil {
		return nil, err
	}
	// Version 7 ids sort by time, which orders runs that start in the same millisecond.
	id, err := uuid.NewV7()
	if err != nil {
		return nil, err
	}
	if run.ID = cmp.Or(run.ID, id.String()); run.SessionID == "" {
		run.SessionID = uuid.NewString()
	}
	lease := &Lease{store: s, workspace: who.Workspace, epoch: 1}
	return lease, s.writeTogether(ctx, func(tx db.Querier) error {
		lease.Record = api.Record{
			ID: run.ID, AgentID: run.Agent, AgentRevision: run.Revision, Status: api.InProgress, Origin: run.Origin,
			StartedBy: who.User, UserID: run.EndUser, SessionID: run.SessionID, StartTime: db.Now(), Tally: run.Tally,
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO runs (workspace, id, agent, revision, origin, started_by, session_id, status, start_time, tally, owner, machine, epoch, heartbeat, end_user)
			VALUES ($1, $2, $3, $4, $5, $6, $7, 'IN_PROGRESS', $8, $9, $10, $11, 1, $8, $12)`,
			who.Workspace, run.ID, run.Agent, run.Revision, run.Origin, who.User, run.SessionID, lease.Record.StartTime, db.JSON(run.Tally),
			s.Owner.id, s.Owner.machine(), run.EndUser)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO run_inputs VALUES ($1, $2, $3)", who.Workspace, run.ID, db.JSON(run.Input))
		if err != nil || run.Also == nil {
			return err
		}
		return run.Also(tx, lease.Record)
	})
}

// Get returns one run's record.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.RecordRef) (api.Record, error) {
	// Only an open run can have lost its owner.
	if record, err := s.stored(ctx, who, ref); err != nil || record.Status != api.InProgress {
		return record, err
	}
	if err := s.failAbandoned(ctx, who.Workspace, ref.Agent); err != nil {
		return api.Record{}, err
	}
	return s.stored(ctx, who, ref)
}

func (s Store) stored(ctx context.Context, who api.Principal, ref api.RecordRef) (api.Record, error) {
	where := &db.Conditions{}
	where.Add("workspace = ? AND id = ? AND agent = ?", who.Workspace, ref.Record, ref.Agent)
	where.VisibleTo(who.User, who.Admin)
	record, err := scanRecord(s.DB.QueryRowContext(ctx, "SELECT "+recordColumns+" FROM runs"+where.SQL(), where.Args...))
	if db.Missing(err) {
		return record, notFound(ref)
	}
	return record, err
}

func notFound(ref api.RecordRef) error {
	return exitcode.New(exitcode.NotFound, "record_not_found", "The agent %q has no run %q.", ref.Agent, ref.Record).
		WithHint("Pass the agent and record_id of a run's done frame. fruxon agents executions list %s --origin TEST lists draft runs.", ref.Agent)
}

// Input reads what Start stored into target. The caller has checked, with Get, who may see the run.
func (s Store) Input(ctx context.Context, workspace, run string, target any) error {
	return s.DB.QueryRowContext(ctx, "SELECT input FROM run_inputs WHERE workspace = $1 AND run = $2", workspace, run).Scan(db.JSON(target))
}

// Journal returns a run's entries in order.
func Journal[Entry any](ctx context.Context, s Store, workspace, run string) ([]Entry, error) {
	return db.All(ctx, s.DB, scanEntry[Entry], "SELECT entry FROM journal WHERE workspace = $1 AND run = $2 ORDER BY seq", workspace, run)
}

// CallEntries returns, in order, at least those of a run's entries that are about a tool call. It spares decoding prompts and turns.
func CallEntries[Entry any](ctx context.Context, s Store, workspace, run string) ([]Entry, error) {
	return db.All(ctx, s.DB, scanEntry[Entry],
		`SELECT entry FROM journal WHERE workspace = $1 AND run = $2 AND entry LIKE '%"callId":%' ORDER BY seq`, workspace, run)
}

func scanEntry[Entry any](row db.Row) (entry Entry, err error) {
	err = row.Scan(db.JSON(&entry))
	return entry, err
}

// Frames returns the stored events that follow the one numbered after.
func (s Store) Frames(ctx context.Context, workspace, run string, after int) (frames []api.Event, err error) {
	err = s.read(ctx, func() error {
		frames, err = db.Few(ctx, s.DB, func(row db.Row) (event api.Event, err error) {
			err = row.Scan(&event.ID, &event.Name, db.JSON(&event.Data))
			return event, err
		}, "SELECT seq, name, data FROM frames WHERE workspace = $1 AND run = $2 AND seq > $3 ORDER BY seq", workspace, run, after)
		return err
	})
	return frames, err
}
