package toolbox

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
	"fruxon/internal/tool/source"
)

const (
	// finishedMarker tells a whole installation from an interrupted one. A
	// Python environment holds its own path, so it cannot be renamed into place.
	finishedMarker = ".installed"
	scriptsPrefix  = "scripts+"
)

func (c *Catalog) packages() string {
	return filepath.Join(c.file.home, "packages")
}

// folderOf is packages/SCHEME/NAME@VERSION. No package's name holds a +.
func (c *Catalog) folderOf(pinned source.Spec, scripts bool) string {
	kind := string(pinned.Scheme)
	if scripts {
		kind = scriptsPrefix + kind
	}
	return filepath.Join(c.packages(), kind, strings.ReplaceAll(pinned.Package, "/", "+")+"@"+pinned.Version)
}

// folderHolding is the installation that a path lies in, or "".
func (c *Catalog) folderHolding(path string) string {
	const separator = string(filepath.Separator)
	inside, ours := strings.CutPrefix(filepath.Clean(path), c.packages()+separator)
	if steps := strings.Split(inside, separator); ours && len(steps) > 2 {
		return filepath.Join(c.packages(), steps[0], steps[1])
	}
	return ""
}

// RanInstallScripts reports whether the tool's package was installed with them.
func (c *Catalog) RanInstallScripts(tool Definition) bool {
	return strings.HasPrefix(filepath.Base(filepath.Dir(c.folderHolding(tool.Stdio.Program))), scriptsPrefix)
}

// CheckConflict fails if Install would need replace.
func (c *Catalog) CheckConflict(plan Plan) error {
	all, err := c.file.read()
	if at := all.index(plan.Definition.Name); at >= 0 {
		if difference := all[at].differenceFrom(plan.Definition); difference != "" {
			return alreadyDefined(plan.Definition.Name, difference)
		}
	}
	return err
}

// Install carries a plan out, and stores its definition as Add does. A package
// that is already there is not installed again.
func (c *Catalog) Install(ctx context.Context, plan Plan, replace bool) (Addition, error) {
	if plan.folder == "" {
		return c.Add(ctx, plan.Definition, replace)
	}
	if !replace {
		if err := c.CheckConflict(plan); err != nil {
			return Addition{}, err
		}
	}
	addition, err := c.installAndStore(ctx, plan, replace)
	if err != nil {
		c.discardUnused(ctx, plan.Definition)
	}
	c.discardUnused(ctx, addition.replaced)
	return addition, err
}

// installAndStore holds the folder until the catalog names it, so that nobody takes it for unused.
func (c *Catalog) installAndStore(ctx context.Context, plan Plan, replace bool) (Addition, error) {
	limit, err := readTimeout(installTimeoutVariable, defaultInstallTimeout)
	if err != nil {
		return Addition{}, err
	}
	unlock, err := c.lockFolder(ctx, plan.folder, limit)
	if err != nil {
		return Addition{}, err
	}
	defer unlock()
	if !plan.Laid() {
		if err := c.fill(ctx, plan); err != nil {
			_ = deleteInstallation(plan.folder) // Without its marker, what stays is never used.
			return Addition{}, err
		}
	}
	return c.store(ctx, plan.Definition, replace)
}

func (c *Catalog) fill(ctx context.Context, plan Plan) error {
	if err := deleteInstallation(plan.folder); err != nil {
		return c.file.inaccessible(err)
	}
	if err := os.MkdirAll(plan.folder, 0o700); err != nil {
		return c.file.inaccessible(err)
	}
	if plan.lay != nil {
		if err := plan.lay(ctx); err != nil {
			return err
		}
	} else if _, err := plan.step.run(ctx, c.packages(), reasonInstallFailed, defaultInstallTimeout); err != nil {
		return err
	} else if !plan.Definition.Stdio.Installed() {
		return noProgram(plan.Definition.PinnedSource(), filepath.Base(plan.Definition.Stdio.Program))
	}
	if err := os.WriteFile(filepath.Join(plan.folder, finishedMarker), nil, 0o600); err != nil {
		return c.file.inaccessible(err)
	}
	return nil
}

func deleteInstallation(folder string) error {
	_ = os.Remove(filepath.Join(folder, finishedMarker)) // First, in case the rest is cut short.
	return os.RemoveAll(folder)
}

// discardUnused deletes a tool's installation unless the catalog still names it.
// A failure costs only disk space, so it fails no command.
func (c *Catalog) discardUnused(ctx context.Context, tool Definition) {
	folder := cmp.Or(c.folderHolding(tool.Stdio.Program), c.folderHolding(tool.Stdio.Dir))
	if folder == "" {
		return
	}
	unlock, err := c.lockFolder(context.WithoutCancel(ctx), folder, time.Second)
	if err != nil {
		return // Whoever holds it is about to use it.
	}
	defer unlock()
	all, err := c.file.read()
	inside := func(path string) bool { return c.folderHolding(path) == folder }
	uses := func(d Definition) bool {
		return inside(d.Stdio.Program) || inside(d.Stdio.Dir) || slices.ContainsFunc(d.Stdio.Args, inside)
	}
	if err == nil && !slices.ContainsFunc(all, uses) {
		_ = deleteInstallation(folder)
	}
}

func (c *Catalog) lockFolder(ctx context.Context, folder string, patience time.Duration) (unlock func(), err error) {
	path := filepath.Join(c.packages(), "locks", filepath.Base(filepath.Dir(folder)), filepath.Base(folder))
	return filelock.Lock{Path: path, Guards: "the installation " + folder, Patience: patience, Code: exitcode.Conflict, Reason: "install_busy", Unusable: c.file.inaccessible}.Take(ctx)
}
