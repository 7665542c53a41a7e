package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	engineRoom := []string{"fruxon/internal/platform", "fruxon/internal/runner", "fruxon/internal/engine", "fruxon/internal/db", "fruxon/internal/server", "fruxon/internal/embedded"}
	rules := []struct {
		from   string
		banned []string
		why    string
	}{
		{"fruxon/internal/cli", engineRoom, "a command reaches a workspace only through the API"},
		{"fruxon/internal/engine", []string{"database/sql", "net/http", "github.com/modelcontextprotocol"}, "the loop knows only a model, tools and a journal"},
		{"fruxon/internal/platform/", []string{"fruxon/internal/platform/", "fruxon/internal/runner"}, "stores do not know each other"},
		{"fruxon/internal/lint", engineRoom, "the lint runs with no workspace"},
		{"fruxon/cmd/fruxon", []string{"github.com/invopop", "fruxon/internal/provider/providertest"}, "the binary embeds its schemas, and holds no test code"},
	}
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "fruxon/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range rules {
		applied := false
		for line := range strings.Lines(string(listed)) {
			paths := strings.Fields(line)
			if !strings.HasPrefix(paths[0], rule.from) {
				continue
			}
			applied = true
			for _, dependency := range paths[1:] {
				for _, banned := range rule.banned {
					if strings.HasPrefix(dependency, banned) {
						t.Errorf("%s depends on %s, but %s", paths[0], dependency, rule.why)
					}
				}
			}
		}
		if !applied {
			t.Errorf("no package is under %s", rule.from)
		}
	}
}
