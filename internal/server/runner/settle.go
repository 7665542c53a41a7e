package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/gates"
	"fruxon/internal/server/store/runs"
)

// Answer settles a gate and takes its run's lease in one durable step, so that
// of any number of responders, and through any crash, one decision counts once.
func (r *Runner) Answer(ctx context.Context, who api.Principal, gate api.Gate, reply api.GateReply) (api.Gate, error) {
	if gate.Status != api.GatePending {
		return gate, gates.Settled(gate)
	}
	paused, err := r.Runs.Read(ctx, r.Runs.DB, who.Workspace, gate.ExecutionRecordID)
	if err != nil {
		return gate, err
	}
	run := r.load(ctx, paused)
	defer run.closeTools()
	if err := run.checkReady(ctx, gate, reply.Decision); err != nil {
		failure := *exitcode.From(err)
		failure.Message = strings.TrimSuffix(failure.Message, ".") + ". The request is still pending."
		return gate, &failure
	}
	gate.Status, gate.Decision, gate.ResponseText = api.GateResponded, reply.Decision, reply.Text
	gate.RespondedBy, gate.RespondedAt = who.User, new(db.Now())
	err = r.Runs.DB.WriteDurably(ctx, func(tx db.Querier) (err error) {
		run.lease, err = r.decide(ctx, tx, who.Workspace, gate)
		return err
	})
	if err != nil {
		return gate, err
	}
	run.Journal, run.refusal = r.reader(who.Workspace).Journal(context.WithoutCancel(ctx), gate.ExecutionRecordID)
	return gate, run.Carry(ctx, reply.Detach)
}

// checkReady fails if this process could not go on with a paused run, so that no answer is spent in vain.
func (r *Run) checkReady(ctx context.Context, gate api.Gate, decision api.Decision) error {
	// A refusal can always be given. The run then fails at the door.
	if err := r.admit(ctx); exitcode.Is(err, exitcode.Auth) && (decision == api.Reject || decision == api.Decline) {
		return nil
	}
	if err := r.checkAhead(ctx); err != nil && !exitcode.HasReason(err, api.ReasonBudgetExceeded) {
		return err
	}
	tools, err := r.Tools(ctx)
	if err != nil {
		return err
	}
	for _, missing := range tools.Missing {
		if !slices.Contains(r.Record().MissingTools, missing.Name) {
			return r.namingFolder(missing.Cause)
		}
	}
	if decision != api.Approve {
		return nil
	}
	at := slices.IndexFunc(tools.Functions, func(tool engine.Tool) bool { return tool.Key() == gate.ToolKey })
	if at < 0 {
		return r.namingFolder(exitcode.New(exitcode.NotFound, "no_function", "This machine does not offer %s.", gate.ToolKey).
			WithHint("fruxon tools status %s shows what is missing.", gate.AgentID))
	}
	if err := tools.Ready(ctx, tools.Functions[at].Function); err != nil {
		return r.namingFolder(exitcode.From(err))
	}
	return nil
}

// decide stores a gate's outcome, reopens its run, and writes the outcome in that run's journal.
func (r *Runner) decide(ctx context.Context, tx db.Querier, workspace string, gate api.Gate) (*runs.Lease, error) {
	if err := gates.Settle(ctx, tx, workspace, gate); err != nil {
		return nil, err
	}
	lease, err := r.Runs.Reopen(ctx, tx, workspace, api.Record{ID: gate.ExecutionRecordID, Status: api.Waiting})
	if err != nil {
		return nil, err
	}
	lease.Record.WaitingFor = nil
	decision := engine.Decision{
		CallID: gate.ToolCallID, Outcome: cmp.Or(string(gate.Decision), string(gate.Status)), By: gate.RespondedBy, Text: gate.ResponseText,
	}
	switch gate.Decision {
	case api.Approve, api.RunAdvisor:
		decision.Proceed = true
	case api.Reject:
		decision.Text = strings.TrimSpace("A person rejected this call, and it was not made. " + gate.ResponseText)
	case "":
		decision.Text = fmt.Sprintf("Nobody answered, and nothing was done: the request is %s.", strings.ToLower(string(gate.Status)))
	}
	step := runs.Step{Entries: []any{engine.Entry{At: db.Now(), Decision: &decision}}, Tally: lease.Record.Tally}
	return lease, lease.AppendIn(ctx, tx, step)
}

// ExpireGates settles the gates whose time is up. Under a server their runs go on.
// Where nothing runs in the background they stop, and can be resumed without the answer.
func (r *Runner) ExpireGates(ctx context.Context) error {
	overdue, err := r.Gates.Overdue(ctx)
	if err != nil {
		return err
	}
	for _, late := range overdue {
		// A conflict means that someone else was first.
		if err := r.expire(ctx, late.Workspace, late.Gate); err != nil && !exitcode.Is(err, exitcode.Conflict) {
			return err
		}
	}
	return nil
}

func (r *Runner) expire(ctx context.Context, workspace string, gate api.Gate) error {
	gate.Status = api.GateExpired
	if !r.Background {
		failure := exitcode.New(exitcode.Generic, api.ReasonGateExpired, "Nobody answered the request for %s in time.", cmp.Or(gate.Advisor, gate.ToolKey)).
			WithHint("fruxon agents executions resume %s %s tells the model so, and goes on.", gate.AgentID, gate.ExecutionRecordID)
		return r.Abandon(ctx, workspace, gate, api.Failed, failure)
	}
	var lease *runs.Lease
	err := r.Runs.DB.Write(ctx, func(tx db.Querier) (err error) {
		lease, err = r.decide(ctx, tx, workspace, gate)
		return err
	})
	if err != nil {
		return err
	}
	return r.load(ctx, lease).Carry(ctx, true)
}

// Abandon settles a gate, and ends its run and each run that waits on that one.
func (r *Runner) Abandon(ctx context.Context, workspace string, gate api.Gate, status api.RunStatus, failure *exitcode.Error) error {
	var ended []*runs.Lease
	err := r.Runs.DB.WriteDurably(ctx, func(tx db.Querier) error {
		ended = nil
		lease, err := r.decide(ctx, tx, workspace, gate)
		for err == nil && lease != nil {
			ended = append(ended, lease)
			err = lease.AppendIn(ctx, tx, runs.Step{
				Frames: []api.Event{api.NewEvent(api.NewErrorEvent(failure))},
				Tally:  lease.Record.Tally,
				End:    &runs.End{Status: status, Time: db.Now(), Error: failure},
			})
			if err == nil {
				lease, err = r.wakeParent(ctx, tx, workspace, lease.Record)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, lease := range ended {
		r.observeAbandoned(ctx, lease, status, failure)
	}
	return nil
}
