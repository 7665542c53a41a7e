package server

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/server/mappings"
)

func (s *Server) routeTriggers(app *App) {
	routes := triggerRoutes{app, mappings.Guard{Stores: app.Stores}}
	handle(s, api.ListTriggers, routes.list)
	handle(s, api.GetTrigger, masked(routes.guard, app.Stores.Triggers.Get))
	handle(s, api.CreateTrigger, masked(routes.guard, routes.create))
	handle(s, api.CreateNetworkTrigger, masked(routes.guard, routes.createInNetwork))
	handle(s, api.UpdateTrigger, masked(routes.guard, app.Stores.Triggers.Update))
	handle(s, api.RotateTriggerKey, masked(routes.guard, app.Stores.Triggers.RotateKey))
	handle(s, api.DeleteTrigger, app.Stores.Triggers.Delete)
	handle(s, api.BindTrigger, routes.bind, s.agentExists)
	handle(s, api.CompareBinding, routes.compare, s.agentExists)
	handle(s, api.UnbindTrigger, app.Stores.Triggers.Unbind)
	handle(s, api.FireTrigger, app.Firing.FireTrigger)
	handle(s, api.ListTriggerEvents, app.Stores.Triggers.Events)
}

// triggerRoutes are those by which mappings come in or leave.
type triggerRoutes struct {
	app   *App
	guard mappings.Guard
}

type triggerAnswer[Req any] = func(context.Context, api.Principal, Req) (api.Trigger, error)

func masked[Req any](guard mappings.Guard, answer triggerAnswer[Req]) triggerAnswer[Req] {
	return func(ctx context.Context, who api.Principal, request Req) (api.Trigger, error) {
		found, err := answer(ctx, who, request)
		if err == nil {
			err = guard.Hide(ctx, who, &found)
		}
		return found, err
	}
}

func (t triggerRoutes) list(ctx context.Context, who api.Principal, _ api.None) (api.TriggerList, error) {
	all, err := t.app.Stores.Triggers.List(ctx, who, api.None{})
	for i := 0; i < len(all) && err == nil; i++ {
		err = t.guard.Hide(ctx, who, &all[i])
	}
	return all, err
}

func (t triggerRoutes) create(ctx context.Context, who api.Principal, request api.TriggerCreation) (api.Trigger, error) {
	request.Body = request.Body.WithAllBindings()
	for _, binding := range request.Body.Bindings {
		// Nothing is stored yet, so any label is refused.
		if _, err := t.guard.Restore(ctx, who, binding.ParameterMappings, api.TriggerBinding{}); err != nil {
			return api.Trigger{}, err
		}
	}
	return t.app.Firing.CreateTrigger(ctx, who, request)
}

func (t triggerRoutes) createInNetwork(ctx context.Context, who api.Principal, request api.NetworkTriggerCreation) (api.Trigger, error) {
	return t.create(ctx, who, api.TriggerCreation{Body: request.Body})
}

// restore returns a request's mappings as they would be stored, and those that are.
func (t triggerRoutes) restore(ctx context.Context, who api.Principal, request api.TriggerBindingPayload) (given, stored []api.ParameterMapping, err error) {
	found, err := t.app.Stores.Triggers.Get(ctx, who, api.TriggerRef{Trigger: request.Trigger})
	if err != nil {
		return nil, nil, err
	}
	var current api.TriggerBinding
	for _, binding := range found.Bindings {
		if binding.AgentID == request.Agent {
			current = binding
		}
	}
	given, err = t.guard.Restore(ctx, who, request.Body.ParameterMappings, current)
	return given, current.ParameterMappings, err
}

func (t triggerRoutes) bind(ctx context.Context, who api.Principal, request api.TriggerBindingPayload) (bound api.BoundTrigger, err error) {
	if request.Body.ParameterMappings, _, err = t.restore(ctx, who, request); err != nil {
		return bound, err
	}
	if bound, err = t.app.Stores.Triggers.Bind(ctx, who, request); err != nil {
		return bound, err
	}
	bound.ParameterMappings, _, err = t.guard.Show(ctx, who, bound.TriggerBinding)
	return bound, err
}

func (t triggerRoutes) compare(ctx context.Context, who api.Principal, request api.TriggerBindingPayload) (api.BindingComparison, error) {
	given, stored, err := t.restore(ctx, who, request)
	return api.BindingComparison{Same: jsontext.Equal(jsontext.Of(given), jsontext.Of(stored))}, err
}
