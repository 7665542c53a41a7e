package runner

import (
	"cmp"
	"context"
	"errors"

	"fruxon/internal/api"
	"fruxon/internal/base/stack"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/store/runs"
)

// ErrShutdown, as the cause of a cancellation, leaves a run open for another process to take up.
var ErrShutdown = exitcode.New(exitcode.Server, api.ServerStopping, "The server is stopping.")

// Launch runs here, unless it is detached or under a server, where a run outlives its request.
func (r *Run) Launch(ctx context.Context, detach bool, watcher Watcher) error {
	elsewhere, after := detach || r.runner.Background, 0
	if elsewhere {
		after, r.refusal = r.handOver(ctx, !detach)
	}
	launched := api.RunResult{ExecutionRecordID: r.Record().ID, SessionID: r.Record().SessionID}
	if detach && (r.refusal == nil || isOutage(r.refusal)) {
		launched.Status = api.RunDetached
	}
	if watcher.Launched != nil {
		watcher.Launched(launched)
	}
	switch {
	case isOutage(r.refusal):
		return r.orUnfinished(r.refusal)
	case !elsewhere || r.refusal != nil:
		return r.stream(ctx, watcher.Emit)
	case detach:
		return watcher.Emit(api.NewEvent(launched))
	}
	return r.orUnfinished(r.relay(ctx, after, watcher))
}

// handOver gives the run to another process or goroutine. For a caller that will
// follow it, it returns the number of the newest frame from before.
func (r *Run) handOver(ctx context.Context, follows bool) (after int, err error) {
	defer r.arrive()
	r.closeTools()
	// What can fail at once is reported at once, and not left for a later wait to find.
	if err := r.checkAhead(ctx); err != nil {
		return 0, err
	}
	if follows && r.lease.Ticket().Epoch > 1 {
		earlier, err := r.runner.Runs.Frames(ctx, r.Who.Workspace, r.Record().ID, 0)
		if err != nil {
			return 0, err
		}
		after = len(earlier)
	}
	return after, r.runner.Detach(ctx, r.runner, r.lease.Ticket())
}

// Carry runs for a request that does not stream it: to its end or next pause, unless it is detached.
func (r *Run) Carry(ctx context.Context, detach bool) error {
	r.unwatched = true
	return r.Launch(ctx, detach || r.runner.Background, Watcher{Emit: ignore})
}

// CarryHere runs to the end or the next pause in this goroutine, under a server too.
func (r *Run) CarryHere(ctx context.Context) error {
	r.unwatched = true
	return r.stream(ctx, ignore)
}

// stream runs to the end and emits each event. A slow reader does not hold the
// run up, and one that has gone cancels it.
func (r *Run) stream(caller context.Context, emit Emit) error {
	// Whatever the caller's reason to leave, for the run it is a cancellation.
	ctx, stop := context.WithCancelCause(context.WithoutCancel(caller))
	cancel := func() {
		if errors.Is(context.Cause(caller), ErrShutdown) {
			stop(ErrShutdown)
		}
		stop(nil)
	}
	defer cancel()
	defer context.AfterFunc(caller, cancel)()

	var parent *runs.Lease
	var lost error
	if r.unwatched {
		stack.Reserve()
		parent = r.execute(ctx, nil)
	} else {
		parent, lost = r.executeWatched(ctx, emit, cancel)
	}
	if parent == nil {
		return lost
	}
	// A reader leaves at this run's last event, which must not cancel the run that was waiting on it.
	if !r.unwatched {
		caller = context.WithoutCancel(caller)
	}
	parentLost := r.runner.load(caller, parent).Carry(caller, !r.unwatched)
	return cmp.Or(lost, parentLost)
}

// executeWatched calls cancel if emit fails, and still waits for the run's end.
func (r *Run) executeWatched(ctx context.Context, emit Emit, cancel func()) (parent *runs.Lease, lost error) {
	live := frames.NewFeed()
	go func() {
		defer live.Close()
		stack.Reserve()
		parent = r.execute(ctx, live)
	}()
	for event := range live.Events {
		if lost != nil {
			continue
		}
		if lost = emit(event); lost != nil {
			cancel()
		}
	}
	return parent, lost
}
