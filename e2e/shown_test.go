//go:build unix

package e2e

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/guides"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

// These tests run every command that users are shown, in bash with set -e.
//
//   - A document's sh blocks run in order, in one shell and an empty folder.
//   - A command's examples run in order, in a copy of the fixture, after its lines in exampleSetUp.
//   - A line that must fail ends with "# exit N". Lines that start with make or go build are not run.
//   - The README's bash blocks install fruxon, and interop/release_test.go runs them.

// exampleFixture prepares the folder of every example. What it writes to .variables is set in each.
const exampleFixture = `
fruxon init .
echo 'definition: {provider: {providerId: openai, model: fake-model}}' > live.yaml
OPENAI_BASE_URL=$OPENAI_BASE_URL/nowhere fruxon agents draft run assistant --file live.yaml --restore # exit 11
FAILED_RECORD=$(fruxon agents executions list assistant --origin TEST -n 1 -o id)
echo 'Be kind.' >> prompt.md
fruxon agents draft push assistant --file assistant.agent.yaml
echo 'Be exact.' >> prompt.md
fruxon agents draft push assistant
RECORD=$(fruxon agents draft run assistant -p user_query=Hello -o id)
SESSION=$(fruxon agents executions get assistant "$RECORD" --jq .sessionId)
declare -p RECORD SESSION FAILED_RECORD > .variables
`

const (
	withBudget    = `fruxon agents budget set assistant --origin TEST --amount 5`
	withWorkspace = `fruxon serve bootstrap --name acme --database team.db`
	withGateway   = `export GATEWAY_KEY=gateway-key
fruxon llm-providers configs create openai --name gateway --address "$OPENAI_BASE_URL" --key-env GATEWAY_KEY`
	// The time limit ends the worker if the example does not.
	withRunningRecord = `fruxon tools add kit --command testserver
echo 'definition: {mcpServers: [kit], provider: {providerId: scripted, script: [toolCalls: [{name: sleep, arguments: {ms: 60000}}]]}}' > slow.yaml
RUNNING_RECORD=$(fruxon agents draft run assistant --file slow.yaml --restore --detach --timeout 10 -o id)`
)

// exampleSetUp holds what a command's examples need beyond the fixture, by its path.
var exampleSetUp = map[string]string{
	"agents budget delete":         withBudget,
	"agents budget get":            withBudget,
	"agents draft redo":            `fruxon agents draft undo assistant`,
	"agents executions cancel":     withRunningRecord,
	"llm-providers configs delete": withGateway,
	"llm-providers configs test":   withGateway,
	"serve allow":                  withWorkspace,
	"serve allowances":             withWorkspace,
	"serve disallow":               withWorkspace + "\nfruxon serve allow --name acme --database team.db --tool kit",
	"tools add":                    `ln -s "$(command -v orders-server)" .`,
	"tools remove":                 `fruxon tools add orders --command orders-server`,
	"tools secret set":             "fruxon tools add search --command testserver --env SEARCH_KEY\necho example-key > key.txt",
}

func TestShownInExamples(t *testing.T) {
	t.Parallel()
	fixture := t.TempDir()
	runShown(t, fixture, exampleFixture)
	unused := maps.Clone(exampleSetUp)
	walk(cli.App("", nil).Describe().Commands, func(node command.Node) {
		if node.IsGroup {
			return
		}
		delete(unused, node.Path)
		t.Run(node.Path, func(t *testing.T) {
			t.Parallel()
			work := t.TempDir()
			// cp keeps the modes of the state folder, which os.CopyFS does not.
			if output, err := exec.Command("cp", "-Rp", fixture+"/.", work).CombinedOutput(); err != nil {
				t.Fatalf("copying the fixture: %v: %s", err, output)
			}
			runShown(t, work, strings.Join(append([]string{"source .variables", exampleSetUp[node.Path]}, node.Examples...), "\n"))
		})
	})
	for path := range unused {
		t.Errorf("exampleSetUp names %q, which is no command", path)
	}
}

func TestShownInDocuments(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	all, err := guides.All()
	if err != nil {
		t.Fatal(err)
	}
	documents := map[string]string{"README.md": string(readme)}
	for _, guide := range all {
		documents[guide.ID] = guide.Content
	}
	for name, markdown := range documents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shown, prose := splitMarkdown(t, markdown)
			if !showsCommand.MatchString(shown) {
				t.Fatal("no sh block runs fruxon")
			}
			checkMentions(t, prose)
			runShown(t, t.TempDir(), shown)
		})
	}
}

var (
	showsCommand = regexp.MustCompile(`(?m)(^\s*|[$|&;] |\()fruxon [a-z-]`)
	mention      = regexp.MustCompile("`fruxon ([^`]+)`")
	wantsExit    = regexp.MustCompile(`\s# exit (\d+)$`)
	opensHeredoc = regexp.MustCompile(`(?:^|[^<])<<\s*['"]?(\w+)`)
	buildsSource = regexp.MustCompile(`^(make|go build)(\s|$)`)
)

// splitMarkdown returns the lines of the sh blocks, and those outside any block.
func splitMarkdown(t *testing.T, markdown string) (shown, prose string) {
	language, fenced := "", false
	for line := range strings.Lines(markdown) {
		switch info, isFence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case isFence:
			language, fenced = info, !fenced
		case !fenced:
			prose += line
		case language == "sh":
			shown += line
		case showsCommand.MatchString(line):
			t.Errorf("a command is in a block that is not sh, so it would never be run: %s", line)
		}
	}
	return shown, prose
}

// checkMentions covers the commands inside sentences, which hold placeholders and cannot be run.
func checkMentions(t *testing.T, prose string) {
	tree := cli.App("", nil).Describe()
	for _, found := range mention.FindAllStringSubmatch(prose, -1) {
		node := command.Node{IsGroup: true, Subcommands: tree.Commands}
		for word := range strings.FieldsSeq(found[1]) {
			known := true
			if strings.HasPrefix(word, "-") {
				known = slices.ContainsFunc(slices.Concat(node.Options, tree.GlobalOptions), func(option command.Parameter) bool { return slices.Contains(option.Names, word) })
			} else if node.IsGroup {
				at := slices.IndexFunc(node.Subcommands, func(child command.Node) bool { return child.Name == word })
				if known = at >= 0; known {
					node = node.Subcommands[at]
				}
			}
			if !known {
				t.Errorf("%s: there is no %s", found[0], word)
			}
		}
	}
}

// shownScript turns shown lines into a script that stops at the first unexpected exit code.
func shownScript(t *testing.T, shown string) string {
	script := []string{"set -eEo pipefail", `trap 'echo "exit $? from: $BASH_COMMAND" >&2' ERR`}
	heredoc := ""
	for line := range strings.SplitSeq(shown, "\n") {
		opened, wanted := opensHeredoc.FindStringSubmatch(line), wantsExit.FindStringSubmatch(line)
		switch {
		case heredoc != "":
			if line == heredoc {
				heredoc = ""
			}
		case opened != nil:
			heredoc = opened[1]
		case buildsSource.MatchString(line) && !showsCommand.MatchString(line):
			t.Logf("not run: %s", line)
			continue
		case wanted != nil:
			line = fmt.Sprintf("code=0; { %s\n} || code=$?; [ $code = %s ] || { echo \"exit $code, want %[2]s\" >&2; exit 1; }", line, wanted[1])
		case strings.Contains(line, "&&") && showsCommand.MatchString(line):
			t.Errorf("set -e misses a failure before &&, so give each command a line: %s", line)
		}
		script = append(script, line)
	}
	if heredoc != "" {
		t.Errorf("no line %s ends a heredoc", heredoc)
	}
	return strings.Join(script, "\n")
}

func runShown(t *testing.T, work, shown string) {
	t.Helper()
	if output, err := tryShown(t, work, shown); err != nil {
		t.Fatalf("%v\n%s", err, output[max(0, len(output)-3000):])
	}
}

func tryShown(t *testing.T, work, shown string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-vc", shownScript(t, shown))
	shell.Dir, shell.Env, shell.WaitDelay = work, append(environment(work), loopbackOnly(t)...), time.Second
	return shell.CombinedOutput()
}

// loopbackOnly points every provider at a fake model, and all other requests at a proxy that fails the test.
func loopbackOnly(t *testing.T) []string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		t.Errorf("a command tried to reach %s", request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	variables, model := []string{"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}, providertest.Start(t)
	variables = append(variables, "WIKI_URL="+startWiki(t).URL+"/mcp")
	for _, info := range provider.All() {
		if info.ID != provider.Scripted {
			variables = append(variables, info.BaseURLVariable+"="+model.URL, info.KeyVariable+"=key-of-"+info.ID+"-0123456789")
		}
	}
	return variables
}

func TestShownLinesAreHeldToTheirExitCode(t *testing.T) {
	t.Parallel()
	for shown, passes := range map[string]bool{
		"fruxon agents list # exit 10":          true,
		"fruxon agents list # exit 11":          false,
		"fruxon tools list # exit 10":           false,
		"fruxon agents list\nfruxon tools list": false,
		"fruxon agents list | cat":              false,
		"AGENTS=$(fruxon agents list)":          false,
		"make nothing\ncat > file <<'EOF'\nmake it # exit 3\nEOF\ngrep -qx 'make it # exit 3' file": true,
	} {
		if output, err := tryShown(t, t.TempDir(), shown); (err == nil) != passes {
			t.Errorf("%q: %v\n%s", shown, err, output)
		}
	}
}
