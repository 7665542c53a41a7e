package server

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/runner"
)

func (s *Server) routeTriggers(r *runner.Runner) {
	handle(s, api.ListTriggers, r.Triggers.List)
	handle(s, api.GetTrigger, r.Triggers.Get)
	handle(s, api.CreateTrigger, r.CreateTrigger)
	handle(s, api.CreateNetworkTrigger, func(ctx context.Context, who api.Principal, request api.NetworkTriggerCreation) (api.Trigger, error) {
		return r.CreateTrigger(ctx, who, api.TriggerCreation{Body: request.Body})
	})
	handle(s, api.UpdateTrigger, r.Triggers.Update)
	handle(s, api.RotateTriggerKey, r.Triggers.RotateKey)
	handle(s, api.DeleteTrigger, r.Triggers.Delete)
	handle(s, api.BindTrigger, ofAgent(r, r.Triggers.Bind))
	handle(s, api.UnbindTrigger, r.Triggers.Unbind)
	handle(s, api.FireTrigger, r.FireTrigger)
	handle(s, api.ListTriggerEvents, r.Triggers.Events)
}
