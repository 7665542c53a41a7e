package access

import (
	"cmp"
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
)

// standing is what a revision's author would lend it, were it the deployed one.
type standing struct {
	definition api.Definition
	author     string
	approvals  map[string][]string // What grants demand, by tool.
	missing    []string            // The tools that the author has no grant for.
}

func (d Door) standingOf(ctx context.Context, who api.Principal, ref api.RevisionRef) (standing, error) {
	revision, err := d.Stores.Agents.Revision(ctx, who, ref)
	if err != nil {
		return standing{}, err
	}
	author, err := d.Stores.Agents.Author(ctx, who, ref)
	if err != nil {
		return standing{}, err
	}
	body, _ := api.ParseBody(revision.Body) // It parsed when it was stored.
	approvals, missing, err := d.grantsOf(ctx, who, body.Definition.ToolNames(), saved.Author{User: author.User, Admin: author.Admin})
	return standing{definition: body.Definition, author: author.User, approvals: approvals, missing: missing}, err
}

// AgentAccess says what Admit would hold against a run of a revision, and starts none.
func (d Door) AgentAccess(ctx context.Context, who api.Principal, query api.AccessQuery) (access api.AgentAccess, err error) {
	agent, err := d.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: query.Agent})
	if err != nil {
		return access, err
	}
	if err := d.MayRun(ctx, who, query.Agent); exitcode.Is(err, exitcode.Auth) {
		access.NotShared = exitcode.From(err)
	} else if err != nil {
		return access, err
	}
	ref := api.RevisionRef{Agent: query.Agent, Revision: cmp.Or(query.Revision, agent.CurrentRevision)}
	if ref.Revision == 0 {
		return access, nil
	}
	found, err := d.standingOf(ctx, who, ref)
	access.Author, access.MissingGrants = found.author, found.missing
	return access, err
}

// FunctionsOf lists a tool's functions, or none if it cannot be started.
type FunctionsOf func(tool string) []api.ToolFunction

// gates reports whether a function waits for a person, by the body or by a grant.
func (s standing) gates(key api.ToolKey, writes bool) bool {
	binding, _ := s.definition.Binding(key)
	demanded := s.approvals[key.IntegrationID]
	return binding.HumanApproval != nil || slices.Contains(demanded, key.ID) || slices.Contains(demanded, api.Everyone) ||
		writes && s.definition.ApprovesWritesOf(key.IntegrationID)
}

// offers counts a built-in function as offered if the body alone does not rule it out.
func (s standing) offers(key api.ToolKey) bool {
	_, offered := s.definition.Binding(key)
	if key.IntegrationID != api.BuiltInTools {
		return offered
	}
	return s.definition.MemoryConfig.Enabled || key.ID != api.MemoryWrite && key.ID != api.MemoryDelete
}

// dependsOnWrites reports whether a gate on a tool is lifted or not by which of its functions write.
func dependsOnWrites(before, next standing, tool string) bool {
	if !next.definition.ApprovesWritesOf(tool) {
		return before.definition.ApprovesWritesOf(tool)
	}
	named := slices.Clone(before.approvals[tool])
	for _, binding := range before.definition.Tools {
		named = append(named, binding.ToolKey.ID)
	}
	return slices.ContainsFunc(named, func(function string) bool {
		key := api.ToolKey{IntegrationID: tool, ID: function}
		return before.gates(key, false) && !next.gates(key, false)
	})
}

// liftedApprovals names the functions that one revision gates, and the next offers without a gate.
func liftedApprovals(before, next standing, functionsOf FunctionsOf) []string {
	writes := map[api.ToolKey]bool{} // Every function that may have lost a gate.
	for _, binding := range slices.Concat(before.definition.Tools, next.definition.Tools) {
		writes[binding.ToolKey] = true
	}
	for tool, functions := range before.approvals {
		for _, function := range functions {
			writes[api.ToolKey{IntegrationID: tool, ID: function}] = function != api.Everyone
		}
	}
	for _, tool := range next.definition.ToolNames() {
		covered := before.definition.ApprovesWritesOf(tool)
		if !dependsOnWrites(before, next, tool) {
			continue
		}
		functions := functionsOf(tool)
		if functions == nil && covered {
			writes[api.ToolKey{IntegrationID: tool, ID: api.Everyone}] = true
		}
		for _, function := range functions {
			key := api.ToolKey{IntegrationID: tool, ID: function.Name}
			if _, named := writes[key]; named || covered && !function.ReadOnly {
				writes[key] = !function.ReadOnly
			}
		}
	}
	for _, function := range api.BuiltInFunctions() {
		writes[api.ToolKey{IntegrationID: api.BuiltInTools, ID: function}] = slices.Contains(api.BuiltInWrites(), function)
	}
	var lifted []string
	for key, mayWrite := range writes {
		if next.offers(key) && before.gates(key, mayWrite) && !next.gates(key, mayWrite) {
			lifted = append(lifted, key.IntegrationID+"."+key.ID)
		}
	}
	slices.Sort(lifted)
	return lifted
}
