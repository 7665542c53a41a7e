package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	engineRoom := []string{"fruxon/internal/server", "fruxon/internal/engine"}
	// Every store is built on this one package.
	const database = "fruxon/internal/server/store/db"
	rules := []struct {
		from   string
		banned []string
		why    string
	}{
		{"fruxon/internal/cli", engineRoom, "a command reaches a workspace only through the API"},
		{"fruxon/internal/engine", []string{"database/sql", "net/http", "github.com/modelcontextprotocol"}, "the loop knows only a model, tools and a journal"},
		{"fruxon/internal/server/store/", []string{"fruxon/internal/server/store/", "fruxon/internal/server/runner"}, "stores do not know each other"},
		{"fruxon/internal/api/lint", engineRoom, "the lint runs with no workspace"},
		{"fruxon/cmd/fruxon", []string{"github.com/invopop", "fruxon/internal/model/provider/providertest"}, "the binary embeds its schemas, and holds no test code"},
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
			isStore := strings.HasPrefix(paths[0], "fruxon/internal/server/store/")
			for _, dependency := range paths[1:] {
				if isStore && dependency == database {
					continue
				}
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
