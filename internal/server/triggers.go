package server

import (
	"cmp"
	"context"
	"reflect"

	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routeTriggers(r *runner.Runner) {
	handle(s, api.ListTriggers, r.Triggers.List)
	handle(s, api.GetTrigger, r.Triggers.Get)
	handle(s, api.CreateTrigger, r.CreateTrigger)
	handle(s, api.CreateNetworkTrigger, func(ctx context.Context, who api.Principal, request api.NetworkTriggerCreation) (api.Trigger, error) {
		return r.CreateTrigger(ctx, who, api.TriggerCreation{Body: request.Body})
	})
	handle(s, api.UpdateTrigger, steering(r, r.Triggers.Update))
	handle(s, api.RotateTriggerKey, steering(r, r.Triggers.RotateKey))
	handle(s, api.DeleteTrigger, r.Triggers.Delete)
	handle(s, api.BindTrigger, ofAgent(r, steering(r, r.Triggers.Bind)))
	handle(s, api.UnbindTrigger, r.Triggers.Unbind)
	handle(s, api.FireTrigger, r.FireTrigger)
	handle(s, api.ListTriggerEvents, r.Triggers.Events)
}

// steering lets only someone who may run a trigger's agents change it. It fires
// as its creator, so a change is a way to run them.
func steering[Req, Resp any](r *runner.Runner, answer func(context.Context, api.Principal, Req) (Resp, error)) func(context.Context, api.Principal, Req) (Resp, error) {
	return func(ctx context.Context, who api.Principal, request Req) (Resp, error) {
		fields := reflect.ValueOf(request)
		trigger, err := r.Triggers.Get(ctx, who, api.TriggerRef{Trigger: fields.FieldByName("Trigger").String()})
		if added := fields.FieldByName("Agent"); added.IsValid() {
			trigger.AgentIDs = append(trigger.AgentIDs, added.String())
		}
		for _, agent := range trigger.AgentIDs {
			err = cmp.Or(err, r.MayRun(ctx, who, agent))
		}
		if err != nil {
			return *new(Resp), err
		}
		return answer(ctx, who, request)
	}
}
