package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	engineRoom := []string{"fruxon/internal/server", "fruxon/internal/engine"}
	var above []string
	for _, folder := range []string{"agentmode", "api", "cli", "dev", "engine", "machine", "model", "ndjson", "project", "server", "tool"} {
		above = append(above, "fruxon/internal/"+folder)
	}
	type rule struct {
		from   string
		banned []string
		why    string
	}
	rules := []rule{
		{"fruxon/internal/cli", engineRoom, "a command reaches a workspace only through the API"},
		{"fruxon/internal/engine", []string{"database/sql", "net/http", "github.com/modelcontextprotocol"}, "the loop knows only a model, tools and a journal"},
		{"fruxon/internal/server/store/", []string{"fruxon/internal/server/store/", "fruxon/internal/server/runner"}, "stores do not know each other"},
		{"fruxon/internal/base/", above, "these parts know nothing of agents"},
		{"fruxon/internal/api/lint", engineRoom, "the lint runs with no workspace"},
		{"fruxon/cmd/fruxon", []string{"github.com/invopop", "fruxon/internal/model/provider/providertest"}, "the binary embeds its schemas, and holds no test code"},
	}
	for _, folder := range []string{"api", "engine", "model", "project", "server", "tool"} {
		rules = append(rules, rule{"fruxon/internal/" + folder, []string{"fruxon/internal/cli"}, "only commands know the command line"})
	}
	// The daemon takes its settings from cli/serve, and so depends on what that imports.
	daemonSettings := []string{"fruxon/internal/cli/serve", "fruxon/internal/cli/command", "fruxon/internal/cli/render"}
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
					// Every store uses db.
					shared := dependency == "fruxon/internal/server/store/db" && strings.HasPrefix(paths[0], "fruxon/internal/server/store/")
					settings := paths[0] == "fruxon/internal/server/daemon" && slices.Contains(daemonSettings, dependency)
					if strings.HasPrefix(dependency, banned) && !shared && !settings {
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
