//go:build interop

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const actionlintPackage = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.7"

func TestActionlintAcceptsTheShownWorkflow(t *testing.T) {
	t.Parallel()
	bin := cached(t, "go", []string{actionlintPackage}, func(bin string) {
		install := exec.Command("go", "install", actionlintPackage)
		install.Env = append(os.Environ(), "GOBIN="+bin)
		mustRun(t, install)
	})
	lint := func(workflow string) ([]byte, error) {
		cmd := exec.Command(filepath.Join(bin, "actionlint"), "-")
		cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(workflow)
		return cmd.CombinedOutput()
	}
	workflow, err := os.ReadFile(filepath.Join(repository, "examples", "github", "agents.yml"))
	must(t, err)
	if output, err := lint(string(workflow)); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	if output, err := lint(strings.Replace(string(workflow), "runs-on", "runs-in", 1)); err == nil || !strings.Contains(string(output), "runs-in") {
		t.Errorf("a misspelt key was not reported: %v\n%s", err, output)
	}

	page, err := os.ReadFile(filepath.Join(repository, "docs", "ci.md"))
	must(t, err)
	if !strings.Contains(string(page), "```yaml\n"+string(workflow)+"```\n") {
		t.Error("docs/ci.md does not show examples/github/agents.yml as it is")
	}
}
