package install

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/source"
)

// packageManager is the user's own program for one scheme.
type packageManager struct {
	resolve func(ctx context.Context, dir string, spec source.Spec) (release, error)
	install func(folder string, pinned source.Spec, scripts bool) installerCall
}

// release is one version of a package, and its program's place in an installation.
type release struct {
	version, executable, windowsSuffix string
}

func (r release) program(folder string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(folder, r.executable+r.windowsSuffix)
	}
	return filepath.Join(folder, r.executable)
}

func managerOf(scheme source.Scheme) packageManager {
	switch scheme {
	case source.NPM:
		return packageManager{resolveWithNPM, installWithNPM}
	case source.UVX:
		return packageManager{resolveWithUV, installWithUV}
	}
	return packageManager{resolveWithPip, installWithPipx}
}

func resolveWithNPM(ctx context.Context, dir string, spec source.Spec) (release, error) {
	wanted := spec.Package + "@latest"
	if spec.Version != "" {
		wanted = spec.Package + "@" + spec.Version
	}
	view := installerCall{words: []string{"npm", "view", "--prefix", dir, "--json", "--no-update-notifier", wanted}}
	answer, err := view.run(ctx, dir, reasonResolveFailed, resolveTimeout)
	if err != nil {
		return release{}, err
	}
	type manifest struct {
		Version string          `json:"version"`
		Bin     json.RawMessage `json:"bin"`
	}
	// npm prints one object or a list of them, and nothing for a version that does not exist.
	manifests := make([]manifest, 1)
	if json.Unmarshal(answer, &manifests[0]) != nil {
		_ = json.Unmarshal(answer, &manifests)
	}
	if len(manifests) == 0 || manifests[0].Version == "" {
		return release{}, noSuchPackage("npm knows no " + wanted + ".")
	}
	name := npmProgram(spec.Package, manifests[0].Bin)
	if name == "" {
		return release{}, noProgram(spec.String(), path.Base(spec.Package))
	}
	return release{manifests[0].Version, filepath.Join("node_modules", ".bin", name), ".cmd"}, nil
}

// npmProgram chooses as npx does: the only program, or the one named after the package.
func npmProgram(pkg string, bin json.RawMessage) string {
	var only string
	var programs map[string]string
	if json.Unmarshal(bin, &only) == nil && only != "" {
		return path.Base(pkg)
	}
	_ = json.Unmarshal(bin, &programs)
	if programs[path.Base(pkg)] != "" {
		return path.Base(pkg)
	}
	if len(slices.Compact(slices.Sorted(maps.Values(programs)))) != 1 {
		return ""
	}
	name := path.Base(slices.Sorted(maps.Keys(programs))[0])
	if !regexp.MustCompile(`^[\w-][\w.-]*$`).MatchString(name) {
		return ""
	}
	return name
}

func installWithNPM(folder string, pinned source.Spec, scripts bool) installerCall {
	choice := "--ignore-scripts"
	if scripts {
		choice += "=false"
	}
	return installerCall{words: []string{
		"npm", "install", "--prefix", folder, "--save-exact", choice, "--no-audit", "--no-fund", "--no-update-notifier", pinned.Package + "@" + pinned.Version,
	}}
}

func requirement(spec source.Spec) string {
	if spec.Version == "" {
		return spec.Package
	}
	return spec.Package + "==" + spec.Version
}

func pythonRelease(spec source.Spec, version string) release {
	return release{version, filepath.Join("bin", spec.Package), ".exe"}
}

// resolveWithUV, like resolveWithPip, looks only at wheels: reading a source
// distribution's version runs its build script.
func resolveWithUV(ctx context.Context, dir string, spec source.Spec) (release, error) {
	scratch, err := os.MkdirTemp("", "fruxon-resolve-")
	if err != nil {
		return release{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	wanted := filepath.Join(scratch, "requirements.in")
	if err := os.WriteFile(wanted, []byte(requirement(spec)+"\n"), 0o600); err != nil {
		return release{}, err
	}
	compile := installerCall{words: []string{"uv", "pip", "compile", "--no-deps", "--no-build", "--no-header", "--no-annotate", "--color", "never", wanted}}
	answer, err := compile.run(ctx, dir, reasonResolveFailed, resolveTimeout)
	for _, word := range strings.Fields(string(answer)) {
		if _, version, pinned := strings.Cut(word, "=="); pinned {
			return pythonRelease(spec, version), err
		}
	}
	return release{}, err
}

func installWithUV(folder string, pinned source.Spec, scripts bool) installerCall {
	words := []string{"uv", "tool", "install"}
	if !scripts {
		words = append(words, "--no-build")
	}
	return installerCall{
		env:   []string{"UV_TOOL_DIR=" + filepath.Join(folder, "tools"), "UV_TOOL_BIN_DIR=" + filepath.Join(folder, "bin")},
		words: append(words, requirement(pinned)),
	}
}

// resolveWithPip serves pipx, which has no such query, and installs with pip's settings.
func resolveWithPip(ctx context.Context, dir string, spec source.Spec) (release, error) {
	pip := []string{"python3", "-m", "pip"}
	for _, name := range []string{"pip", "pip3"} {
		if _, err := exec.LookPath(name); err == nil {
			pip = []string{name}
		}
	}
	dryRun := installerCall{env: []string{"PIP_REQUIRE_VIRTUALENV=0"}, words: append(pip,
		"install", "--dry-run", "--report", "-", "--quiet", "--no-deps", "--ignore-installed", "--only-binary", ":all:",
		"--no-input", "--disable-pip-version-check", requirement(spec))}
	answer, err := dryRun.run(ctx, dir, reasonResolveFailed, resolveTimeout)
	var report struct {
		Install []struct {
			Metadata struct {
				Version string `json:"version"`
			} `json:"metadata"`
		} `json:"install"`
	}
	if json.Unmarshal(answer, &report) != nil || len(report.Install) != 1 {
		return release{}, err
	}
	return pythonRelease(spec, report.Install[0].Metadata.Version), err
}

func installWithPipx(folder string, pinned source.Spec, scripts bool) installerCall {
	words := []string{"pipx", "install"}
	if !scripts {
		words = append(words, "--pip-args=--only-binary=:all:")
	}
	return installerCall{
		env:   []string{"PIPX_HOME=" + folder, "PIPX_BIN_DIR=" + filepath.Join(folder, "bin"), "PIPX_MAN_DIR=" + filepath.Join(folder, "man")},
		words: append(words, requirement(pinned)),
	}
}

func noSuchPackage(message string) error {
	return exitcode.New(exitcode.NotFound, "no_such_package", "%s", message).
		WithHint("Check the name, the version and the package manager's registry settings. A Python package needs a wheel.")
}

func noProgram(spec, name string) error {
	return exitcode.New(exitcode.Validation, "no_program", "%s has no program named %s.", spec, name).
		WithHint("Install it yourself, and name its server with: fruxon tools add <name> --command <program>")
}
