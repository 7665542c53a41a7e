package daemon

import (
	"context"

	"fruxon/internal/cli/serve"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/allowances"
)

func (s site) allowances() allowances.Store { return allowances.Store{DB: s.DB} }

// Allow changes what a workspace may use of this machine, and returns all that it then may.
func (Host) Allow(ctx context.Context, where serve.Site, add, withdraw serve.Names) (serve.Allowances, error) {
	if err := checkNames(add); err != nil {
		return serve.Allowances{}, err
	}
	store, err := openSite(ctx, where)
	if err != nil {
		return serve.Allowances{}, err
	}
	defer store.Close()
	exists, err := store.hasKeys(ctx)
	if err != nil {
		return serve.Allowances{}, err
	}
	if !exists {
		return serve.Allowances{}, exitcode.New(exitcode.NotFound, "workspace_not_found", "This database has no workspace %s.", where.Name).
			WithHint("Check --name and --database. fruxon serve bootstrap makes a workspace.")
	}
	allowed, workspace := store.allowances(), store.storedAs(where.Name)
	withdrawn := map[allowances.Kind][]string{allowances.Variable: withdraw.Variables, allowances.Tool: withdraw.Tools}
	if err := allowed.Withdraw(ctx, workspace, withdrawn); err != nil {
		return serve.Allowances{}, err
	}
	if err := allowed.Allow(ctx, workspace, allowances.Variable, add.Variables...); err != nil {
		return serve.Allowances{}, err
	}
	if err := allowed.Allow(ctx, workspace, allowances.Tool, add.Tools...); err != nil {
		return serve.Allowances{}, err
	}
	return store.listAllowances(ctx)
}

func checkNames(names serve.Names) error {
	for _, name := range names.Variables {
		if err := allowances.CheckVariable(name); err != nil {
			return err
		}
	}
	for _, name := range names.Tools {
		if err := allowances.CheckTool(name); err != nil {
			return err
		}
	}
	return nil
}

func (s site) listAllowances(ctx context.Context) (found serve.Allowances, err error) {
	allowed, workspace := s.allowances(), s.storedAs(s.name)
	found.Workspace = s.name
	if found.Enforced, err = allowed.Enforced(ctx); err != nil {
		return found, err
	}
	if found.Variables, err = allowed.List(ctx, workspace, allowances.Variable); err != nil {
		return found, err
	}
	found.Tools, err = allowed.List(ctx, workspace, allowances.Tool)
	return found, err
}
