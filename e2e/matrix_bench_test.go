//go:build unix

package e2e

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
)

// bench is the workspace in which one kind of tool goes through the matrix, a cell at a time.
type bench struct {
	t       *testing.T
	dir     string
	url     string
	outside *hostedService // It plays every API and webhook.
	agents  []string

	agent string   // Of the cell at hand.
	shown []string // All that the cell has printed or captured.
}

func newBench(t *testing.T, kind toolKind) *bench {
	ok := []canned{{Text: "received"}}
	b := &bench{t: t, dir: t.TempDir()}
	b.outside = &hostedService{routes: map[string][]canned{"GET /pause": ok, "POST /refunds": ok, "POST /ops": ok}}
	server := httptest.NewServer(b.outside)
	t.Cleanup(server.Close)
	b.url = server.URL
	for _, policy := range policiesOf(kind) {
		for _, pauses := range []bool{false, true} {
			id := agentID(policy, pauses)
			b.agents = append(b.agents, id)
			b.write("agents/"+id+".agent.yaml", string(jsontext.Of(agentFile(kind, policy, pauses))))
		}
	}
	b.fruxon("integrations", "create", "--file", b.write("shop.yaml", "id: shop"))
	b.fruxon("tools", "create", "shop", "--file", b.write("pause.yaml", `{id: pause, descriptor: {apiTool: {url: "`+b.url+`/pause"}}}`))
	if kind.setUp != nil {
		kind.setUp(b)
	}
	b.fruxon("apply", "agents")
	return b
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) write(name, content string) string {
	path := filepath.Join(b.dir, name)
	b.check(os.MkdirAll(filepath.Dir(path), 0o700))
	b.check(os.WriteFile(path, []byte(content), 0o600))
	return name
}

// fruxon expects exit 0, and returns stdout.
func (b *bench) fruxon(args ...string) string {
	b.t.Helper()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(b.t.Context(), filepath.Join(programs, "fruxon"), args...)
	command.Dir, command.Stdout, command.Stderr = b.dir, &stdout, &stderr
	command.Env = append(environment(b.dir), "FRUXON_WORKSPACE=local")
	if err := command.Run(); err != nil {
		b.t.Fatalf("fruxon %s: %v\n%s%s", strings.Join(args, " "), err, &stderr, &stdout)
	}
	b.check(checkContract(args, 0, stdout.String(), stderr.String()))
	b.shown = append(b.shown, stdout.String(), stderr.String())
	return stdout.String()
}

func decode[T any](b *bench, text string) (value T) {
	b.t.Helper()
	b.check(json.Unmarshal([]byte(text), &value))
	return value
}

// capture makes a test of a run, and returns the run's last call.
func (b *bench) capture(record, name string) api.RecordedCall {
	b.fruxon("agents", "executions", "capture", b.agent, record, "--out", name+".test.yaml")
	scenario, err := document.Load(filepath.Join(b.dir, name+".test.yaml"))
	b.check(err)
	recording, err := document.Load(filepath.Join(b.dir, name+".recording.yaml"))
	b.check(err)
	b.shown = append(b.shown, string(scenario.JSON), string(recording.JSON))
	turns := decode[api.Recording](b, string(recording.JSON)).Runs[0].Turns
	return turns[len(turns)-2].ToolCalls[0]
}
