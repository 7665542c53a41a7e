package runs

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// Ticket lets one other process take over a lease.
type Ticket struct {
	Workspace string `json:"workspace"`
	Run       string `json:"run"`
	Epoch     int    `json:"epoch"`
}

// Ticket offers the lease to another process.
func (l *Lease) Ticket() Ticket {
	return Ticket{Workspace: l.workspace, Run: l.Record.ID, Epoch: l.epoch}
}

// Adopt takes the lease that a ticket offers. Its last holder can write no more.
func (s Store) Adopt(ctx context.Context, ticket Ticket) (lease *Lease, err error) {
	err = s.writeTogether(ctx, func(tx db.Querier) error {
		lease, err = s.take(ctx, tx, ticket.Workspace, ticket.Run, "", "status = 'IN_PROGRESS' AND epoch = $6", ticket.Epoch)
		return lease.explainLost(err)
	})
	return lease, err
}

// Reopen takes the lease of a run that has stopped with the given status. Of
// several callers, one succeeds.
func (s Store) Reopen(ctx context.Context, tx db.Querier, workspace string, stopped api.Record) (*Lease, error) {
	lease, err := s.take(ctx, tx, workspace, stopped.ID,
		", status = 'IN_PROGRESS', end_time = NULL, error = NULL, cancel_requested = FALSE, rescues = 0, resumed_after = last_frame", "status = $6", stopped.Status)
	return lease, lease.explainLost(err)
}

func (s Store) take(ctx context.Context, tx db.Querier, workspace, run, changes, condition string, expected any) (*Lease, error) {
	lease := &Lease{store: s, workspace: workspace, Record: api.Record{ID: run}}
	if err := s.Owner.register(); err != nil {
		return lease, err
	}
	update := "UPDATE runs SET owner = $3, machine = $4, heartbeat = $5, epoch = epoch + 1" + changes +
		" WHERE workspace = $1 AND id = $2 AND " + condition + " RETURNING epoch, last_frame > 0"
	err := tx.QueryRowContext(ctx, update, workspace, run, s.Owner.id, s.Owner.machine(), db.Now(), expected).Scan(&lease.epoch, &lease.Begun)
	if err == nil {
		lease.Record, err = scanRecord(tx.QueryRowContext(ctx, "SELECT "+recordColumns+" FROM runs WHERE workspace = $1 AND id = $2", workspace, run))
	}
	return lease, err
}

// Read returns any run of a workspace, under a lease that cannot write.
func (s Store) Read(ctx context.Context, q db.Querier, workspace, run string) (*Lease, error) {
	record, err := scanRecord(q.QueryRowContext(ctx, "SELECT "+recordColumns+" FROM runs WHERE workspace = $1 AND id = $2", workspace, run))
	return &Lease{store: s, workspace: workspace, Record: record}, err
}

// SetInput replaces what Start stored.
func (l *Lease) SetInput(ctx context.Context, tx db.Querier, input any) error {
	_, err := tx.ExecContext(ctx, "UPDATE run_inputs SET input = $3 WHERE workspace = $1 AND run = $2", l.workspace, l.Record.ID, db.JSON(input))
	return err
}

// RequestCancel asks a running run's owner to stop, and reports whether it was running.
func (s Store) RequestCancel(ctx context.Context, workspace, run string) (bool, error) {
	return db.Changed(ctx, s.DB, "UPDATE runs SET cancel_requested = TRUE WHERE workspace = $1 AND id = $2 AND status = 'IN_PROGRESS'", workspace, run)
}

// LastFrame returns the frame that closed a run that has ended.
func (s Store) LastFrame(ctx context.Context, workspace, run string, target any) error {
	return s.DB.QueryRowContext(ctx, "SELECT data FROM frames WHERE workspace = $1 AND run = $2 ORDER BY seq DESC LIMIT 1", workspace, run).Scan(db.JSON(target))
}
