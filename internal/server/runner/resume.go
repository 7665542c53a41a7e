package runner

import (
	"cmp"
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// Resume goes on with a run that failed or was cancelled, from its journal.
func (r *Runner) Resume(ctx context.Context, who api.Principal, request api.RecordPayload[api.Launch], watcher Watcher) error {
	record, err := r.controlled(ctx, who, request.RecordRef)
	if err != nil {
		return err
	}
	if record.Status != api.Failed && record.Status != api.Cancelled && record.Status != api.Rejected {
		return exitcode.New(exitcode.Conflict, "not_resumable", "The run is %s. Only one that failed or was stopped can be resumed.", record.Status).
			WithHint("fruxon agents executions wait %s %s follows it, or shows how it ended.", record.AgentID, record.ID)
	}
	lease, err := r.Runs.Read(ctx, r.Runs.DB, who.Workspace, record.ID)
	if err != nil {
		return err
	}
	stopped := r.load(ctx, lease)
	if stopped.refusal != nil {
		return stopped.refusal
	}
	input := stopped.Input
	if input.Rights, err = r.Door.Admit(ctx, stopped.claim(Resuming, who)); err != nil {
		return err
	}
	// The caps go on holding unless they are raised. The time limit was for the last attempt.
	asked := request.Body.Limits
	input.Limits = api.Limits{
		TimeoutMs: asked.TimeoutMs, MaxCost: cmp.Or(asked.MaxCost, input.Limits.MaxCost), MaxTokens: cmp.Or(asked.MaxTokens, input.Limits.MaxTokens),
	}
	arrived, err := r.queue.expect()
	if err != nil {
		return err
	}
	defer arrived()
	run, err := r.reopen(ctx, who.Workspace, record, &input)
	if err != nil {
		return err
	}
	run.Input.Rights, run.admitted, run.arrived = input.Rights, true, arrived
	return run.Launch(ctx, request.Body.Detach, watcher)
}

// reopen takes a run that has ended, with a new input if one is given.
func (r *Runner) reopen(ctx context.Context, workspace string, record api.Record, input *saved.Input) (*Run, error) {
	var lease *runs.Lease
	err := r.Runs.DB.Write(ctx, func(tx db.Querier) (err error) {
		lease, err = r.Runs.Reopen(ctx, tx, workspace, record)
		if err != nil || input == nil {
			return err
		}
		return lease.SetInput(ctx, tx, input)
	})
	if err != nil {
		return nil, err
	}
	return r.load(ctx, lease), nil
}

// controlled returns a run that the caller may stop or resume.
func (r *Runner) controlled(ctx context.Context, who api.Principal, ref api.RecordRef) (api.Record, error) {
	record, err := r.Runs.Get(ctx, who, ref)
	if err != nil {
		return record, err
	}
	return record, r.Door.MayControl(ctx, who, record.AgentID, record.StartedBy)
}

// Adopt takes over the run that a ticket names, and returns the function that runs it.
func (r *Runner) Adopt(ctx context.Context, ticket runs.Ticket) (work func(context.Context), err error) {
	lease, err := r.Runs.Adopt(ctx, ticket)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) {
		_ = r.load(ctx, lease).CarryHere(ctx) // With nobody watching, nothing can be lost.
	}, nil
}

// Cancel asks a run to stop. It returns nil if the run is over.
func (r *Runner) Cancel(ctx context.Context, who api.Principal, ref api.RecordRef) (*api.CancelRequested, error) {
	record, err := r.controlled(ctx, who, ref)
	if err != nil || record.Status == api.Cancelled {
		return nil, err
	}
	if record.Status == api.Waiting {
		waiting := record.WaitingFor.Gate
		gate, err := r.Gates.Get(ctx, who.Workspace, waiting.Kind, api.GateRef{Gate: waiting.ID})
		if err != nil {
			return nil, err
		}
		gate.Status, gate.RespondedBy, gate.RespondedAt = api.GateCancelled, who.User, new(db.Now())
		return nil, r.Abandon(ctx, who.Workspace, gate, api.Cancelled, exitcode.Cancelled())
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
