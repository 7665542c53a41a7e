package triggers

import (
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

func bind(ctx context.Context, q db.Querier, workspace, id string, binding api.TriggerBinding) error {
	_, err := q.ExecContext(ctx, "INSERT INTO trigger_bindings VALUES ($1, $2, $3, $4) ON CONFLICT (workspace, trigger_id, agent) DO UPDATE SET mappings = $4",
		workspace, id, binding.AgentID, db.JSON(append([]api.ParameterMapping{}, binding.ParameterMappings...)))
	return err
}

// Bind has a trigger run an agent. Callers check that the agent exists.
func (s Store) Bind(ctx context.Context, who api.Principal, request api.TriggerBindingPayload) (api.BoundTrigger, error) {
	found, err := s.Get(ctx, who, api.TriggerRef{Trigger: request.Trigger})
	if err != nil {
		return api.BoundTrigger{}, err
	}
	if at := slices.Index(found.AgentIDs, request.Agent); at >= 0 && request.Body.ParameterMappings == nil {
		return api.BoundTrigger{TriggerID: found.ID, TriggerBinding: found.Bindings[at]}, nil
	}
	binding := api.TriggerBinding{AgentID: request.Agent, ParameterMappings: append([]api.ParameterMapping{}, request.Body.ParameterMappings...)}
	if err := check(api.NewTrigger{TriggerSettings: found.TriggerSettings, Bindings: []api.TriggerBinding{binding}}); err != nil {
		return api.BoundTrigger{}, err
	}
	return api.BoundTrigger{TriggerID: found.ID, TriggerBinding: binding}, bind(ctx, s.DB, who.Workspace, found.ID, binding)
}

// Unbind removes a binding, if there is one.
func (s Store) Unbind(ctx context.Context, who api.Principal, ref api.TriggerBindingRef) (api.None, error) {
	found, err := s.Get(ctx, who, api.TriggerRef{Trigger: ref.Trigger})
	if err == nil && slices.Contains(found.AgentIDs, ref.Agent) {
		_, err = s.DB.ExecContext(ctx, "DELETE FROM trigger_bindings WHERE workspace = $1 AND trigger_id = $2 AND agent = $3", who.Workspace, found.ID, ref.Agent)
	}
	return api.None{}, err
}
