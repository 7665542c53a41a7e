package install

import (
	"context"
	"os"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/source"
)

// Plan is what a person approves: a definition, and what must run to install it.
type Plan struct {
	Definition catalog.Definition
	Install    []string // Quoted for a POSIX shell.

	folder string // Where a package goes.
	step   installerCall
	lay    func(context.Context) error // It takes the place of step for a package that is copied.
}

// Plan checks any proposal, and pins a package to an exact version. It asks the
// user's package manager, but installs nothing and runs no code of the package.
func (i Installer) Plan(ctx context.Context, proposal catalog.Proposal) (Plan, error) {
	if proposal.From == "" {
		definition, err := catalog.Define(proposal)
		return Plan{Definition: definition}, err
	}
	if proposal.Program != "" {
		return Plan{}, catalog.InvalidDefinition("A tool has a command or a source, not both.").WithHint("Leave out --command or --from.")
	}
	spec, err := source.Parse(proposal.From)
	if err != nil {
		return Plan{}, err
	}
	if spec.URL != "" {
		definition, err := catalog.DefineAddress(proposal, spec.URL)
		return Plan{Definition: definition}, err
	}
	return i.planPackage(ctx, proposal, spec)
}

func (i Installer) planPackage(ctx context.Context, proposal catalog.Proposal, spec source.Spec) (Plan, error) {
	proposal.Program = spec.Package // It stands in until the installation's own is known.
	definition, err := catalog.Define(proposal)
	if err != nil {
		return Plan{}, err
	}
	if err := os.MkdirAll(i.packages(), 0o700); err != nil {
		return Plan{}, i.Catalog.Inaccessible(err)
	}
	manager := managerOf(spec.Scheme)
	found, err := manager.resolve(ctx, i.packages(), spec)
	if err != nil {
		return Plan{}, err
	}
	// The registry's answer becomes a path and an argument, so it is checked like any spec.
	spec.Version = ""
	pinned, err := source.Parse(spec.String() + "@" + found.version)
	if err != nil || pinned.Package != spec.Package {
		return Plan{}, exitcode.New(exitcode.Server, reasonResolveFailed, "The registry gave no exact version of %s.", spec).
			WithHint("Check the package manager's registry settings.")
	}
	folder := i.folderOf(pinned, proposal.InstallScripts)
	definition.Source, definition.Version, definition.Stdio.Program = spec.String(), pinned.Version, found.program(folder)
	step := manager.install(folder, pinned, proposal.InstallScripts)
	return Plan{Definition: definition, Install: []string{step.String()}, folder: folder, step: step}, nil
}
