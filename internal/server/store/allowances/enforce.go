package allowances

import (
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/store/db"
)

// EnforceIfShared begins to enforce allowances once the database holds several workspaces.
// Each but the newcomers is allowed what it uses, so nothing stops.
func (s Store) EnforceIfShared(ctx context.Context, newcomers ...string) error {
	enforced, err := s.Enforced(ctx)
	if err != nil || enforced {
		return err
	}
	present, err := db.All(ctx, s.DB, db.Single[string], "SELECT DISTINCT workspace FROM api_keys")
	if err != nil || len(present) < 2 {
		return err
	}
	present = slices.DeleteFunc(present, func(workspace string) bool { return slices.Contains(newcomers, workspace) })
	return s.DB.WriteDurably(ctx, func(tx db.Querier) error {
		first, err := db.Changed(ctx, tx, "INSERT INTO allowances_enforced VALUES (1) ON CONFLICT DO NOTHING")
		if err != nil || !first {
			return err
		}
		for _, workspace := range present {
			if err := allowWhatIsUsed(ctx, tx, workspace); err != nil {
				return err
			}
		}
		return nil
	})
}

func allowWhatIsUsed(ctx context.Context, tx db.Querier, workspace string) error {
	variables, err := db.All(ctx, tx, db.Single[string], "SELECT key_env FROM provider_configs WHERE workspace = $1", workspace)
	if err != nil {
		return err
	}
	// A body, a fallback or a judge uses these without naming them.
	for _, info := range provider.All() {
		variables = append(variables, info.KeyVariable)
	}
	variables = slices.DeleteFunc(variables, func(name string) bool { return name == "" || CheckVariable(name) != nil })
	if err := allow(ctx, tx, workspace, Variable, variables); err != nil {
		return err
	}
	named, err := db.All(ctx, tx, scanToolNames,
		"SELECT body FROM revisions WHERE workspace = $1 UNION SELECT body FROM draft_snapshots WHERE workspace = $1", workspace)
	if err != nil {
		return err
	}
	tools := slices.Concat(named...)
	slices.Sort(tools)
	return allow(ctx, tx, workspace, Tool, slices.Compact(tools))
}

func scanToolNames(row db.Row) ([]string, error) {
	text, err := db.Single[string](row)
	body, _ := api.ParseBody([]byte(text)) // One that does not parse cannot run.
	// A draft may name anything, and PostgreSQL cannot store or index everything.
	return slices.DeleteFunc(body.Definition.ToolNames(), func(name string) bool { return CheckTool(name) != nil }), err
}
