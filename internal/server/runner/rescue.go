package runner

import (
	"context"
	"errors"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/runs"
)

// MaxRescues keeps a run that kills its replica from killing one after another for ever.
const MaxRescues = 3

// Rescue detaches every run that has had no heartbeat for limit, to go on from
// its journal, and returns how many it found.
func (r *Runner) Rescue(ctx context.Context, limit time.Duration) (found int, err error) {
	orphans, err := r.Runs.ClaimStale(ctx, limit)
	for _, orphan := range orphans {
		if orphan.CancelRequested || orphan.Rescues > MaxRescues {
			err = errors.Join(err, r.giveUp(ctx, orphan))
		} else {
			err = errors.Join(err, r.Detach(ctx, r, orphan.Ticket))
		}
	}
	return len(orphans), err
}

// giveUp ends a run the usual way, so that one that waits on it is woken.
func (r *Runner) giveUp(ctx context.Context, orphan runs.Orphan) error {
	lease, err := r.Runs.Adopt(ctx, orphan.Ticket)
	if exitcode.HasReason(err, runs.LeaseLost) {
		return nil
	}
	if err != nil {
		return err
	}
	ended := r.load(ctx, lease)
	ended.refusal = exitcode.New(exitcode.Generic, api.ReasonInterrupted,
		"%d servers in turn stopped while they ran this, so it was not tried again.", orphan.Rescues).
		WithHint("Look in their logs for why. fruxon agents executions resume %s %s goes on from where it stopped.",
			lease.Record.AgentID, lease.Record.ID)
	if orphan.CancelRequested {
		ended.refusal = exitcode.Cancelled()
	}
	return ended.Carry(context.WithoutCancel(ctx), false)
}
