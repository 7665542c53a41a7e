package server

import (
	"context"
	"reflect"

	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeRuns(r *runner.Runner) {
	handle(s, api.ListRecords, ofAgent(r, r.Runs.List))
	handle(s, api.GetRecord, r.Runs.Get)
	handle(s, api.GetTrace, r.Trace)
	handle(s, api.GetResult, r.Result)
	handle(s, api.GetRecording, r.Recording)
	handle(s, api.CancelRun, r.Cancel)
	stream(s, api.FollowRun, r.Follow)
	stream(s, api.ResumeRun, r.Resume)
	handle(s, api.GetCost, ofAgent(r, r.Runs.Cost))

	handle(s, api.ListChats, ofAgent(r, r.Chats.List))
	handle(s, api.ChatMessages, ofAgent(r, r.ChatMessages))
	handle(s, api.DeleteChat, ofAgent(r, r.DeleteChat))
	stream(s, api.WatchChats, func(ctx context.Context, who api.Principal, ref api.AgentRef, emit runner.Emit) error {
		if _, err := r.Agents.Get(ctx, who, ref); err != nil {
			return err
		}
		return r.Chats.Watch(ctx, who, ref, emit)
	})

	handle(s, api.ListBudgets, ofAgent(r, r.Budgets.List))
	handle(s, api.GetBudget, ofAgent(r, r.Budgets.Get))
	handle(s, api.SetBudget, ofAgent(r, r.Budgets.Set))
	handle(s, api.DeleteBudget, ofAgent(r, r.Budgets.Delete))
}

// ofAgent first checks that the request's agent exists, so that a mistyped id
// is never an empty list.
func ofAgent[Req, Resp any](r *runner.Runner, answer func(context.Context, api.Principal, Req) (Resp, error)) func(context.Context, api.Principal, Req) (Resp, error) {
	return func(ctx context.Context, who api.Principal, request Req) (Resp, error) {
		if _, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: reflect.ValueOf(request).FieldByName("Agent").String()}); err != nil {
			return *new(Resp), err
		}
		return answer(ctx, who, request)
	}
}
