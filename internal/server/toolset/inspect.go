package toolset

import (
	"context"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
)

// InspectTools says which of the named tools a run on this machine would get.
func (k Kinds) InspectTools(ctx context.Context, who api.Principal, query api.ToolQuery) ([]api.ToolState, error) {
	k = k.here()
	find := k.resolve
	if query.Functions {
		find = k.open
	}
	allowed, _, err := k.withhold(ctx, who, query.Names)
	if err != nil {
		return nil, err
	}
	for _, name := range allowed {
		if tool, err := k.Catalog.Get(name); err == nil && query.Keychain {
			_, _ = k.Catalog.Discover(ctx, tool) // It records what it finds. With no keychain, the secret is missing.
		}
	}
	wiring, _ := api.ParseBody(json.RawMessage(query.Wiring)) // With none, no tool is held to its slots.
	found, err := find(ctx, who, wiring, query.Names)
	if err != nil {
		return nil, err
	}
	closeAll(found)
	states := make([]api.ToolState, len(query.Names))
	for i, name := range query.Names {
		states[i] = api.ToolState{Name: name, Status: api.ToolReady, SlowStart: found[name].SlowStart}
		if cause := found[name].Missing; cause != nil {
			states[i] = api.ToolState{Name: name, Status: cause.Reason, Message: cause.Message, Hint: cause.Hint}
		}
		states[i].NotGranted = k.Door.MayUse(ctx, who, name) != nil
		for _, function := range found[name].Tool.Functions() {
			states[i].Functions = append(states[i].Functions, api.ToolFunction{
				Name: function.Name, Description: function.Description, ReadOnly: !function.MayWrite, InputSchema: function.InputSchema,
			})
		}
	}
	return states, ctx.Err()
}

// ResolvedTools lists the tools of a revision that a run would get. It starts none.
func (k Kinds) ResolvedTools(ctx context.Context, who api.Principal, ref api.RevisionRef) ([]string, error) {
	revision, err := k.Stores.Agents.Revision(ctx, who, ref)
	if err != nil {
		return nil, err
	}
	body, err := api.ParseBody(revision.Body)
	if err != nil {
		return nil, err
	}
	names := append([]string{}, body.Definition.ToolNames()...)
	found, err := k.here().resolve(ctx, who, body, names)
	return slices.DeleteFunc(names, func(name string) bool { return found[name].Missing != nil }), err
}

// Deploy is the door's, which needs to know what a tool's functions are to say which of them lose a gate.
func (k Kinds) Deploy(ctx context.Context, who api.Principal, ref api.RevisionRef) (api.Deployment, error) {
	return k.Door.Deploy(ctx, who, ref, func(tool string) []api.ToolFunction {
		states, err := k.InspectTools(ctx, who, api.ToolQuery{Names: []string{tool}, Functions: true})
		if err != nil {
			return nil
		}
		return states[0].Functions
	})
}
