package install

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/process"
	"fruxon/internal/tool/source"
)

const (
	// finishedMarker tells a whole installation from an interrupted one. A
	// Python environment holds its own path, so it cannot be renamed into place.
	finishedMarker = ".installed"
	scriptsPrefix  = "scripts+"
)

func (i Installer) packages() string {
	return filepath.Join(i.Catalog.Home(), "packages")
}

// folderOf is packages/SCHEME/NAME@VERSION. No package's name holds a +.
func (i Installer) folderOf(pinned source.Spec, scripts bool) string {
	kind := string(pinned.Scheme)
	if scripts {
		kind = scriptsPrefix + kind
	}
	return filepath.Join(i.packages(), kind, strings.ReplaceAll(pinned.Package, "/", "+")+"@"+pinned.Version)
}

// folderHolding is the installation that a path lies in, or "".
func (i Installer) folderHolding(path string) string {
	return catalog.InstallationHolding(i.Catalog.Home(), path)
}

// RanInstallScripts reports whether the tool's package was installed with them.
func (i Installer) RanInstallScripts(tool catalog.Definition) bool {
	return strings.HasPrefix(filepath.Base(filepath.Dir(i.folderHolding(tool.Stdio.Program))), scriptsPrefix)
}

// installAndStore holds the folder until the catalog names it, so that nobody takes it for unused.
func (i Installer) installAndStore(ctx context.Context, plan Plan, replace bool) (catalog.Addition, error) {
	limit, err := process.Timeout(installTimeoutVariable, defaultInstallTimeout)
	if err != nil {
		return catalog.Addition{}, err
	}
	unlock, err := i.lockFolder(ctx, plan.folder, limit)
	if err != nil {
		return catalog.Addition{}, err
	}
	defer unlock()
	if !plan.Laid() {
		if err := i.fill(ctx, plan); err != nil {
			_ = i.deleteInstallation(plan.folder) // Without its marker, what stays is never used.
			return catalog.Addition{}, err
		}
	}
	return i.Catalog.Add(ctx, plan.Definition, replace)
}

func (i Installer) fill(ctx context.Context, plan Plan) error {
	if err := i.deleteInstallation(plan.folder); err != nil {
		return i.Catalog.Inaccessible(err)
	}
	if err := os.MkdirAll(plan.folder, 0o700); err != nil {
		return i.Catalog.Inaccessible(err)
	}
	if plan.lay != nil {
		if err := plan.lay(ctx); err != nil {
			return err
		}
	} else if _, err := plan.step.run(ctx, i.packages(), reasonInstallFailed, defaultInstallTimeout); err != nil {
		return err
	} else if !plan.Definition.Stdio.Installed() {
		return noProgram(plan.Definition.PinnedSource(), filepath.Base(plan.Definition.Stdio.Program))
	}
	if err := markFinished(plan.folder); err != nil {
		return i.Catalog.Inaccessible(err)
	}
	return nil
}

// deleteInstallation deletes nothing unless the files that a tool made there are safe.
func (i Installer) deleteInstallation(folder string) error {
	if err := i.keepMadeFiles(folder); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(folder, finishedMarker)) // First, in case the rest is cut short.
	return os.RemoveAll(folder)
}

// discardUnused deletes a tool's installation unless the catalog still names it.
// A failure costs only disk space, so it fails no command.
func (i Installer) discardUnused(ctx context.Context, tool catalog.Definition) {
	folder := cmp.Or(i.folderHolding(tool.Stdio.Program), i.folderHolding(tool.Stdio.Dir))
	if folder == "" {
		return
	}
	unlock, err := i.lockFolder(context.WithoutCancel(ctx), folder, time.Second)
	if err != nil {
		return // Whoever holds it is about to use it.
	}
	defer unlock()
	all, err := i.Catalog.All()
	inside := func(path string) bool { return i.folderHolding(path) == folder }
	uses := func(d catalog.Definition) bool {
		return inside(d.Stdio.Program) || inside(d.Stdio.Dir) || slices.ContainsFunc(d.Stdio.Args, inside)
	}
	if err == nil && !slices.ContainsFunc(all, uses) {
		_ = i.deleteInstallation(folder)
	}
}

func (i Installer) lockFolder(ctx context.Context, folder string, patience time.Duration) (unlock func(), err error) {
	path := filepath.Join(i.packages(), "locks", filepath.Base(filepath.Dir(folder)), filepath.Base(folder))
	return filelock.Lock{
		Path: path, Guards: "the installation " + folder, Patience: patience, Code: exitcode.Conflict, Reason: "install_busy",
		Unusable: i.Catalog.Inaccessible,
	}.Take(ctx)
}
