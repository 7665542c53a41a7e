package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/toolbox"
)

// InspectTools says which of the named tools a run on this machine would get.
func (r *Runner) InspectTools(ctx context.Context, who api.Principal, query api.ToolQuery) ([]api.ToolState, error) {
	find := r.resolveSources
	if query.Functions {
		find = func(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]source, error) {
			sources, set, err := r.openSources(ctx, who, body, names)
			if err == nil {
				set.Close()
			}
			return sources, err
		}
	}
	for _, name := range query.Names {
		if tool, err := r.Catalog.Get(name); err == nil && query.Keychain {
			_, _ = r.Catalog.Discover(ctx, tool) // It records what it finds. With no keychain, the secret is missing.
		}
	}
	wiring, _ := api.ParseBody(json.RawMessage(query.Wiring)) // With none, no tool is held to its slots.
	sources, err := find(ctx, who, wiring, query.Names)
	states := make([]api.ToolState, len(query.Names))
	for i, name := range query.Names {
		states[i] = api.ToolState{Name: name, Status: api.ToolReady}
		if cause := sources[name].missing; cause != nil {
			states[i] = api.ToolState{Name: name, Status: cause.Reason, Message: cause.Message, Hint: cause.Hint}
		}
		if !who.Admin {
			_, refused := r.grantsFor(ctx, who, who, api.Body{Definition: api.Definition{MCPServers: []string{name}}})
			states[i].NotGranted = refused != nil
		}
		for _, function := range sources[name].functions {
			states[i].Functions = append(states[i].Functions, api.ToolFunction{Name: function.Name, Description: function.Description, ReadOnly: !function.MayWrite, InputSchema: function.InputSchema})
		}
	}
	return states, cmp.Or(err, ctx.Err())
}

// resolveSources is openSources without starting anything.
func (r *Runner) resolveSources(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]source, error) {
	sources := map[string]source{}
	var undefined []string
	for _, name := range names {
		if err := r.Catalog.Resolves(name); err != nil {
			if sources[name] = (source{missing: exitcode.From(err)}); exitcode.HasReason(err, toolbox.ReasonNoDefinition) {
				undefined = append(undefined, name)
				suggestInstall(sources[name].missing, body, name)
			}
		}
	}
	integrations, err := r.integrationTools(ctx, who, body, undefined)
	maps.Copy(sources, integrations)
	return sources, err
}

// ResolvedTools lists the tools of a revision that a run would get. It starts none.
func (r *Runner) ResolvedTools(ctx context.Context, who api.Principal, ref api.RevisionRef) ([]string, error) {
	revision, err := r.Agents.Revision(ctx, who, ref)
	if err != nil {
		return nil, err
	}
	body, err := api.ParseBody(revision.Body)
	if err != nil {
		return nil, err
	}
	names := append([]string{}, body.Definition.ToolNames()...)
	sources, err := r.resolveSources(ctx, who, body, names)
	return slices.DeleteFunc(names, func(name string) bool { return sources[name].missing != nil }), err
}
