package runner

import (
	"cmp"
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// Resume goes on with a run that failed or was cancelled, from its journal.
func (r *Runner) Resume(ctx context.Context, who api.Principal, request api.RecordPayload[api.Launch], emit Emit) error {
	record, err := r.Runs.Get(ctx, who, request.RecordRef)
	if err == nil {
		err = r.mayControl(ctx, who, record)
	}
	if err != nil {
		return err
	}
	if record.Status != api.Failed && record.Status != api.Cancelled && record.Status != api.Rejected {
		return exitcode.New(exitcode.Conflict, "not_resumable", "The run is %s. Only one that failed or was stopped can be resumed.", record.Status).
			WithHint("fruxon agents executions wait %s %s follows it, or shows how it ended.", record.AgentID, record.ID)
	}
	var given input
	if err := r.Runs.Input(ctx, who.Workspace, record.ID, &given); err != nil {
		return err
	}
	// The caps go on holding unless they are raised. The time limit was for the last attempt.
	asked := request.Body.Limits
	given.Limits = api.Limits{TimeoutMs: asked.TimeoutMs, MaxCost: cmp.Or(asked.MaxCost, given.Limits.MaxCost), MaxTokens: cmp.Or(asked.MaxTokens, given.Limits.MaxTokens)}
	var lease *runs.Lease
	err = r.Runs.DB.Write(ctx, func(tx db.Querier) (err error) {
		if lease, err = r.Runs.Reopen(ctx, tx, who.Workspace, record); err != nil {
			return err
		}
		return lease.SetInput(ctx, tx, given)
	})
	if err != nil {
		return err
	}
	return r.load(ctx, lease).launch(ctx, request.Body.Detach, emit)
}

// Adopt takes over the run that a ticket names, and returns the function that runs it.
func (r *Runner) Adopt(ctx context.Context, ticket runs.Ticket) (work func(context.Context), err error) {
	lease, err := r.Runs.Adopt(ctx, ticket)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) {
		adopted := r.load(ctx, lease)
		adopted.unwatched = true
		_ = adopted.stream(ctx, func(api.Event) error { return nil }) // With nobody watching, nothing can be lost.
	}, nil
}

// load rebuilds a run under a new lease. If that fails, so will the run, which frees the lease.
func (r *Runner) load(ctx context.Context, lease *runs.Lease) *run {
	ctx = context.WithoutCancel(ctx)
	loaded := &run{runner: r, who: api.Principal{Workspace: lease.Ticket().Workspace, User: lease.StartedBy}, lease: lease}
	loaded.input, loaded.body, loaded.refusal = r.inputOf(ctx, loaded.who, lease.Record.ID)
	if loaded.who.Admin = loaded.input.Access.Admin; loaded.refusal == nil {
		loaded.journal, loaded.refusal = r.journal(ctx, loaded.who, lease.Record.ID)
	}
	return loaded
}

func (r *Runner) inputOf(ctx context.Context, who api.Principal, run string) (given input, body api.Body, err error) {
	if err = r.Runs.Input(ctx, who.Workspace, run, &given); err == nil {
		body, err = api.ParseBody(given.Body)
	}
	return given, body, err
}

// announceRestart tells readers to drop the text of a model turn that was cut off.
func (r *run) announceRestart(ctx context.Context, record *recorder) error {
	if len(r.journal) == 0 {
		return nil
	}
	frames, err := r.runner.Runs.Frames(ctx, r.who.Workspace, r.lease.Record.ID, 0)
	cutOff := false
	for _, frame := range frames {
		var step api.StepEvent
		if frame.Name == step.EventName() && json.Unmarshal(frame.Data, &step) == nil && step.Status == api.StepSucceeded {
			cutOff = false
		}
		cutOff = cutOff || frame.Name == api.TextEvent{}.EventName()
	}
	if cutOff {
		record.status(api.StatusEvent{Status: "model_restarted", Message: "The model's last turn was cut off, and starts again. Drop the text that it had streamed."})
	}
	return err
}

// Cancel asks a run to stop. It returns nil if the run is over.
func (r *Runner) Cancel(ctx context.Context, who api.Principal, ref api.RecordRef) (*api.CancelRequested, error) {
	record, err := r.Runs.Get(ctx, who, ref)
	if err == nil {
		err = r.mayControl(ctx, who, record)
	}
	if err != nil || record.Status == api.Cancelled {
		return nil, err
	}
	if waiting := record.WaitingFor; record.Status == api.Waiting {
		gate := *waiting.Gate
		if gate, err = r.Gates.Get(ctx, who.Workspace, gate.Kind, api.GateRef{Gate: gate.ID}); err != nil {
			return nil, err
		}
		gate.Status, gate.RespondedBy, gate.RespondedAt = api.GateCancelled, who.User, new(db.Now())
		return nil, r.abandon(ctx, who.Workspace, gate, api.Cancelled, exitcode.Cancelled())
	}
	running := record.Status == api.InProgress
	if running {
		running, err = r.Runs.RequestCancel(ctx, who.Workspace, record.ID)
	}
	if err == nil && !running {
		err = exitcode.New(exitcode.Conflict, "run_ended", "The run has ended, so there is nothing to cancel.").
			WithHint("fruxon agents executions get %s %s shows how.", ref.Agent, ref.Record)
	}
	return &api.CancelRequested{Requested: true}, err
}
