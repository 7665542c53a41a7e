package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/runner/spending"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// Run is one run, while this process holds its lease.
type Run struct {
	saved.Run
	Who     api.Principal  // Who started it.
	Journal []engine.Entry // What was kept before this process took it.

	runner    *Runner
	lease     *runs.Lease
	world     World
	admitted  bool                 // The door has let it in since this process took it.
	tools     *Toolset             // Set while they are open.
	loop      *engine.Loop         // Set once it runs.
	reserved  *budgets.Reservation // For the model call that is under way.
	witness   func(api.Record, runs.Step)
	unwatched bool
	consulted bool // It works for a run that waits on it here, and in that run's place.
	place     *place
	arrived   func() // Set if the queue expects it.
	refusal   error  // Why it cannot begin, if that is known already.
}

// Record is the run's record as it was when this process took it.
func (r *Run) Record() api.Record { return r.lease.Record }

// load rebuilds a run under a new lease. If that fails, so will the run, which frees the lease.
func (r *Runner) load(ctx context.Context, lease *runs.Lease) *Run {
	ctx = context.WithoutCancel(ctx)
	workspace := lease.Ticket().Workspace
	run := &Run{runner: r, lease: lease}
	run.Run, run.refusal = r.reader(workspace).Run(ctx, lease.Record.ID)
	run.Who, run.world = run.Input.Rights.Starter(workspace, lease.Record.StartedBy), r.WorldOf(run.Input)
	if run.refusal == nil {
		run.Journal, run.refusal = r.reader(workspace).Journal(ctx, lease.Record.ID)
	}
	return run
}

func (r *Run) claim(act Act, caller api.Principal) Claim {
	record := r.Record()
	return Claim{
		Act: act, Caller: caller, StartedBy: record.StartedBy, Ref: api.RevisionRef{Agent: record.AgentID, Revision: record.AgentRevision},
		Source: record.BodySource, Origin: record.Origin, Run: r.Run, ReachesTools: r.world.Traits().ReachesTools,
	}
}

// admit asks the door again for a run that has waited, as grants and sharing may have changed.
func (r *Run) admit(ctx context.Context) error {
	if r.refusal != nil || r.admitted {
		return r.refusal
	}
	rights, err := r.runner.Door.Admit(ctx, r.claim(GoingOn, r.Who))
	if err == nil {
		r.Input.Rights, r.admitted = rights, true
	}
	return err
}

// Tools opens the run's tools, once. They are released when it ends, pauses or leaves this process.
func (r *Run) Tools(ctx context.Context) (tools *Toolset, err error) {
	if r.tools == nil {
		r.tools, err = r.world.Tools(ctx, r)
	}
	return r.tools, err
}

func (r *Run) closeTools() {
	if r.tools != nil {
		r.tools.Close()
		r.tools = nil
	}
}

// execute always leaves the run ended or paused, with a closing event on the
// feed. It returns the lease of any run that was waiting on this one.
func (r *Run) execute(ctx context.Context, live *frames.Feed) (parent *runs.Lease) {
	// The run stays in the trace that it began in, whoever makes it go on.
	ctx, stop := context.WithCancelCause(tracecontext.With(db.Outlasting(ctx), r.Input.Caller()))
	defer stop(nil)
	limited, release := withTimeout(ctx, r.Input.Limits)
	defer release()
	record := newRecorder(r, live)
	record.observer = r.observe()
	stopRenewing := record.keepAlive(stop)
	var reply engine.Reply
	defer func() { record.endObserving(reply.Text) }()
	err := exitcode.Catch(func() (err error) {
		defer r.leavePlace()
		defer r.closeTools()
		defer r.releaseBudget(ctx)
		reply, err = r.converse(limited, record)
		return err
	})
	stopRenewing()
	if err != nil && errors.Is(context.Cause(ctx), ErrShutdown) {
		record.keepPaidFor()
		return nil
	}
	return record.finish(reply, err)
}

func (r *Run) converse(ctx context.Context, record *recorder) (engine.Reply, error) {
	record.status(api.StatusEvent{Status: "running", ExecutionRecordID: r.Record().ID, SessionID: r.Record().SessionID})
	if err := r.awaitPlace(ctx, record.status); err != nil {
		return engine.Reply{}, err
	}
	record.observer.working()
	loop, err := r.prepare(ctx, record.used, record.status)
	if err != nil {
		return engine.Reply{}, err
	}
	if err := r.announceBeginning(ctx, record); err != nil {
		return engine.Reply{}, err
	}
	if loop.History, err = r.runner.reader(r.Who.Workspace).History(ctx, r.Input); err != nil {
		return engine.Reply{}, err
	}
	tools, err := r.Tools(ctx)
	if err != nil {
		return engine.Reply{}, err
	}
	for _, missing := range tools.Missing {
		if ctx.Err() == nil {
			missing.Cause = r.namingFolder(missing.Cause)
			record.missing(missing)
		}
	}
	loop.Tools, loop.Prompt, loop.Journal, loop.Sink = tools.Functions, tools.Prompt, record, record
	loop.ID, loop.Context = r.Record().ID, r.world.Context(ctx, r, record.status)
	for _, file := range r.Input.Attachments {
		loop.Prompt.Attachments = append(loop.Prompt.Attachments, file.Sent)
	}
	loop.CallContext = record.observer.callContext
	r.loop = loop
	return loop.Run(ctx, r.Journal)
}

// usage is what a run has used so far.
type usage struct {
	api.Tally
	uncounted bool // A live model has answered without saying what it used.
}

// checkAhead fails if the run could not call its model.
func (r *Run) checkAhead(ctx context.Context) error {
	_, err := r.prepare(ctx, func() usage { return usage{Tally: r.Record().Tally} }, func(api.StatusEvent) {})
	return err
}

// prepare returns a loop with its models and limits, if the run may call a model at all.
func (r *Run) prepare(ctx context.Context, used func() usage, warn func(api.StatusEvent)) (*engine.Loop, error) {
	if err := r.admit(ctx); err != nil {
		return nil, err
	}
	models, err := r.world.Models(ctx, r, warn)
	if err != nil {
		return nil, err
	}
	definition := r.Body.Definition
	loop := &engine.Loop{Models: r.sendingFiles(models, warn), MaxToolLoops: cmp.Or(definition.MaxToolLoops, api.DefaultMaxToolLoops)}
	if definition.OutputContract.HasSchema() {
		loop.Schema = definition.OutputContract.Schema
	}
	if loop.Review, err = prompt.Reviewer(definition.OutputContract); err != nil || r.world.Traits().Free {
		return loop, err
	}
	check := &spending.Check{
		Runs: r.runner.Runs, Budgets: r.runner.Budgets, Who: r.Who, Record: r.Record(),
		Limits: r.Input.Limits, Origins: r.Input.Rights.Budgets(r.Record().Origin),
	}
	loop.BeforeTurn = func(ctx context.Context, next engine.Model) error {
		soFar := used()
		warnings, err := check.Allow(ctx, soFar.Tally, spending.Next{Model: next.String(), Priced: next.Priced, Uncounted: soFar.uncounted})
		for _, warning := range warnings {
			warn(warning)
		}
		return err
	}
	loop.Reserve = func(ctx context.Context, next engine.Model, inputTokens int64) (err error) {
		r.releaseBudget(ctx)
		r.reserved, err = check.Reserve(ctx, budgets.Call{Price: next.Price, InputTokens: inputTokens, MaxOutputTokens: next.MaxTokens}, warn)
		return err
	}
	return loop, loop.BeforeTurn(ctx, models[0])
}

// releaseBudget gives back what was reserved for a call that left no entry in the journal.
func (r *Run) releaseBudget(ctx context.Context) {
	r.reserved.Release(ctx)
	r.reserved = nil
}

// announceBeginning tells readers what is unusual about how the run begins.
func (r *Run) announceBeginning(ctx context.Context, record *recorder) error {
	if len(r.Journal) == 0 {
		if r.Input.UnknownSession {
			record.status(frames.NewSession)
		}
		return nil
	}
	record.status(frames.Resumed)
	shown, err := r.runner.Runs.Frames(ctx, r.Who.Workspace, r.Record().ID, 0)
	if frames.EndInMidTurn(shown) {
		record.status(frames.TurnRestarted)
	}
	return err
}

// withTimeout ends ctx, with a failure that says why, once the run's time is up.
func withTimeout(ctx context.Context, limits api.Limits) (context.Context, context.CancelFunc) {
	if limits.TimeoutMs <= 0 {
		return ctx, func() {}
	}
	limit := time.Duration(limits.TimeoutMs) * time.Millisecond
	return context.WithTimeoutCause(ctx, limit, api.TimedOut(limit))
}
