package runs

import (
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// LeaseLimit is how long an owner on another machine may go without a heartbeat.
const LeaseLimit = 30 * time.Second

// Lease is the right to write to one run. It holds only while its epoch is the run's.
type Lease struct {
	Record api.Record // As it was when the lease was taken.
	Begun  bool       // An earlier holder has stored frames of the run.

	store     Store
	workspace string
	epoch     int
}

// Step is one atomic addition to a run.
type Step struct {
	Entries []any // For the journal.
	Frames  []api.Event
	Tally   api.Tally
	Durable bool // Sync it to disk.
	End     *End
	// Also, if set, makes other changes in the same transaction.
	Also func(tx db.Querier) error
}

// End gives up the lease with the run's outcome.
type End struct {
	Status api.RunStatus
	Time   int64
	Error  *exitcode.Error
}

// time is nil for a pause, which is no end of the run.
func (e *End) time() *int64 {
	if e.Status == api.Waiting {
		return nil
	}
	return &e.Time
}

// RecordAfter is what Get returns of a run once a step that has an End is stored.
func RecordAfter(record api.Record, step Step) api.Record {
	record.Tally, record.Status, record.EndTime, record.Error = step.Tally, step.End.Status, step.End.time(), step.End.Error
	return withDerived(record)
}

const underLease = " WHERE workspace = $1 AND id = $2 AND epoch = $3 AND status = 'IN_PROGRESS' "

// Append commits a step, unless the run has passed to someone else. It waits out any
// outage of the database: what a tool has done must be stored, and the epoch tells whether it still may be.
func (l *Lease) Append(ctx context.Context, step Step) error {
	ctx = db.Outlasting(ctx)
	write := l.store.DB.WriteTogether
	if step.Durable {
		write = l.store.DB.WriteDurably
	}
	return l.store.inTurn(ctx, func() error {
		return write(ctx, func(tx db.Querier) error { return l.AppendIn(ctx, tx, step) })
	})
}

// AppendIn is Append as part of a larger transaction.
func (l *Lease) AppendIn(ctx context.Context, tx db.Querier, step Step) error {
	run := l.Record.ID
	// RETURNING would cost SQLite a temporary table, so each row reads its number from the run's.
	const ofRun = " FROM runs WHERE workspace = $1 AND id = $2"
	held, err := l.advance(ctx, tx, step)
	if err != nil {
		return err
	}
	if !held {
		return l.lost()
	}
	for i, entry := range step.Entries {
		later := len(step.Entries) - 1 - i
		_, err := tx.ExecContext(ctx, "INSERT INTO journal VALUES ($1, $2, (SELECT last_entry - $3"+ofRun+"), $4)", l.workspace, run, later, db.JSON(entry))
		if err != nil {
			return err
		}
	}
	for i, frame := range step.Frames {
		later := len(step.Frames) - 1 - i
		_, err := tx.ExecContext(ctx, "INSERT INTO frames VALUES ($1, $2, (SELECT last_frame - $3"+ofRun+"), $4, $5)",
			l.workspace, run, later, frame.Name, db.Encoded(frame.Data))
		if err != nil {
			return err
		}
	}
	if step.Also == nil {
		return nil
	}
	return step.Also(tx)
}

// advance brings the run's own row up to a step, if the lease still holds.
func (l *Lease) advance(ctx context.Context, tx db.Querier, step Step) (held bool, err error) {
	const update = "UPDATE runs SET heartbeat = $4, tally = $5, last_entry = last_entry + $6, last_frame = last_frame + $7"
	args := []any{l.workspace, l.Record.ID, l.epoch, db.Now(), db.JSON(step.Tally), len(step.Entries), len(step.Frames)}
	end := step.End
	if end == nil {
		return db.Changed(ctx, tx, update+underLease, args...)
	}
	args = append(args, end.Status, end.time(), db.JSON(end.Error))
	return db.Changed(ctx, tx, update+", status = $8, end_time = $9, error = $10"+underLease, args...)
}

// Renew shows that the owner lives, and reports whether someone asked it to stop.
func (l *Lease) Renew(ctx context.Context) (cancelRequested bool, err error) {
	ctx = db.Outlasting(ctx)
	// Replicas may have a shorter limit. Otherwise a recent heartbeat will do, which spares a write.
	if !l.store.Replicated {
		var heartbeat int64
		err = l.store.read(ctx, func() error {
			return l.store.DB.QueryRowContext(ctx, "SELECT cancel_requested, heartbeat FROM runs"+underLease, l.workspace, l.Record.ID, l.epoch).Scan(&cancelRequested, &heartbeat)
		})
		if err != nil || time.Since(time.UnixMilli(heartbeat)) < LeaseLimit/6 {
			return cancelRequested, l.explainLost(err)
		}
	}
	err = l.store.write(ctx, func(tx db.Querier) error {
		return tx.QueryRowContext(ctx, "UPDATE runs SET heartbeat = $4"+underLease+"RETURNING cancel_requested",
			l.workspace, l.Record.ID, l.epoch, db.Now()).Scan(&cancelRequested)
	})
	return cancelRequested, l.explainLost(err)
}

// LeaseLost is the reason with which a lease fails once the run is no longer its own.
const LeaseLost = "lease_lost"

func (l *Lease) explainLost(err error) error {
	if !db.Missing(err) {
		return err
	}
	return l.lost()
}

func (l *Lease) lost() error {
	return exitcode.New(exitcode.Conflict, LeaseLost, "The run %s was deleted, or taken over by another process.", l.Record.ID).
		WithHint("fruxon agents executions get %s %s shows where it stands.", l.Record.AgentID, l.Record.ID)
}

// failAbandoned ends the agent's runs whose owner has died, so that no reader
// sees one as running for ever.
func (s Store) failAbandoned(ctx context.Context, workspace, agent string) error {
	if s.Replicated {
		return nil
	}
	if err := s.Owner.endDropped(ctx); err != nil {
		return err
	}
	type held struct {
		lease          Lease
		owner, machine string
		heartbeat      int64
	}
	running, err := db.All(ctx, s.DB, func(row db.Row) (held, error) {
		h := held{lease: Lease{store: s, workspace: workspace, Record: api.Record{AgentID: agent}}}
		err := row.Scan(&h.lease.Record.ID, &h.lease.epoch, &h.owner, &h.machine, &h.heartbeat)
		return h, err
	}, `SELECT id, epoch, owner, machine, heartbeat FROM runs
		WHERE workspace = $1 AND agent = $2 AND origin IN ('PRODUCTION', 'TEST') AND status = 'IN_PROGRESS' AND owner <> $3`, workspace, agent, s.Owner.living())
	if err != nil {
		return err
	}
	for _, h := range running {
		alive := time.Since(time.UnixMilli(h.heartbeat)) < LeaseLimit
		if h.machine == s.Owner.machine() {
			alive = s.Owner.lives(h.owner)
		}
		if alive {
			continue
		}
		if err := h.lease.interrupt(ctx, h.heartbeat, "The process that ran this stopped before the run ended."); err != nil && !exitcode.HasReason(err, LeaseLost) {
			return err
		}
	}
	return nil
}

// interrupt ends a run on behalf of an owner that could not.
func (l *Lease) interrupt(ctx context.Context, lastSeen int64, why string) error {
	failure := exitcode.New(exitcode.Generic, "interrupted", "%s", why).
		WithHint("fruxon agents executions resume %s %s goes on from where it stopped.", l.Record.AgentID, l.Record.ID)
	return l.store.write(ctx, func(tx db.Querier) error {
		// The owner may have written since it was seen, so the tally is read again, under the row's lock.
		var tally api.Tally
		err := tx.QueryRowContext(ctx, "UPDATE runs SET epoch = epoch"+underLease+"RETURNING tally", l.workspace, l.Record.ID, l.epoch).Scan(db.JSON(&tally))
		if err != nil {
			return l.explainLost(err)
		}
		return l.AppendIn(ctx, tx, Step{
			Frames: []api.Event{api.NewEvent(api.NewErrorEvent(failure))}, Tally: tally,
			End: &End{Status: api.Failed, Time: lastSeen, Error: failure},
		})
	})
}
