//go:build interop

package interop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/model/provider/providertest"
)

const (
	echoAgent = `id: echo
parametersMetadata:
  - {name: q, required: true}
  - {name: count, type: INTEGER, integerRange: {min: 1, max: 5}}
  - {name: tags, type: STRING_ARRAY}
  - {name: extra, type: JSON}
  - {name: scan, type: ASSET}
definition: {userPrompt: {template: "{{param.q}}"}, provider: {providerId: scripted}}
`
	writerAgent = `id: writer
definition:
  tools: [{toolKey: {integrationId: kit, id: write}}]
  provider: {providerId: openai, model: fake-model}
`
)

// serveEndpoints serves the agents echo and writer, and returns the workspace's address and a key.
func serveEndpoints(s *sandbox, replies ...providertest.Reply) (url, token string) {
	s.setenv("OPENAI_BASE_URL", providertest.Start(s.t, replies...).URL)
	s.setenv("OPENAI_API_KEY", "test-key")
	s.setenv("FRUXON_WORKSPACE", "local")
	s.fruxon(0, "tools", "add", "kit", "--command", build(s.t, "./interop/testdata/testserver"), "--args", "--log,"+filepath.Join(s.home, "writes"))
	s.fruxon(0, "apply", s.write("echo.agent.yaml", echoAgent))
	s.fruxon(0, "apply", s.write("writer.agent.yaml", writerAgent))
	var key struct{ Token string }
	s.fruxon(0, "serve", "bootstrap").decode(&key)
	url, _ = s.serveOnFreePort()
	return url + "/v1/tenants/team", key.Token
}

func (s *sandbox) serveOnFreePort() (url string, process *os.Process) {
	var start struct{ URL string }
	frames := s.write("serve.ndjson", "")
	cmd := s.server("sh", "-c", `exec "$0" serve --listen 127.0.0.1:0 >"$1"`, build(s.t, "./cmd/fruxon"), frames)
	serve(s.t, cmd, func() bool {
		first, err := os.ReadFile(frames)
		return err == nil && json.Unmarshal(first, &start) == nil
	})
	return start.URL, cmd.Process
}

func TestOpenAISDKTalksToAnAgent(t *testing.T) {
	t.Parallel()
	python := filepath.Join(pipInstall(t, "openai==3.76.1", "anthropic==2.25.0"), "python")
	write := func(text string) providertest.Reply {
		call := providertest.ToolCall{Name: "kit__write", Arguments: json.RawMessage(`{"text":"` + text + `"}`)}
		return providertest.Reply{Text: "One moment.", ToolCalls: []providertest.ToolCall{call}}
	}
	down := providertest.Reply{Status: 503, Headers: map[string]string{"Retry-After": "3600"}, Body: "{}"}
	s := newSandbox(t)
	url, token := serveEndpoints(s, write("first"), down, write("second"), down, providertest.Reply{Hang: true})
	cmd := s.command(python, filepath.Join(repository, "interop", "testdata", "openai_chat.py"))
	cmd.Env = append(cmd.Env, "OPENAI_BASE_URL="+url+"/openai", "OPENAI_API_KEY="+token)

	const want = `{"absent":404,"began":true,"broke":"server_error","failed":"server_error","models":["echo","writer"],` +
		`"refused":["n","unsupported_parameter"],"retrieved":"One","streamed":["Two","stop",true],"timedOut":"already_started","whole":"One"}`
	if got := strings.TrimSpace(s.run(0, cmd).stdout); got != want {
		t.Errorf("the SDK saw\n%s, want\n%s", got, want)
	}
	if runs := strings.Fields(s.fruxon(0, "agents", "executions", "list", "writer", "-o", "id").stdout); len(runs) != 3 {
		t.Errorf("three requests made the runs %v", runs)
	}
}

func TestInspectorCallsAServedAgent(t *testing.T) {
	t.Parallel()
	node := filepath.Join(condaInstall(t, "nodejs=24.16.0"), "node")
	inspector := filepath.Join(npmInstall(t, "@modelcontextprotocol/inspector@2.12.0"), "mcp-inspector")
	s := newSandbox(t)
	s.setenv("MCP_INSPECTOR_SECRET_STORE", "memory")
	url, token := serveEndpoints(s)
	team := object{"type": "http", "url": url + "/mcp", "headers": object{"Authorization": "Bearer " + token}}
	config := s.writeJSON("servers.json", object{"mcpServers": object{"team": team}})
	for _, era := range []string{"legacy", "modern"} {
		inspect := func(wantExit int, args ...string) string {
			t.Helper()
			all := append([]string{inspector, "--cli", "--config", config, "--server", "team", "--protocol-era", era}, args...)
			return s.run(wantExit, s.command(node, all...)).stdout
		}
		wantContains(t, inspect(0, "--method", "tools/list", "--strict"), `"name": "echo"`)
		call := []string{"--method", "tools/call", "--tool-name", "echo", "--tool-args-json"}
		wantContains(t, inspect(0, append(call, `{"q": "Hello", "count": 2}`)...), `"text": "Hello"`)
		wantContains(t, inspect(inspectorToolFailed, append(call, `{"q": "Hello", "count": 9}`)...), "count must be at most 5")
	}
}
