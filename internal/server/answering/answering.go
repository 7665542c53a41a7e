// Package answering is what people do with the gates of paused runs: list them, answer them and withdraw them.
package answering

import (
	"cmp"
	"context"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/gates"
)

// Service serves every workspace.
type Service struct {
	Gates  gates.Store
	Runner *runner.Runner
}

// List returns the function that lists the gates of one kind.
func (s Service) List(kind api.GateKind) func(context.Context, api.Principal, api.GateQuery) (api.Page[api.Gate], error) {
	return func(ctx context.Context, who api.Principal, query api.GateQuery) (api.Page[api.Gate], error) {
		return s.Gates.List(ctx, who.Workspace, kind, query)
	}
}

// GetApproval returns one approval request.
func (s Service) GetApproval(ctx context.Context, who api.Principal, ref api.GateRef) (api.Gate, error) {
	return s.Gates.Get(ctx, who.Workspace, api.ApprovalGate, ref)
}

// ToSettle returns a gate that is about to be settled. One whose time is up expires first, so that no late answer counts.
func (s Service) ToSettle(ctx context.Context, who api.Principal, kind api.GateKind, ref api.GateRef) (api.Gate, error) {
	if err := s.Runner.ExpireGates(ctx); err != nil {
		return api.Gate{}, err
	}
	return s.Gates.Get(ctx, who.Workspace, kind, ref)
}

// Respond approves or rejects a call, and resumes its run.
func (s Service) Respond(ctx context.Context, who api.Principal, request api.GatePayload) (api.Gate, error) {
	reply := request.Body
	word := strings.ToLower(strings.TrimSpace(reply.Text))
	if reply.Decision == "" && word == "approve" {
		reply.Decision, reply.Text = api.Approve, ""
	} else if reply.Decision == "" && word != "" {
		reply.Decision = api.Reject
	}
	if reply.Decision != api.Approve && reply.Decision != api.Reject {
		return api.Gate{}, exitcode.New(exitcode.Validation, "invalid_request", "The reply holds no decision.").
			WithHint("Set decision to APPROVE or REJECT.")
	}
	gate, err := s.ToSettle(ctx, who, api.ApprovalGate, request.GateRef)
	if err != nil {
		return gate, err
	}
	return s.Runner.Answer(ctx, who, gate, reply)
}

// AnswerConsult answers in an advisor's place, and resumes the run.
func (s Service) AnswerConsult(ctx context.Context, who api.Principal, request api.GatePayload) (api.Gate, error) {
	gate, err := s.ToSettle(ctx, who, api.ConsultGate, request.GateRef)
	if err != nil {
		return gate, err
	}
	return s.SettleConsult(ctx, who, gate, request.Body)
}

// SettleConsult is AnswerConsult for a gate that the caller has found.
func (s Service) SettleConsult(ctx context.Context, who api.Principal, gate api.Gate, reply api.GateReply) (api.Gate, error) {
	const hint = "Answer with --text, or pass --decline."
	reply.Decision = cmp.Or(reply.Decision, api.Answer)
	answers := reply.Decision == api.Answer && strings.TrimSpace(reply.Text) != ""
	switch {
	case reply.Decision == api.RunAdvisor && gate.AdvisorAgent == "":
		return gate, exitcode.New(exitcode.Validation, "advisor_is_person", "%s is not an agent, so cannot be run.", gate.Advisor).WithHint(hint)
	case answers, reply.Decision == api.RunAdvisor, reply.Decision == api.Decline:
		return s.Runner.Answer(ctx, who, gate, reply)
	}
	return gate, exitcode.New(exitcode.Validation, "invalid_request", "The reply holds no answer.").WithHint(hint)
}

// CancelApproval withdraws a request, which ends its run.
func (s Service) CancelApproval(ctx context.Context, who api.Principal, request api.GatePayload) (api.Gate, error) {
	gate, err := s.ToSettle(ctx, who, api.ApprovalGate, request.GateRef)
	if err != nil {
		return gate, err
	}
	gate.Status, gate.ResponseText, gate.RespondedBy, gate.RespondedAt = api.GateCancelled, request.Body.Reason, who.User, new(db.Now())
	failure := exitcode.New(exitcode.Generic, "approval_cancelled", "%s cancelled the request to call %s.", who.User, gate.ToolKey).
		WithHint("The call was not made.")
	return gate, s.Runner.Abandon(ctx, who.Workspace, gate, api.Failed, failure)
}
