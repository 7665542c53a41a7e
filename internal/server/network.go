package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeNetwork(r *runner.Runner) {
	handle(s, api.ListApprovals, r.ListGates(api.ApprovalGate))
	handle(s, api.ListGateEvents, r.Gates.Events) // Ahead of GetApproval, whose id would match it.
	handle(s, api.GetApproval, r.GetApproval)
	handle(s, api.RespondApproval, r.Respond)
	handle(s, api.CancelApproval, r.CancelApproval)
	handle(s, api.ListConsults, r.ListGates(api.ConsultGate))
	handle(s, api.AnswerConsult, r.AnswerConsult)

	handle(s, api.ListTopics, ofAgent(r, r.Topics.List))
	handle(s, api.GetTopic, r.Topics.Get)
	handle(s, api.TopicMessages, r.Topics.Messages)

	handle(s, api.OpenSandbox, r.OpenSandbox)
	handle(s, api.ForkSandbox, r.Fork)
	handle(s, api.GetSandbox, r.GetSandbox)
	handle(s, api.CloseSandbox, r.CloseSandbox)
	handle(s, api.GetSandboxDraft, r.SandboxDraft)
	handle(s, api.SendTurn, r.SendTurn)
	handle(s, api.FireInSandbox, r.FireInSandbox)
	handle(s, api.AnswerInSandbox, r.AnswerInSandbox)
	handle(s, api.RunSandboxAdvisor, r.RunSandboxAdvisor)
	stream(s, api.StreamSandbox, r.StreamSandbox)

	s.routePeople(r)
	s.routeTriggers(r)
	s.routeMemories(r)
}
