// Package install brings tools onto this machine: it plans what a person approves,
// runs the package managers, and deletes an installation that no tool uses.
package install

import (
	"context"

	"fruxon/internal/tool/catalog"
)

// Installer changes a catalog together with the packages that its tools run from.
type Installer struct {
	Catalog *catalog.Catalog
	OnKept  func(Kept) // May be nil.
}

// Install carries a plan out, and adds its definition to the catalog. A package
// that is already there is not installed again.
func (i Installer) Install(ctx context.Context, plan Plan, replace bool) (catalog.Addition, error) {
	if plan.folder == "" {
		addition, err := i.Catalog.Add(ctx, plan.Definition, replace)
		i.discardUnused(ctx, addition.Previous)
		return addition, err
	}
	if !replace {
		if err := i.Catalog.CheckConflict(plan.Definition); err != nil {
			return catalog.Addition{}, err
		}
	}
	addition, err := i.installAndStore(ctx, plan, replace)
	if err != nil {
		i.discardUnused(ctx, plan.Definition)
	}
	i.discardUnused(ctx, addition.Previous)
	return addition, err
}

// Remove deletes a tool, its secrets and an installation that no other tool
// uses, and names the variables that had a secret.
func (i Installer) Remove(ctx context.Context, name string) (deletedSecrets []string, err error) {
	tool, err := i.Catalog.Get(name)
	if err != nil {
		return nil, err
	}
	deletedSecrets, err = i.Catalog.Remove(ctx, name)
	i.discardUnused(ctx, tool)
	return deletedSecrets, err
}
