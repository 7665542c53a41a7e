package runner

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/stack"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/runs"
)

// run is one run, while this process holds its lease.
type run struct {
	runner    *Runner
	who       api.Principal
	lease     *runs.Lease
	input     input
	body      api.Body
	journal   []engine.Entry // What was kept before this process took the run.
	kit       *toolkit       // Its tools, if they are open already.
	reach     *network       // Whom it can reach, if that is known already.
	unwatched bool
	refusal   error // Why the run cannot begin, if that is known already.
}

// launch runs here, unless it is detached or under a server, where a run outlives its request.
func (r *run) launch(ctx context.Context, detach bool, emit Emit) error {
	// What can fail at once is reported at once, and not left for a later wait to find.
	handOver, after := detach || r.runner.Background, 0
	if handOver && r.refusal == nil {
		_, r.refusal = r.prepare(ctx, func(api.StatusEvent) {})
	}
	if handOver && r.refusal == nil && !detach {
		after, r.refusal = r.lastFrame(ctx)
	}
	if handOver && r.refusal == nil {
		r.refusal = r.runner.Detach(ctx, r.lease.Ticket())
	}
	launched := api.RunResult{ExecutionRecordID: r.lease.Record.ID, SessionID: r.lease.Record.SessionID}
	if detach && r.refusal == nil {
		launched.Status = api.RunDetached
	}
	if tell, asked := ctx.Value(launchKey{}).(func(api.RunResult)); asked {
		tell(launched)
	}
	if !handOver || r.refusal != nil {
		return r.stream(ctx, emit)
	}
	if !detach {
		return r.relay(ctx, after, emit)
	}
	return emit(api.NewEvent(launched))
}

type launchKey struct{}

// OnLaunch has tell called, before any event, with the ids of a run that starts or resumes under ctx.
func OnLaunch(ctx context.Context, tell func(api.RunResult)) context.Context {
	return context.WithValue(ctx, launchKey{}, tell)
}

// carry runs for a request that does not stream it: to its end or next pause, unless it is detached.
func (r *run) carry(ctx context.Context, detach bool) error {
	r.unwatched = true
	return r.launch(ctx, detach || r.runner.Background, func(api.Event) error { return nil })
}

// stream runs to the end and emits each event. A slow reader does not hold the
// run up, and one that has gone cancels it.
func (r *run) stream(caller context.Context, emit Emit) error {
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
	live := newFeed()
	var parent *runs.Lease
	go func() {
		defer live.close()
		stack.Reserve()
		parent = r.execute(ctx, live)
	}()
	var lost error
	for event := range live.events {
		if lost == nil {
			if lost = emit(event); lost != nil {
				cancel()
			}
		}
	}
	if parent == nil {
		return lost
	}
	// A reader leaves at this run's last event, which must not cancel the run that was waiting on it.
	if !r.unwatched {
		caller = context.WithoutCancel(caller)
	}
	return cmp.Or(lost, r.runner.load(caller, parent).carry(caller, !r.unwatched))
}

// execute always leaves the run ended or paused, with a closing event on the
// feed. It returns the lease of any run that was waiting on this one.
func (r *run) execute(ctx context.Context, live *feed) (parent *runs.Lease) {
	ctx, stop := context.WithCancelCause(withWorkspace(ctx, r.who))
	defer stop(nil)
	limited, release := withTimeout(ctx, r.input.Limits)
	defer release()
	record := newRecorder(r, live, stop)
	defer func() {
		if fault := recover(); fault != nil {
			parent = record.finish(engine.Reply{}, exitcode.Panicked(fault, debug.Stack()))
		}
	}()
	reply, err := r.converse(limited, record)
	if err != nil && errors.Is(context.Cause(ctx), ErrShutdown) {
		close(record.ended)
		return nil
	}
	return record.finish(reply, err)
}

func (r *run) converse(ctx context.Context, record *recorder) (engine.Reply, error) {
	record.status(api.StatusEvent{Status: "running", ExecutionRecordID: r.lease.Record.ID, SessionID: r.lease.Record.SessionID})
	if r.refusal != nil {
		return engine.Reply{}, r.refusal
	}
	loop, err := r.prepare(ctx, record.status)
	if err != nil {
		return engine.Reply{}, err
	}
	loop.Journal, loop.Sink = record, record
	if len(r.journal) > 0 {
		record.status(api.StatusEvent{Status: "resumed", Message: "The run goes on from where it had stopped."})
	}
	if err := r.announceRestart(ctx, record); err != nil {
		return engine.Reply{}, err
	}
	if r.input.UnknownSession && len(r.journal) == 0 {
		record.status(api.StatusEvent{Status: "warning", Reason: "new_session", Message: "No earlier run has this session id, so the agent starts with no history."})
	}
	if loop.History, err = r.runner.history(ctx, r.who, r.input.History); err != nil {
		return engine.Reply{}, err
	}
	kit := r.kit
	if kit == nil {
		if kit, err = r.openTools(ctx); err != nil {
			return engine.Reply{}, err
		}
	}
	defer kit.set.Close()
	for _, missing := range kit.missing {
		if ctx.Err() == nil {
			record.missing(missing.Tool, missing.Err)
		}
	}
	if err := r.checkStubs(kit); err != nil {
		return engine.Reply{}, err
	}
	if loop.Tools = kit.tools; kit.described != nil {
		loop.Prompt.Tools = jsontext.Of(kit.described)
	}
	loop.Prompt.System = withSkills(loop.Prompt.System, kit.skills)
	if err := r.addBuiltIns(ctx, loop); err != nil {
		return engine.Reply{}, err
	}
	if err := r.checkPolicies(loop.Tools, kit.missing); err != nil {
		return engine.Reply{}, err
	}
	return loop.Run(ctx, r.journal)
}

// prepare returns a loop with its model and limits, if the run may call that model at all.
func (r *run) prepare(ctx context.Context, warn func(api.StatusEvent)) (*engine.Loop, error) {
	definition := r.body.Definition
	opened, err := r.openModel(ctx)
	if err != nil {
		return nil, err
	}
	allowance := &purse{run: r, priced: opened.Priced, warned: map[api.Period]bool{}}
	used := r.lease.Record.Tally
	loop := &engine.Loop{
		Model: opened.Model, Prompt: renderPrompt(r.body, r.input), MaxToolLoops: cmp.Or(definition.MaxToolLoops, api.DefaultMaxToolLoops),
		Price: func(turn model.Turn) model.Cost {
			cost := opened.Cost(turn)
			used.Usage, used.Cost = used.Usage.Add(turn.Usage), used.Cost.Add(cost)
			allowance.uncounted = allowance.uncounted || turn.Usage.InputTokens == 0 && used.ModelSource == api.LiveModel
			return cost
		},
		BeforeTurn: func(ctx context.Context) error {
			warnings, err := allowance.check(ctx, used)
			for _, warning := range warnings {
				warn(warning)
			}
			return err
		},
	}
	if loop.Review, err = reviewer(definition.OutputContract); err != nil {
		return nil, err
	}
	return loop, loop.BeforeTurn(ctx)
}

// history is the conversation of earlier runs.
func (r *Runner) history(ctx context.Context, who api.Principal, priors []runs.Prior) ([]model.Message, error) {
	var messages []model.Message
	for _, prior := range priors {
		entries, err := r.journal(ctx, who, prior.Run)
		if err != nil {
			return nil, err
		}
		messages = append(messages, engine.Conversation(entries[:min(prior.Entries, len(entries))])...)
	}
	return messages, nil
}

func (r *Runner) journal(ctx context.Context, who api.Principal, run string) ([]engine.Entry, error) {
	return runs.Journal[engine.Entry](ctx, r.Runs, who.Workspace, run)
}

// withTimeout ends ctx, with a failure that says why, once the run's time is up.
func withTimeout(ctx context.Context, limits api.Limits) (context.Context, context.CancelFunc) {
	if limits.TimeoutMs <= 0 {
		return ctx, func() {}
	}
	limit := time.Duration(limits.TimeoutMs) * time.Millisecond
	return context.WithTimeoutCause(ctx, limit, api.TimedOut(limit))
}
