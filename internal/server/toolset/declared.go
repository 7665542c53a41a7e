package toolset

import (
	"context"
	"maps"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/allowances"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/toolfile"
)

// here sees the catalog from this process's folder.
func (k Kinds) here() Kinds {
	k.Catalog = k.Catalog.In(".")
	return k
}

// ofRun sees the catalog from a run's project. A run of an earlier release names none, and takes this process's.
func (k Kinds) ofRun(input saved.Input) Kinds {
	k.Catalog = k.Catalog.OfRun(input.Folder, input.Project)
	return k
}

// open finds each named tool. A name that the machine's catalog defines is
// that tool, and any other may be an integration of the workspace.
func (k Kinds) open(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]Found, error) {
	allowed, withheld, err := k.withhold(ctx, who, names)
	if err != nil {
		return nil, err
	}
	found := k.startServers(ctx, allowed)
	started := maps.Clone(found)
	maps.Copy(found, withheld)
	err = k.addIntegrations(ctx, who, body, found)
	// If integrations have taken the place of every name, nothing is left that would release the servers.
	if !slices.ContainsFunc(allowed, func(name string) bool { _, isServer := found[name].Tool.(mcpServer); return isServer }) {
		closeAll(started)
	}
	if err != nil {
		closeAll(found)
		return nil, err
	}
	return found, nil
}

// resolve is open without starting anything, so a server's functions stay unknown.
func (k Kinds) resolve(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]Found, error) {
	allowed, found, err := k.withhold(ctx, who, names)
	if err != nil {
		return nil, err
	}
	for _, name := range allowed {
		found[name] = Found{Tool: Functions{}}
		if err := k.Catalog.Resolves(name); err != nil {
			found[name] = Absent(exitcode.From(err))
		}
	}
	return found, k.addIntegrations(ctx, who, body, found)
}

// addIntegrations puts the workspace's integrations in the place of the names that the catalog lacks, or keeps from it.
func (k Kinds) addIntegrations(ctx context.Context, who api.Principal, body api.Body, found map[string]Found) error {
	var undefined []string
	for name, one := range found {
		if one.Missing == nil || one.Missing.Reason != catalog.ReasonNoDefinition && one.Missing.Reason != allowances.ReasonToolNotAllowed {
			continue
		}
		undefined = append(undefined, name)
		if one.Missing.Reason != allowances.ReasonToolNotAllowed && body.Definition.SourceOf(name) != "" {
			one.Missing.Hint = "Its declaration names a source. fruxon tools status shows the command that installs it."
		}
	}
	integrations, err := k.integrationTools(ctx, who, body, undefined)
	maps.Copy(found, integrations)
	return err
}

// withhold sets apart the names that the workspace may not take from the catalog.
func (k Kinds) withhold(ctx context.Context, who api.Principal, names []string) (allowed []string, withheld map[string]Found, err error) {
	refusals, err := k.Door.WithheldTools(ctx, who, names)
	withheld = map[string]Found{}
	for _, name := range names {
		refusal := refusals[name]
		if refusal == nil {
			allowed = append(allowed, name)
			continue
		}
		_, undefined := k.Catalog.Get(name)
		isFile := exitcode.HasReason(undefined, catalog.ReasonNeedsApproval) || exitcode.HasReason(undefined, toolfile.ReasonInvalid)
		if undefined != nil && !isFile {
			refusal = exitcode.From(undefined) // An allowance would not help.
		}
		withheld[name] = Absent(refusal)
	}
	return allowed, withheld, err
}
