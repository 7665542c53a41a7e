package server

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeRuns(app *App) {
	handle(s, api.ListRecords, app.History.List, s.agentExists)
	handle(s, api.GetRunStats, app.History.Stats, s.agentExists)
	handle(s, api.GetToolUsage, app.History.ToolUsage, s.agentExists)
	handle(s, api.GetRunTree, app.History.Tree)
	handle(s, api.ResolveRecord, app.Stores.Runs.Resolve, s.agentExists)
	handle(s, api.GetRecord, app.Stores.Runs.Get)
	handle(s, api.GetTrace, app.History.Trace)
	handle(s, api.GetResult, app.History.Result)
	handle(s, api.GetRecording, app.History.Recording)
	handle(s, api.GetAttachment, app.History.Attachment)
	handle(s, api.DeleteRecord, app.Retention.Delete)
	handle(s, api.PruneRecords, app.Retention.Prune)
	handle(s, api.EraseEndUser, app.Retention.Erase)
	handle(s, api.CancelRun, app.Runner.Cancel)
	stream(s, api.FollowRun, app.History.Follow)
	launch(s, api.ResumeRun, app.Runner.Resume)
	handle(s, api.GetCost, app.Stores.Runs.Cost, s.agentExists)

	handle(s, api.ListChats, app.Stores.Chats.List, s.agentExists)
	handle(s, api.ChatMessages, app.History.ChatMessages, s.agentExists)
	handle(s, api.DeleteChat, app.History.DeleteChat, s.agentExists)
	stream(s, api.WatchChats, func(ctx context.Context, who api.Principal, ref api.AgentRef, emit runner.Emit) error {
		if _, err := app.Stores.Agents.Get(ctx, who, ref); err != nil {
			return err
		}
		return app.Stores.Chats.Watch(ctx, who, ref, emit)
	})

	handle(s, api.ListBudgets, app.Stores.Budgets.List, s.agentExists)
	handle(s, api.GetBudget, app.Stores.Budgets.Get, s.agentExists)
	handle(s, api.SetBudget, app.Stores.Budgets.Set, s.agentExists)
	handle(s, api.DeleteBudget, app.Stores.Budgets.Delete, s.agentExists)
}
