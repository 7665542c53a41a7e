package access

import (
	"context"
	"encoding/json"
	"net/http"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// MayChange holds a request that changes an agent or a trigger to those who may run the agents
// concerned: to change one is to choose what it does. It goes by the route, so a new one is covered too.
func (d Door) MayChange(ctx context.Context, who api.Principal, route api.Route, path map[string]string) error {
	if who.Admin || route.Scope != api.WriteAgents || route.Personal {
		return nil
	}
	agent, trigger := path["agent"], path["trigger"]
	if agent != "" {
		if err := d.MayRun(ctx, who, agent); err != nil {
			return err
		}
	}
	// To unbind an agent changes nothing for the trigger's other ones.
	if trigger == "" || agent != "" && route.Method == http.MethodDelete {
		return nil
	}
	found, err := d.Stores.Triggers.Get(ctx, who, api.TriggerRef{Trigger: trigger})
	if err != nil {
		return err
	}
	for _, bound := range found.AgentIDs {
		if err := d.MayRun(ctx, who, bound); err != nil {
			return err
		}
	}
	return nil
}

// MayBind holds a new trigger to the rule of MayChange, which sees no agent in that request's path.
func (d Door) MayBind(ctx context.Context, who api.Principal, bindings []api.TriggerBinding) error {
	for _, binding := range bindings {
		if err := d.MayRun(ctx, who, binding.AgentID); err != nil {
			return err
		}
	}
	return nil
}

// UpdateAgent lets only an agent's owner, or an admin, say who may run it.
func (d Door) UpdateAgent(ctx context.Context, who api.Principal, request api.AgentPayload[api.AgentChanges]) (api.Agent, error) {
	if wanted := request.Body.RespondTo; wanted != nil && !who.Admin {
		agent, err := d.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: request.Agent})
		if err != nil {
			return agent, err
		}
		audience, _ := api.ParseRespondTo(*wanted) // The store reports one that does not parse.
		if agent.Owner != who.User && audience != agent.RespondTo {
			return agent, exitcode.New(exitcode.Auth, "not_owner", "Only %s or an admin can change whom %s responds to.", agent.Owner, agent.ID).
				WithHint("Ask one of them.")
		}
	}
	return d.Stores.Agents.Update(ctx, who, request)
}

// CreateRevision stores a body whose tools its author has been granted.
func (d Door) CreateRevision(ctx context.Context, who api.Principal, request api.AgentPayload[json.RawMessage]) (api.Revision, error) {
	body, _ := api.ParseBody(request.Body) // The store says more of one that does not parse.
	if err := d.mayWrite(ctx, who, body.Definition); err != nil {
		return api.Revision{}, err
	}
	return d.Stores.Agents.CreateRevision(ctx, who, request)
}

// Deploy needs the same grants. Otherwise, to go back to an older revision would be a way around a gate.
// It refuses a revision that could not run.
func (d Door) Deploy(ctx context.Context, who api.Principal, ref api.RevisionRef, functionsOf FunctionsOf) (api.Deployment, error) {
	agent, err := d.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: ref.Agent})
	if err != nil {
		return api.Deployment{}, err
	}
	next, err := d.standingOf(ctx, who, ref)
	if err != nil {
		return api.Deployment{}, err
	}
	if err := d.mayWrite(ctx, who, next.definition); err != nil && ref.Revision != agent.CurrentRevision {
		return api.Deployment{}, err
	}
	if next.missing != nil {
		return api.Deployment{}, api.AuthorNotGranted(ref, next.author, next.missing[0])
	}
	var before standing
	if agent.CurrentRevision != 0 {
		if before, err = d.standingOf(ctx, who, api.RevisionRef{Agent: ref.Agent, Revision: agent.CurrentRevision}); err != nil {
			return api.Deployment{}, err
		}
	}
	deployment, err := d.Stores.Agents.Deploy(ctx, who, ref)
	if err == nil {
		deployment.LiftedApprovals = liftedApprovals(before, next, functionsOf)
	}
	return deployment, err
}
