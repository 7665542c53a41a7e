package runs

import (
	"context"
	"time"

	"fruxon/internal/server/store/db"
)

// Between two replicas a run has no owner: its owner column is empty until its ticket is adopted.

// Release marks a run as waiting for whoever adopts the ticket, so that the wait does not count as a death.
func (s Store) Release(ctx context.Context, ticket Ticket) error {
	_, err := s.DB.ExecContext(ctx, "UPDATE runs SET owner = '', heartbeat = $4"+underLease, ticket.Workspace, ticket.Run, ticket.Epoch, db.Now())
	return err
}

// ReleaseAll gives up this process's runs, which are stale from then on.
func (s Store) ReleaseAll(ctx context.Context) error {
	_, err := s.DB.ExecContext(ctx, "UPDATE runs SET owner = '', heartbeat = 0, epoch = epoch + 1 WHERE status = 'IN_PROGRESS' AND owner = $1", s.Owner.id)
	return err
}

// Orphan is a run that nobody is working on.
type Orphan struct {
	Ticket          Ticket
	Rescues         int // How many owners it has outlived.
	CancelRequested bool
}

// ClaimStale returns the runs of every workspace that have had no heartbeat for
// limit. Each goes to one caller, and comes up again after another limit unless
// it is adopted. A silent owner can write no more. A run that was only waiting
// keeps its ticket, and so its place in the queue.
func (s Store) ClaimStale(ctx context.Context, limit time.Duration) ([]Orphan, error) {
	const ifOwned = "CASE WHEN owner = '' THEN 0 ELSE 1 END"
	return db.All(ctx, s.DB, func(row db.Row) (o Orphan, err error) {
		err = row.Scan(&o.Ticket.Workspace, &o.Ticket.Run, &o.Ticket.Epoch, &o.Rescues, &o.CancelRequested)
		return o, err
	}, "UPDATE runs SET epoch = epoch + "+ifOwned+", rescues = rescues + "+ifOwned+`, owner = '', heartbeat = $1
		WHERE status = 'IN_PROGRESS' AND heartbeat < $2 RETURNING workspace, id, epoch, rescues, cancel_requested`, db.Now(), s.DB.StaleBefore(limit))
}
