package install

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/tool/catalog"
)

// Carried is a server whose files came in an imported package.
type Carried struct {
	catalog.Proposal        // Its program and arguments may be paths in the package.
	Digest           string // Of the files.
	Has              func(path string) bool
	Write            func(folder string) error
	Dependencies     map[string]string // Version ranges, by npm package.
}

// PlanCarried plans a tool that runs from a copy of its package.
func (i Installer) PlanCarried(carried Carried) (Plan, error) {
	folder := filepath.Join(i.packages(), "import", strings.ReplaceAll(carried.Name, "/", "+")+"@"+carried.Digest[:16])
	copied := filepath.Join(folder, "package")
	// A relative path would name another file if the copy were lost, and the server started elsewhere.
	inCopy := func(word string) string {
		if carried.Has(word) {
			return filepath.Join(copied, word)
		}
		return word
	}
	definition, err := catalog.Define(carried.Proposal)
	if err != nil {
		return Plan{}, err
	}
	definition.Stdio = catalog.Command{Program: carried.Program, Args: slices.Clone(carried.Args), Dir: copied}
	if strings.Contains(carried.Program, "/") {
		definition.Stdio.Program = filepath.Join(copied, carried.Program)
	}
	for at, arg := range carried.Args {
		definition.Stdio.Args[at] = inCopy(arg)
	}
	plan := Plan{Definition: definition, folder: folder}
	if len(carried.Dependencies) > 0 {
		// npm runs a git dependency's scripts in spite of --ignore-scripts, so it gets no git and no shell.
		plan.step = installerCall{words: []string{
			"npm", "install", "--prefix", folder, "--ignore-scripts", "--git=" + os.DevNull, "--script-shell=" + os.DevNull, "--no-audit", "--no-fund", "--no-update-notifier",
		}}
		plan.Install = []string{plan.step.String()}
	}
	plan.lay = func(ctx context.Context) error {
		// The dependencies go above the copy, where node finds them and npm reads no .npmrc or lock file of the package.
		err := os.WriteFile(filepath.Join(folder, "package.json"), jsontext.Of(struct {
			Dependencies map[string]string `json:"dependencies,omitempty"`
		}{carried.Dependencies}), 0o600)
		if err == nil {
			err = carried.Write(copied)
		}
		if err != nil {
			return i.Catalog.Inaccessible(err)
		}
		if plan.Install != nil {
			_, err = plan.step.run(ctx, i.packages(), reasonInstallFailed, defaultInstallTimeout)
		}
		return err
	}
	return plan, nil
}

// Laid reports whether a plan has nothing left to put on disk.
func (p Plan) Laid() bool {
	_, err := os.Stat(filepath.Join(p.folder, finishedMarker))
	if p.lay != nil && err == nil {
		_, err = os.Stat(p.Definition.Stdio.Dir)
		return err == nil
	}
	return p.folder == "" || err == nil && p.Definition.Stdio.Installed()
}
