package daemon

import (
	"context"
	"os"

	"fruxon/internal/server/store/runs"
)

// startEvaluations runs evaluations in this process. handOn leaves them to the next server, and waits for that until its context ends.
func (p *process) startEvaluations(ctx context.Context) (handOn func(context.Context)) {
	limit, err := leaseLimit(os.Getenv("FRUXON_LEASE_SECONDS"))
	if err != nil {
		limit = runs.LeaseLimit // Only the job queue refuses to start over this setting.
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	p.work.start(func() {
		defer close(stopped)
		p.app.Evaluations.Work(ctx, limit, p.settings.Logger)
	})
	return func(grace context.Context) {
		stop()
		select {
		case <-stopped:
		case <-grace.Done():
		}
	}
}
