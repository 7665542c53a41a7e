//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
)

const (
	poison = "bad\x1b]0;title\a\x1b[2J\r\b\x7f\u009b2J\u202e\u2067end"
	// shownPoison is a part of it as it must appear, in text and in JSON.
	shownPoison = `\u009b2J\u202e\u2067end`
)

// poisonedWorkspace has $P in all that a model, a tool or a teammate can write.
const poisonedWorkspace = `
P='bad\u001b]0;title\u0007\u001b[2J\r\b\u007f\u009b2J\u202e\u2067end'
fruxon init
fruxon tools add kit --command testserver --description "$POISON"
cat > desk.agent.yaml <<EOF
id: desk
displayName: "$P"
description: "$P"
parametersMetadata: [{name: question, description: "$P", defaultValue: "$P"}]
definition:
  "$P": unknown
  mcpServers: [kit]
  memoryConfig: {enabled: true}
  tools: [{toolKey: {integrationId: kit, id: sleep}, humanApproval: {}}]
  provider:
    providerId: scripted
    script:
      - text: "$P"
        toolCalls:
          - {name: echo, arguments: {text: "$P"}}
          - {name: fail, arguments: {text: "$P"}}
          - {name: "$P"}
          - {name: memory_write, arguments: {title: "$P", content: "$P"}}
      - toolCalls: [{name: sleep, arguments: {"$P": "$P"}}]
      - toolCalls: [{name: ask, arguments: {to: Dana, question: "$P"}}]
      - text: "$P"
EOF
fruxon apply desk.agent.yaml
echo '{"kind": "PERSON", "displayName": "Dana", "consultAllowed": true, "agentIds": ["desk"]}' | fruxon participants create --file -
printf '{"text": "%s", "expected": "%s"}' "$P" "$P" | fruxon datasets create samples --file -
printf '%s' "{name: \"$P\", agent: desk, steps: [turn: {text: \"$P\"}], expect: [reply_equals: other]}" > a.test.yaml
`

// screenOf runs a shell line as a person would, and fails if what it prints could drive their terminal.
func screenOf(t *testing.T, work string, env []string, line string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "bash", "-c", line)
	shell.Dir, shell.Env = work, env
	screen, _ := shell.CombinedOutput() // Failures are output too.
	if !utf8.Valid(screen) || strings.ContainsAny(string(screen), "\x1b\a\r\b\x7f\u009b\u202e\u2067") {
		t.Errorf("%s printed %q", line, screen)
	}
	return string(screen)
}

func TestNoCommandPassesOnEscapes(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	env := slices.Concat(environment(work), loopbackOnly(t), []string{"FRUXON_AGENT_MODE=0", "POISON=" + poison})
	if screen := screenOf(t, work, env, "set -e"+poisonedWorkspace+"echo ready"); !strings.HasSuffix(screen, "ready\n") {
		t.Fatal(screen)
	}
	shows := func(line string) {
		t.Helper()
		if screen := screenOf(t, work, env, line); !strings.Contains(screen, shownPoison) {
			t.Errorf("%s did not show the text at all:\n%s", line, screen)
		}
	}
	first := func(list string) string { return `"$(fruxon agents ` + list + ` -o id | head -n 1)"` }
	shows("fruxon agents draft run desk")
	shows("fruxon agents approvals respond desk " + first("approvals list desk") + " --approve --yes")
	shows("fruxon agents consults list desk")
	shows("fruxon agents consults answer desk " + first("consults list desk") + ` --text "$POISON" --yes`)
	finished := strings.TrimSpace(screenOf(t, work, env, "echo "+first("executions list desk --origin TEST")))
	shows("fruxon agents draft run desk -o json --debug")
	shows(`S=` + first("sandbox open desk") + `; fruxon agents sandbox turn "$S" --text "$POISON"; fruxon agents sandbox stream "$S"`)
	shows("fruxon agents sandbox test a.test.yaml --live")
	shows("fruxon agents draft validate --file desk.agent.yaml")
	shows(`fruxon tools run kit --tool crash -p text="$POISON"; fruxon tools run kit --tool refuse -p text="$POISON"`)

	arguments := map[string]string{
		"agent": "desk", "record_id": finished, "session_id": first("tests list desk"), "id": first("approvals list desk"), "topic": first("topics list desk"),
		"memory": first("memory list desk"), "dataset": "samples", "participant": "Dana", "name": "kit",
	}
	// These never end, or ask a registry or a relay.
	left := []string{"agents tests watch", "agents sandbox stream", "tools find", "tools market"}
	var showing []string
	walk(cli.App("", nil).Describe().Commands, func(node command.Node) {
		if node.Effect != command.Read || slices.Contains(left, node.Path) {
			return
		}
		line := "fruxon " + node.Path
		for _, argument := range node.Arguments {
			if known, found := arguments[argument.Name]; argument.Required && found {
				line += " " + known
			} else if argument.Required {
				line += ` "$POISON"`
			}
		}
		if strings.Contains(screenOf(t, work, env, line), shownPoison) {
			showing = append(showing, node.Path)
		}
	})
	for _, path := range []string{"agents get", "agents schema", "agents executions trace", "agents executions result", "agents approvals get", "agents topics messages", "agents memory get", "datasets get", "tools get"} {
		if !slices.Contains(showing, path) {
			t.Errorf("the text never reached %s, only %q", path, showing)
		}
	}
}

// The guard is on the writers that the command layer hands out, so nothing may go around them.
func TestOnlyTheCommandLayerHoldsTheTerminal(t *testing.T) {
	direct := regexp.MustCompile(`os\.Std(out|err)\b|fmt\.Print|\blog\.(Print|Fatal)|slog\.(Debug|Info|Warn|Error|Default)\(`)
	// These write to a pipe of their parent's.
	children := []string{"machine/keychain/helper.go", "server/embedded/worker.go", "tool/confine/helper.go", "tool/mcp/testserver/"}
	internal := os.DirFS(filepath.Join(root, "internal"))
	err := fs.WalkDir(internal, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || slices.ContainsFunc(children, func(child string) bool { return strings.HasPrefix(path, child) }) {
			return err
		}
		source, err := fs.ReadFile(internal, path)
		if found := direct.Find(source); found != nil && !strings.Contains("\n"+string(source), "\npackage main\n") {
			t.Errorf("%s uses %s", path, found)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
