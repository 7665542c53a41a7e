package runner

import (
	"cmp"
	"context"
	"runtime/debug"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/platform/runs"
)

// run is one run, while this process holds its lease.
type run struct {
	runner  *Runner
	who     api.Principal
	lease   *runs.Lease
	input   input
	body    api.Body
	journal []engine.Entry // What was kept before this process took the run.
	refusal error          // Why the run cannot begin, if that is known already.
}

// launch runs here or, with detach, in a process of its own.
func (r *run) launch(ctx context.Context, detach bool, emit Emit) error {
	// What can fail at once is reported at once, and not left for a later wait to find.
	if detach && r.refusal == nil {
		if _, r.refusal = r.prepare(ctx, func(api.StatusEvent) {}); r.refusal == nil {
			r.refusal = r.runner.Detach(ctx, r.lease.Ticket())
		}
	}
	if !detach || r.refusal != nil {
		return r.stream(ctx, emit)
	}
	return emit(api.NewEvent(api.RunResult{ExecutionRecordID: r.lease.Record.ID, SessionID: r.lease.Record.SessionID, Status: api.RunDetached}))
}

// stream runs to the end and emits each event. A slow reader does not hold the
// run up, and one that has gone cancels it.
func (r *run) stream(caller context.Context, emit Emit) error {
	// Whatever the caller's reason to leave, for the run it is a cancellation.
	ctx, cancel := context.WithCancel(context.WithoutCancel(caller))
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	live := newFeed()
	go func() {
		defer live.close()
		r.execute(ctx, live)
	}()
	var lost error
	for event := range live.events {
		if lost == nil {
			if lost = emit(event); lost != nil {
				cancel()
			}
		}
	}
	return lost
}

// execute always leaves the run ended, with a closing event on the feed.
func (r *run) execute(ctx context.Context, live *feed) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limited, release := withTimeout(ctx, r.input.Limits)
	defer release()
	record := newRecorder(r, live, stop)
	defer func() {
		if fault := recover(); fault != nil {
			record.finish(engine.Reply{}, exitcode.Panicked(fault, debug.Stack()))
		}
	}()
	record.finish(r.converse(limited, record))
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
	if loop.History, err = r.history(ctx, record); err != nil {
		return engine.Reply{}, err
	}
	kit, err := r.openTools(ctx)
	if err != nil {
		return engine.Reply{}, err
	}
	defer kit.set.Close()
	for _, missing := range kit.missing {
		if ctx.Err() == nil {
			record.missing(missing.Tool, missing.Err)
		}
	}
	loop.Tools = kit.tools
	return loop.Run(ctx, r.journal)
}

// prepare returns a loop with its model and limits, if the run may call that model at all.
func (r *run) prepare(ctx context.Context, warn func(api.StatusEvent)) (*engine.Loop, error) {
	definition := r.body.Definition
	opened, err := r.runner.Providers.Open(ctx, r.who, definition.Provider)
	if err != nil {
		return nil, err
	}
	allowance := &purse{run: r, priced: opened.Priced, warned: map[api.Period]bool{}}
	used := r.lease.Record.Tally
	loop := &engine.Loop{
		Model: opened.Model, Prompt: renderPrompt(r.body, r.input.Parameters), MaxToolLoops: cmp.Or(definition.MaxToolLoops, api.DefaultMaxToolLoops),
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

// history is the conversation of the session's earlier runs.
func (r *run) history(ctx context.Context, record *recorder) ([]model.Message, error) {
	if config := r.body.Definition.SessionConfig; r.input.NewSession || config != nil && !config.Enabled {
		return nil, nil
	}
	this := r.lease.Record
	session, err := r.runner.Runs.Session(ctx, r.who, this.AgentID, this.SessionID, this.Origin)
	if err != nil {
		return nil, err
	}
	var messages []model.Message
	for i, earlier := range session {
		if earlier.ID == this.ID {
			if i == 0 && len(r.journal) == 0 {
				record.status(api.StatusEvent{Status: "warning", Reason: "new_session", Message: "No earlier run has this session id, so the agent starts with no history."})
			}
			break
		}
		entries, err := r.runner.journal(ctx, r.who, earlier.ID)
		if err != nil {
			return nil, err
		}
		messages = append(messages, engine.Conversation(entries)...)
	}
	return messages, nil
}

func (r *Runner) journal(ctx context.Context, who api.Principal, run string) ([]engine.Entry, error) {
	return runs.Journal[engine.Entry](ctx, r.Runs, who.Workspace, run)
}
