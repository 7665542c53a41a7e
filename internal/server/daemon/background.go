package daemon

import (
	"context"
	"errors"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// tick is how late a schedule or a gate's expiry can be.
const tick = time.Second

// activity counts work in hand. Unlike with a WaitGroup, more may begin while someone waits.
type activity struct{ count atomic.Int64 }

func (a *activity) begin() (end func()) {
	a.count.Add(1)
	return func() { a.count.Add(-1) }
}

func (a *activity) start(work func()) {
	end := a.begin()
	go func() {
		defer end()
		work()
	}()
}

// wait reports whether all work ended before ctx did.
func (a *activity) wait(ctx context.Context) bool {
	for a.count.Load() > 0 {
		if db.Pause(ctx, 5*time.Millisecond) != nil {
			return false
		}
	}
	return true
}

func baseContext(ctx context.Context) func(net.Listener) context.Context {
	return func(net.Listener) context.Context { return ctx }
}

// detachInto runs detached runs in this process, for as long as working lasts.
func (p *process) detachInto(working context.Context) func(context.Context, *runner.Runner, runs.Ticket) error {
	return func(ctx context.Context, r *runner.Runner, ticket runs.Ticket) error {
		run, err := r.Adopt(ctx, ticket)
		if err == nil {
			p.work.start(func() {
				defer p.survive()
				run(working)
			})
		}
		return err
	}
}

// survive keeps a fault in one run from ending all the others.
func (p *process) survive() {
	if fault := recover(); fault != nil {
		p.settings.Logger.Error("panic", "fault", fault, "stack", string(debug.Stack()))
	}
}

// keepTime fires schedules and expires gates until stop closes.
func (p *process) keepTime(ctx context.Context, stop <-chan struct{}) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			p.doWhatIsDue(ctx)
		}
	}
}

func (p *process) doWhatIsDue(ctx context.Context) {
	defer p.survive()
	if err := errors.Join(p.app.Firing.FireDue(ctx), p.app.Runner.ExpireGates(ctx)); err != nil && ctx.Err() == nil {
		p.settings.Logger.Error("a schedule or an expiry failed", "error", err)
	}
}
