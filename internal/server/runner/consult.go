package runner

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// Consult runs an advisor on a question until it ends or pauses, and returns its record.
// Asked again for the same call, it finds the same run. deployed gives the advisor's body.
func (r *Run) Consult(ctx context.Context, callID string, consult api.Consult, deployed func() (store.Version, error)) (api.Record, error) {
	stored := r.runner.Runs
	id := saved.AdvisorRunID(r.Record().ID, callID)
	var advisor *Run
	record, err := stored.Get(ctx, r.Who, api.RecordRef{Agent: consult.AdvisorAgent, Record: id})
	if exitcode.Is(err, exitcode.NotFound) {
		advisor, err = r.startAdvisor(ctx, id, consult.Question, deployed)
	} else if err == nil && stoppedWithItsParent(record) {
		advisor, err = r.runner.reopen(ctx, r.Who.Workspace, record, nil)
	}
	if err != nil {
		return record, err
	}
	if advisor != nil {
		advisor.consulted = true
		advisor.execute(ctx, nil)
	}
	ended, err := stored.Read(context.WithoutCancel(ctx), stored.DB, r.Who.Workspace, id)
	return ended.Record, err
}

// stoppedWithItsParent also holds for a run that stopped unanswered. Both go on when the parent does.
func stoppedWithItsParent(advisor api.Record) bool {
	return advisor.Status == api.Cancelled || advisor.Reason == api.ReasonInterrupted || advisor.Reason == api.ReasonGateExpired
}

func (r *Run) startAdvisor(ctx context.Context, id, question string, deployed func() (store.Version, error)) (*Run, error) {
	version, err := deployed()
	if err != nil {
		return nil, err
	}
	input := saved.Input{Message: question, Depth: r.Input.Depth + 1, Inherited: r.Secrets(), Sandbox: r.Input.Sandbox, Overrides: r.Input.Overrides}
	input.Folder, input.Project = r.Input.Folder, r.Input.Project
	input.Overrides.Replay, input.Overrides.Recall = nil, nil // The recording is of the run that asks.
	record := r.Record()
	return r.runner.Start(ctx, r.Who, Request{
		Version: version, Origin: record.Origin, EndUser: record.UserID, Input: input, Patient: true,
		id: id, parent: &api.RecordKey{Agent: record.AgentID, Record: record.ID},
	})
}

// wakeParent takes the lease of the run that waits on this one, if one does.
func (r *Runner) wakeParent(ctx context.Context, tx db.Querier, workspace string, child api.Record) (*runs.Lease, error) {
	if child.Parent == nil {
		return nil, nil
	}
	parent, err := r.Runs.Read(ctx, tx, workspace, child.Parent.Record)
	if db.Missing(err) {
		return nil, nil
	}
	if err != nil || parent.Record.Status != api.Waiting {
		return nil, err
	}
	if subtask := parent.Record.WaitingFor.Subtask; subtask == nil || subtask.Record != child.ID {
		return nil, nil
	}
	lease, err := r.Runs.Reopen(ctx, tx, workspace, parent.Record)
	lease.Record.WaitingFor = nil
	return lease, err
}
