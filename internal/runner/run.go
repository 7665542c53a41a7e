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
	"fruxon/internal/provider"
)

// run is one run, while this process holds its lease.
type run struct {
	runner     *Runner
	who        api.Principal
	lease      *runs.Lease
	input      input
	body       api.Body
	journal    []engine.Entry // What was kept before this process took the run.
	newSession bool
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
	definition := r.body.Definition
	loop := &engine.Loop{
		Journal: record, Sink: record, Prompt: renderPrompt(r.body, r.input.Parameters),
		MaxToolLoops: cmp.Or(definition.MaxToolLoops, api.DefaultMaxToolLoops),
	}
	var err error
	if loop.Model, loop.Price, err = r.openModel(); err != nil {
		return engine.Reply{}, err
	}
	if loop.History, err = r.history(ctx, record); err != nil {
		return engine.Reply{}, err
	}
	tools, closeTools := r.openTools(ctx, record)
	defer closeTools()
	loop.Tools = tools
	return loop.Run(ctx, r.journal)
}

func (r *run) openModel() (model.Model, func(model.Turn) model.Cost, error) {
	chosen := r.body.Definition.Provider
	info, _ := provider.Lookup(chosen.ProviderID) // The lint has refused any other.
	config := provider.Config{ID: info.ID, Model: chosen.Model, Endpoint: info.EndpointFromEnv(r.runner.Getenv), Settings: chosen.Settings}
	for _, tool := range chosen.BuiltInTools {
		config.BuiltInTools = append(config.BuiltInTools, tool.ToolKey.ID)
	}
	opened, err := provider.New(config)
	return opened, func(model.Turn) model.Cost { return model.Cost{CostUnknown: info.ID != provider.Scripted} }, err
}

// history is the conversation of the session's earlier runs.
func (r *run) history(ctx context.Context, record *recorder) ([]model.Message, error) {
	if config := r.body.Definition.SessionConfig; r.newSession || config != nil && !config.Enabled {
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
