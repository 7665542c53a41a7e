//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/mcp"
)

func TestOffersNameRealAndHarmlessThings(t *testing.T) {
	withheld := regexp.MustCompile(`^(tools (add|install|import|remove|secret|create|delete|lock|publish|market|find)|skills remove|keys|log|config|workspaces|whoami|serve|mcp|api|grants|init|doctor|participants|guides install|agents tests watch|agents budget (set|delete)|triggers (create|update))|configs`)
	offers := mcp.Offers()
	walk(cli.App("", nil).Describe().Commands, func(node command.Node) {
		offer, offered := offers[node.Path]
		if !offered {
			return
		}
		delete(offers, node.Path)
		if node.IsGroup || withheld.MatchString(node.Path) {
			t.Errorf("%s must not be offered", node.Path)
		}
		if offer.Body && !slices.Contains(offer.Flags, "file") {
			t.Errorf("%s takes a body, but no --file", node.Path)
		}
		for _, flag := range offer.Flags {
			real := slices.ContainsFunc(node.Options, func(option command.Parameter) bool { return option.Names[0] == "--"+flag })
			if !real || slices.Contains([]string{"yes", "force", "stdin", "edit", "relay", "keep", "respond-to"}, flag) {
				t.Errorf("%s --%s does not exist, or must not be offered", node.Path, flag)
			}
		}
	})
	for path := range offers {
		t.Errorf("%s is offered, and is no command", path)
	}
}

// mcpWire is a client that says exactly what a test wants.
type mcpWire struct {
	t      *testing.T
	work   string
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
}

func dialMCP(t *testing.T) *mcpWire {
	w := &mcpWire{t: t, work: t.TempDir()}
	run(t, w.work, nil, "init", "project")
	run(t, w.work, nil, "tools", "add", "kit", "--command", "testserver", "--args", "--log,"+filepath.Join(w.work, "writes"))
	w.server = exec.CommandContext(t.Context(), filepath.Join(programs, "fruxon"), "mcp", "serve", "--dir", "project")
	w.server.Dir, w.server.Env = w.work, environment(w.work)
	w.in, _ = w.server.StdinPipe()
	out, _ := w.server.StdoutPipe()
	if err := w.server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.server.Wait() }) // The test's context has killed it.
	w.out = bufio.NewReader(out)
	return w
}

const mcpMeta = `"_meta":{"progressToken":1,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"},"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`

func (w *mcpWire) send(method, params string) {
	fmt.Fprintf(w.in, `{"jsonrpc":"2.0","id":7,"method":%q,"params":{%s%s}}`+"\n", method, params, mcpMeta)
}

func (w *mcpWire) until(text string) string {
	w.t.Helper()
	for {
		line, err := w.out.ReadString('\n')
		if err != nil {
			w.t.Fatalf("waiting for %s: %v", text, err)
		}
		if strings.Contains(line, text) {
			return line
		}
	}
}

func (w *mcpWire) ask(method, params string) string {
	w.t.Helper()
	w.send(method, params)
	return w.until(`"id":7`)
}

func TestMCPDefinitionsStaySmall(t *testing.T) {
	t.Parallel()
	listed := dialMCP(t).ask("tools/list", "")
	if tools := strings.Count(listed, `"inputSchema"`); tools != 3 || len(listed) >= 2000 {
		t.Errorf("%d tools in %d bytes: %s", tools, len(listed), listed)
	}
}

func TestAnAnswerServesOneCallOnce(t *testing.T) {
	t.Parallel()
	w := dialMCP(t)
	write := func(text, state string) string {
		params := `"name":"run","arguments":{"command":"tools run","args":["kit","--tool","write","-p","text=` + text + `"]},`
		if state != "" {
			params += `"requestState":"` + state + `","inputResponses":{"confirm":{"action":"accept","content":{"confirm":true}}},`
		}
		return w.ask("tools/call", params)
	}
	question := func() string {
		var reply struct{ Result struct{ RequestState string } }
		if line := write("one", ""); json.Unmarshal([]byte(line), &reply) != nil || reply.Result.RequestState == "" {
			t.Fatalf("no question: %s", line)
		}
		return reply.Result.RequestState
	}
	state := question()
	for _, step := range []struct{ text, state, want string }{
		{"one", "made-up", "answer_spent"}, {"other", question(), "answer_spent"}, {"one", state, "succeeded"}, {"one", state, "answer_spent"},
	} {
		if got := write(step.text, step.state); !strings.Contains(got, step.want) {
			t.Errorf("%+v: %s", step, got)
		}
	}
	if written, _ := os.ReadFile(filepath.Join(w.work, "writes")); string(written) != "one\n" {
		t.Errorf("the tool wrote %q", written)
	}
}

func TestARunStopsWhenItsMCPClientLeavesOrCancels(t *testing.T) {
	t.Parallel()
	w := dialMCP(t)
	start := func() {
		w.send("tools/call", `"name":"run","arguments":{"command":"agents draft run","args":["assistant","--restore"],`+
			`"body":{"definition":{"mcpServers":["kit"],"provider":{"providerId":"scripted","script":[{"toolCalls":[{"name":"sleep","arguments":{"ms":600000}}]}]}}}},`)
		w.until("Calling sleep")
	}
	start()
	fmt.Fprintln(w.in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
	w.until(`"id":7`)
	start()
	w.in.Close()
	if err := w.server.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	if got := run(t, w.work, nil, "agents", "executions", "list", "assistant", "--origin", "TEST", "--jq", `map(.status) | join(" ")`).stdout; got != "CANCELLED CANCELLED\n" {
		t.Errorf("the runs are %q", got)
	}
}
