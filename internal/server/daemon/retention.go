package daemon

import (
	"context"
	"time"

	"fruxon/internal/server/store/db"
)

// retain prunes old runs at the start, and then every hour, until ctx ends. It has its own clock, so it delays no schedule.
func (p *process) retain(ctx context.Context) {
	age := p.settings.Retention
	for more := age > 0; more; more = db.Pause(ctx, max(tick, min(age, time.Hour))) == nil {
		p.prune(ctx, age)
	}
}

func (p *process) prune(ctx context.Context, age time.Duration) {
	defer p.survive()
	deleted, err := p.app.Retention.Retain(ctx, age)
	if deleted > 0 {
		p.settings.Logger.Info("pruned", "runs", deleted)
	}
	if err != nil && ctx.Err() == nil {
		p.settings.Logger.Error("pruning failed", "error", err)
	}
}
