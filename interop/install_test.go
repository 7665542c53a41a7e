//go:build interop

package interop

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// The package managers keep the developer's environment, which says where their
// registries are. In return, npm and pip run no package's install script.

// npmInstall returns the node_modules/.bin of packages written as name@version.
func npmInstall(t *testing.T, packages ...string) string {
	t.Helper()
	prefix := cached(t, "npm", packages, func(prefix string) {
		args := []string{"install", "--prefix", prefix, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"}
		mustRun(t, exec.Command("npm", append(args, packages...)...))
	})
	return filepath.Join(prefix, "node_modules", ".bin")
}

// pipInstall returns the bin folder of a venv with packages written as name==version.
func pipInstall(t *testing.T, packages ...string) string {
	t.Helper()
	venv := cached(t, "venv", packages, func(venv string) {
		mustRun(t, exec.Command("python3", "-m", "venv", venv))
		args := []string{"install", "--only-binary", ":all:", "--no-input", "--disable-pip-version-check"}
		mustRun(t, exec.Command(filepath.Join(venv, "bin", "pip"), append(args, packages...)...))
	})
	return filepath.Join(venv, "bin")
}

// condaInstall returns the bin folder of conda-forge packages written as name=version.
func condaInstall(t *testing.T, packages ...string) string {
	t.Helper()
	prefix := cached(t, "conda", packages, func(prefix string) { condaInstallAt(t, prefix, packages...) })
	return filepath.Join(prefix, "bin")
}

func condaInstallAt(t *testing.T, prefix string, packages ...string) {
	t.Helper()
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.Command("micromamba", append(args, packages...)...)
	cmd.Env = append(os.Environ(), "MAMBA_ROOT_PREFIX="+filepath.Join(repository, ".cache", "mamba"), "MAMBA_REGISTER_ENVS=false")
	mustRun(t, cmd)
}

// Only one apt-get can run at a time.
var aptTurn sync.Mutex

// aptInstall installs Debian's packages, unless the programs are on PATH already.
func aptInstall(t *testing.T, programs []string, packages ...string) {
	t.Helper()
	aptTurn.Lock()
	defer aptTurn.Unlock()
	lacking := func(program string) bool { _, err := exec.LookPath(program); return err != nil }
	if !slices.ContainsFunc(programs, lacking) {
		return
	}
	mustRun(t, exec.Command("apt-get", "update"))
	install := exec.Command("apt-get", append([]string{"install", "--yes", "--no-install-recommends"}, packages...)...)
	install.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
	mustRun(t, install)
}

// cached returns a folder in .cache that is named after its inputs, and calls
// create if there is none yet. A venv cannot be renamed into place, so a marker
// tells a finished folder from an interrupted one.
func cached(t *testing.T, kind string, inputs []string, create func(dir string)) string {
	t.Helper()
	key := strings.Join(inputs, "\n")
	digest := sha256.Sum256([]byte(key))
	dir := filepath.Join(repository, ".cache", "interop", fmt.Sprintf("%s-%x", kind, digest[:6]))
	must(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	lock := flock.New(dir + ".lock")
	must(t, lock.Lock())
	defer lock.Close()

	marker := filepath.Join(dir, ".complete")
	if _, err := os.Stat(marker); err != nil {
		must(t, os.RemoveAll(dir))
		create(dir)
		must(t, os.WriteFile(marker, []byte(key), 0o644))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
