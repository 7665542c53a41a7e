package python

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
	"fruxon/internal/tool/install"
)

// pipWithoutBuilds runs pip, and lets it start no program. With --only-binary alone,
// pip would still build a source archive that a wheel names by URL as its dependency.
const pipWithoutBuilds = `import runpy, sys
def refuse(event, _):
    if event == "subprocess.Popen":
        raise PermissionError("only wheels are installed, so nothing is built")
sys.addaudithook(refuse)
runpy.run_module("pip", run_name="__main__", alter_sys=True)`

// Install makes sure that the tool's packages are on this machine. They must have been approved.
func (h *Host) Install(ctx context.Context, tool Tool) error {
	_, err := h.packagesOf(ctx, tool)
	return err
}

// packagesOf gives the folder of the tool's packages, or "" if it has none. Tools with the same list share one.
func (h *Host) packagesOf(ctx context.Context, tool Tool) (string, error) {
	wanted := slices.Compact(slices.Sorted(slices.Values(tool.Descriptor.CodeTool.Packages)))
	if len(wanted) == 0 {
		return "", nil
	}
	python, err := h.interpreter(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(strings.Join(wanted, "\n")))
	name := python.Platform + "@" + hex.EncodeToString(sum[:16])
	folder := filepath.Join(h.home, "packages", "wheels", name)
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	release, err := filelock.Lock{
		Path: filepath.Join(h.home, "packages", "locks", "wheels", name), Guards: "these packages", Patience: 5 * time.Minute,
		Code: exitcode.Conflict, Reason: "install_busy", Unusable: func(cause error) error { return cause },
	}.Take(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	return folder, python.install(ctx, folder, wanted)
}

// install fills another folder first, so that one with the final name is always whole.
func (python *interpreter) install(ctx context.Context, folder string, wanted []string) error {
	partial := folder + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	pip := install.Fetcher{Dir: partial, Env: []string{"PIP_REQUIRE_VIRTUALENV=0", "PIP_USER=0"}, Words: append([]string{
		python.WithPip, "-I", "-c", pipWithoutBuilds, "install", "--target", partial, "--only-binary", ":all:",
		"--no-compile", "--no-input", "--quiet", "--disable-pip-version-check", "--",
	}, wanted...)}
	if _, err := pip.Run(ctx); err != nil {
		return err
	}
	return os.Rename(partial, folder)
}
