package server

import (
	"fruxon/internal/api"
)

func (s *Server) routeNetwork(app *App) {
	handle(s, api.ListApprovals, app.Answering.List(api.ApprovalGate), s.agentExists)
	handle(s, api.ListGateEvents, app.Stores.Gates.Events) // Ahead of GetApproval, whose id would match it.
	handle(s, api.GetApproval, app.Answering.GetApproval)
	handle(s, api.RespondApproval, app.Answering.Respond)
	handle(s, api.CancelApproval, app.Answering.CancelApproval)
	handle(s, api.ListConsults, app.Answering.List(api.ConsultGate), s.agentExists)
	handle(s, api.AnswerConsult, app.Answering.AnswerConsult)

	handle(s, api.ListTopics, app.Stores.Topics.List, s.agentExists)
	handle(s, api.GetTopic, app.Stores.Topics.Get)
	handle(s, api.TopicMessages, app.Stores.Topics.Messages)

	handle(s, api.OpenSandbox, app.Sandboxes.OpenSandbox)
	handle(s, api.ForkSandbox, app.Sandboxes.Fork)
	handle(s, api.GetSandbox, app.Sandboxes.GetSandbox)
	handle(s, api.ReadState, app.Sandboxes.ReadState)
	handle(s, api.CloseSandbox, app.Sandboxes.CloseSandbox)
	handle(s, api.GetSandboxDraft, app.Sandboxes.SandboxDraft)
	handle(s, api.SendTurn, app.Sandboxes.SendTurn)
	handle(s, api.SendLoneTurn, app.Sandboxes.SendLoneTurn)
	handle(s, api.FireInSandbox, app.Sandboxes.FireInSandbox)
	handle(s, api.AnswerInSandbox, app.Sandboxes.AnswerInSandbox)
	handle(s, api.RunSandboxAdvisor, app.Sandboxes.RunSandboxAdvisor)
	stream(s, api.StreamSandbox, app.Sandboxes.StreamSandbox)

	s.routePeople(app)
	s.routeTriggers(app)
	s.routeMemories(app)
}
