//go:build interop

package interop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// inOwnNetwork runs its arguments with a loopback interface and no other, as the suite's servers listen on all.
const inOwnNetwork = `ip link set lo up && exec "$@"`

// The suite runs all its scenarios at once, and one measures a delay, so this test is not parallel.
func TestMCPConformance(t *testing.T) {
	node := filepath.Join(condaInstall(t, "nodejs=24.16.0"), "node")
	suite := filepath.Join(npmInstall(t, "@modelcontextprotocol/conformance@0.2.0-alpha.12"), "..", "@modelcontextprotocol", "conformance")
	python := strings.TrimSpace(mustRun(t, exec.Command("python3", "-c",
		"import sys; print(sys.executable)"))) // Not a version manager's shim.
	driver := python + " " + filepath.Join(repository, "interop", "testdata", "conformance_driver.py") + " " + build(t, "./cmd/fruxon")
	page, err := os.ReadFile(filepath.Join(repository, "docs", "tools.md"))
	must(t, err)

	for _, revision := range []string{"2026-07-28", "2025-11-25"} {
		t.Run(revision, func(t *testing.T) {
			var required struct{ Client []string }
			listed, err := os.ReadFile(filepath.Join(suite, "requirements", revision+".yaml"))
			must(t, err)
			must(t, yaml.Unmarshal(listed, &required))

			s := newSandbox(t)
			got := s.run(0, s.command("unshare", "--map-root-user", "--net", "sh", "-c", inOwnNetwork, "sh",
				node, filepath.Join(suite, "dist", "index.js"), "client", "--requirements", revision, "--command", driver, "--timeout", "150000"))
			// The suite's exit code overlooks warnings, and a scenario in which nothing was checked.
			for _, scenario := range append(required.Client, "auth/client-credentials-basic") {
				if !regexp.MustCompile(`(?m)^✓ ` + regexp.QuoteMeta(scenario) + `: [1-9]\d* passed, 0 failed$`).MatchString(got.stdout) {
					t.Errorf("%s did not pass", scenario)
				}
			}
			wantContains(t, string(page), fmt.Sprintf("| %s | %d of %[2]d |", revision, len(required.Client)))
			t.Log(got.stdout)
		})
	}
}
