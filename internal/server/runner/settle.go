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

// ListGates returns the function that lists the gates of one kind.
func (r *Runner) ListGates(kind api.GateKind) func(context.Context, api.Principal, api.GateQuery) (api.Page[api.Gate], error) {
	return func(ctx context.Context, who api.Principal, query api.GateQuery) (page api.Page[api.Gate], err error) {
		if query.Agent != "" {
			_, err = r.Agents.Get(ctx, who, api.AgentRef{Agent: query.Agent})
		}
		if err = cmp.Or(err, r.ExpireGates(ctx)); err != nil {
			return page, err
		}
		return r.Gates.List(ctx, who.Workspace, kind, query)
	}
}

// GetApproval returns one approval request.
func (r *Runner) GetApproval(ctx context.Context, who api.Principal, ref api.GateRef) (api.Gate, error) {
	return r.gate(ctx, who, api.ApprovalGate, ref)
}

func (r *Runner) gate(ctx context.Context, who api.Principal, kind api.GateKind, ref api.GateRef) (api.Gate, error) {
	if err := r.ExpireGates(ctx); err != nil {
		return api.Gate{}, err
	}
	return r.Gates.Get(ctx, who.Workspace, kind, ref)
}

// Respond approves or rejects a call, and resumes its run.
func (r *Runner) Respond(ctx context.Context, who api.Principal, request api.GatePayload) (api.Gate, error) {
	reply := request.Body
	if word := strings.ToLower(strings.TrimSpace(reply.Text)); reply.Decision == "" && word == "approve" {
		reply.Decision, reply.Text = api.Approve, ""
	} else if reply.Decision == "" && word != "" {
		reply.Decision = api.Reject
	}
	if reply.Decision != api.Approve && reply.Decision != api.Reject {
		return api.Gate{}, exitcode.New(exitcode.Validation, "invalid_request", "The reply holds no decision.").WithHint("Set decision to APPROVE or REJECT.")
	}
	gate, err := r.gate(ctx, who, api.ApprovalGate, request.GateRef)
	if err != nil {
		return gate, err
	}
	return r.answer(ctx, who, gate, reply)
}

// AnswerConsult answers in an advisor's place, and resumes the run.
func (r *Runner) AnswerConsult(ctx context.Context, who api.Principal, request api.GatePayload) (api.Gate, error) {
	gate, err := r.gate(ctx, who, api.ConsultGate, request.GateRef)
	if err != nil {
		return gate, err
	}
	return r.answerConsult(ctx, who, gate, request.Body)
}

func (r *Runner) answerConsult(ctx context.Context, who api.Principal, gate api.Gate, reply api.GateReply) (api.Gate, error) {
	switch reply.Decision = cmp.Or(reply.Decision, api.Answer); {
	case reply.Decision == api.RunAdvisor && gate.AdvisorAgent == "":
		return gate, exitcode.New(exitcode.Validation, "advisor_is_person", "%s is not an agent, so cannot be run.", gate.Advisor).WithHint("Answer with --text, or pass --decline.")
	case reply.Decision == api.RunAdvisor, reply.Decision == api.Decline, reply.Decision == api.Answer && strings.TrimSpace(reply.Text) != "":
		return r.answer(ctx, who, gate, reply)
	}
	return gate, exitcode.New(exitcode.Validation, "invalid_request", "The reply holds no answer.").WithHint("Answer with --text, or pass --decline.")
}

// answer settles a gate and takes its run's lease in one durable step, so that
// of any number of responders, and through any crash, one decision counts once.
func (r *Runner) answer(ctx context.Context, who api.Principal, gate api.Gate, reply api.GateReply) (api.Gate, error) {
	if gate.Status != api.GatePending {
		return gate, gates.Settled(gate)
	}
	paused, err := r.Runs.Read(ctx, r.Runs.DB, who.Workspace, gate.ExecutionRecordID)
	if err != nil {
		return gate, err
	}
	kit, err := r.load(ctx, paused).checkReady(ctx, gate, reply.Decision == api.Approve)
	if err != nil {
		return gate, err
	}
	defer kit.set.Close()
	gate.Status, gate.Decision, gate.ResponseText, gate.RespondedBy, gate.RespondedAt = api.GateResponded, reply.Decision, reply.Text, who.User, new(db.Now())
	var lease *runs.Lease
	err = r.Runs.DB.WriteDurably(ctx, func(tx db.Querier) (err error) {
		lease, err = r.decide(ctx, tx, who.Workspace, gate)
		return err
	})
	if err != nil {
		return gate, err
	}
	resumed := r.load(ctx, lease)
	resumed.kit = kit
	return gate, resumed.carry(ctx, reply.Detach)
}

// checkReady fails if this process could not go on with a paused run.
func (r *run) checkReady(ctx context.Context, gate api.Gate, approving bool) (*toolkit, error) {
	stillPending := func(cause error) error {
		failure := *exitcode.From(cause)
		failure.Message = strings.TrimSuffix(failure.Message, ".") + ". The request is still pending."
		return &failure
	}
	if r.refusal != nil {
		return nil, r.refusal
	}
	if _, err := r.prepare(ctx, func(api.StatusEvent) {}); err != nil && !exitcode.HasReason(err, budgetExceeded) {
		return nil, stillPending(err)
	}
	kit, err := r.openTools(ctx)
	if err != nil {
		return nil, stillPending(err)
	}
	for _, missing := range kit.missing {
		if !slices.Contains(r.lease.Record.MissingTools, missing.Tool) {
			err = missing.Err
		}
	}
	at := slices.IndexFunc(kit.tools, func(tool engine.Tool) bool { return toolKey(tool.Function) == gate.ToolKey })
	if err == nil && approving && at < 0 {
		err = exitcode.New(exitcode.NotFound, "no_function", "This machine does not offer %s.", gate.ToolKey).WithHint("fruxon tools status %s shows what is missing.", gate.AgentID)
	} else if err == nil && approving && kit.tools[at].Type == mcpType {
		err = kit.set.Ensure(ctx, kit.tools[at].Tool)
	}
	if err != nil {
		kit.set.Close()
		return nil, stillPending(err)
	}
	return kit, nil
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
	decision := engine.Decision{CallID: gate.ToolCallID, Outcome: cmp.Or(string(gate.Decision), string(gate.Status)), By: gate.RespondedBy, Text: gate.ResponseText}
	switch gate.Decision {
	case api.Approve, api.RunAdvisor:
		decision.Proceed = true
	case api.Reject:
		decision.Text = strings.TrimSpace("A person rejected this call, and it was not made. " + gate.ResponseText)
	case "":
		decision.Text = fmt.Sprintf("Nobody answered, and nothing was done: the request is %s.", strings.ToLower(string(gate.Status)))
	}
	return lease, lease.AppendIn(ctx, tx, runs.Step{Entries: []any{engine.Entry{At: db.Now(), Decision: &decision}}, Tally: lease.Record.Tally})
}

// CancelApproval withdraws a request, which ends its run.
func (r *Runner) CancelApproval(ctx context.Context, who api.Principal, request api.GatePayload) (api.Gate, error) {
	gate, err := r.gate(ctx, who, api.ApprovalGate, request.GateRef)
	if err != nil {
		return gate, err
	}
	gate.Status, gate.ResponseText, gate.RespondedBy, gate.RespondedAt = api.GateCancelled, request.Body.Reason, who.User, new(db.Now())
	failure := exitcode.New(exitcode.Generic, "approval_cancelled", "%s cancelled the request to call %s.", who.User, gate.ToolKey).WithHint("The call was not made.")
	return gate, r.abandon(ctx, who.Workspace, gate, api.Failed, failure)
}

// ExpireGates settles the gates whose time is up. Where nothing runs in the
// background, their runs stop, and can be resumed without the answer.
func (r *Runner) ExpireGates(ctx context.Context) error {
	overdue, err := r.Gates.Overdue(ctx)
	for i := 0; i < len(overdue) && (err == nil || exitcode.Is(err, exitcode.Conflict)); i++ {
		workspace, gate := overdue[i].Workspace, overdue[i].Gate
		gate.Status = api.GateExpired
		if !r.Background {
			err = r.abandon(ctx, workspace, gate, api.Failed, exitcode.New(exitcode.Generic, "gate_expired", "Nobody answered the request for %s in time.", cmp.Or(gate.Advisor, gate.ToolKey)).
				WithHint("fruxon agents executions resume %s %s tells the model so, and goes on.", gate.AgentID, gate.ExecutionRecordID))
			continue
		}
		var lease *runs.Lease
		if err = r.Runs.DB.Write(ctx, func(tx db.Querier) (err error) { lease, err = r.decide(ctx, tx, workspace, gate); return err }); err == nil {
			err = r.load(ctx, lease).carry(ctx, true)
		}
	}
	if exitcode.Is(err, exitcode.Conflict) {
		return nil // Someone else was first.
	}
	return err
}

// abandon settles a gate, and ends its run and each run that waits on that one.
func (r *Runner) abandon(ctx context.Context, workspace string, gate api.Gate, status api.RunStatus, failure *exitcode.Error) error {
	return r.Runs.DB.WriteDurably(ctx, func(tx db.Querier) error {
		lease, err := r.decide(ctx, tx, workspace, gate)
		for err == nil && lease != nil {
			err = lease.AppendIn(ctx, tx, runs.Step{
				Frames: []api.Event{api.NewEvent(api.NewErrorEvent(failure))}, Tally: lease.Record.Tally, End: &runs.End{Status: status, Time: db.Now(), Error: failure},
			})
			if err == nil {
				lease, err = r.wakeParent(ctx, tx, workspace, lease.Record)
			}
		}
		return err
	})
}

// wakeParent takes the lease of the run that waits on this one, if one does.
func (r *Runner) wakeParent(ctx context.Context, tx db.Querier, workspace string, child api.Record) (*runs.Lease, error) {
	if child.Parent == nil {
		return nil, nil
	}
	parent, err := r.Runs.Read(ctx, tx, workspace, child.Parent.Record)
	if db.Missing(err) || err == nil && (parent.Record.Status != api.Waiting || parent.Record.WaitingFor.Subtask == nil || parent.Record.WaitingFor.Subtask.Record != child.ID) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lease, err := r.Runs.Reopen(ctx, tx, workspace, parent.Record)
	lease.Record.WaitingFor = nil
	return lease, err
}
