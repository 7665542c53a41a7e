//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// servedTeam is a workspace under fruxon serve, behind a proxy that notes each
// request that changes something. One client has it to itself.
type servedTeam struct {
	*sandbox
	client string
	values map[string]string // What $NAME stands for in a command line.

	mu     sync.Mutex
	writes []write
}

// write is a request that changes something, with its generated ids taken out.
type write struct {
	route string
	// fields has each value of its query, its If-Match and its JSON body, by path.
	fields map[string]string
}

// officialBin pins the official client, and the libraries that decide how it parses a command line.
func officialBin(t *testing.T) string {
	return pipInstall(t, "fruxon==2.0.2", "typer==0.29.5", "click==8.5.1")
}

var teamFiles = map[string]string{
	"echo.agent.yaml": `{id: echo, parametersMetadata: [{name: q, type: STRING, required: true}], definition: {userPrompt: {template: "{{param.q}}"},
  provider: {providerId: scripted, script: [text: Hello.]}}}`,
	"desk.agent.yaml": `{id: desk, definition: {memoryConfig: {enabled: true}, provider: {providerId: scripted, script: [
  toolCalls: [{name: memory_write, arguments: {title: Drink, content: Tea}}], toolCalls: [{name: ask, arguments: {to: Sage, question: Why}}], text: Noted.]}}}`,
	"clerk.agent.yaml": `{id: clerk, definition: {tools: [{toolKey: {integrationId: kit, id: write}, humanApproval: {}}],
  provider: {providerId: scripted, script: [toolCalls: [{name: write, arguments: {text: one}}], text: Written.]}}}`,
	// The official lint wants a provider config, which a scripted model cannot have. This body is never run.
	"body.json":             `{"definition": {"provider": {"providerId": "openai", "model": "any", "tenantConfigId": "00000000-0000-4000-8000-000000000000"}}}`,
	"ada.json":              `{"kind": "PERSON", "displayName": "Ada"}`,
	"sage.json":             `{"kind": "AI_AGENT", "displayName": "Sage", "relatedAgentId": "echo", "agentIds": ["desk"]}`,
	"capability.json":       `{"name": "refunds", "area": "billing", "description": "Money back"}`,
	"hook.json":             `{"kind": "WEBHOOK", "displayName": "Hook", "bindings": [{"agentId": "echo", "parameterMappings": [{"parameterName": "q", "kind": "LITERAL", "value": "Hi"}]}]}`,
	"pin.json":              `{"agentId": "desk", "capability": "refunds", "participantId": "Sage"}`,
	"shop.json":             `{"id": "custom_shop", "configMetadata": {"parametersMetadata": [{"name": "region"}]}}`,
	"order.json":            `{"id": "get_order", "displayName": "Get order", "descriptor": {"apiTool": {"url": "https://shop.example.com/{{region}}/order"}}}`,
	"changes.json":          `{"parameters": {"region": "us"}, "egressCountry": ""}`,
	"pack/refunds/SKILL.md": "---\nname: refunds\ndescription: Money back\n---\nLook the order up first.\n",
	"samples.csv":           "q,expected\nHi,Hello.\n",
	"desk.test.json": `{"agent": "desk", "steps": [{"turn": {"as": "tester", "text": "Hi"}}], "responders": [{"on": "consult", "answer": "Because."}],
  "expect": [{"reply_equals": "Noted."}, {"consulted": "Sage"}, {"tool_called": "memory_write"}, {"outcome": "replied"}]}`,
	// A stream that replayed the first turn would give the second no reply of its own, or answer its gate twice.
	"clerk.test.json": `{"agent": "clerk", "steps": [{"turn": {"as": "tester", "text": "One"}}, {"turn": {"as": "tester", "text": "Two"}}],
  "responders": [{"on": "approval", "decision": "reject"}], "expect": [{"tool_refused": "write"}, {"reply_contains": "Written"}]}`,
}

func newServedTeam(t *testing.T, client string) *servedTeam {
	t.Helper()
	team := &servedTeam{sandbox: newSandbox(t), client: client}
	for name, content := range teamFiles {
		team.write(name, content)
	}
	team.fruxon(0, "tools", "add", "kit", "--command", build(t, "./interop/testdata/testserver"))
	team.fruxon(0, "tools", "import", "pack", "--yes")
	for _, agent := range []string{"echo", "desk", "clerk"} {
		team.fruxon(0, "apply", agent+".agent.yaml")
	}
	var key struct{ Token string }
	team.fruxon(0, "keys", "create", "--name", "driver", "--preset", "admin").decode(&key)

	proxy := httptest.NewServer(team.recorder(team.startServer()))
	t.Cleanup(proxy.Close)
	team.values = map[string]string{"URL": proxy.URL, "TOKEN": key.Token}
	// Without these, the official client would reach its vendor, its registry and the keychain.
	team.env = append(team.env, "FRUXON_NO_TELEMETRY=1", "FRUXON_NO_UPDATE_CHECK=1", "FRUXON_NO_KEYRING=1",
		"FRUXON_BASE_URL="+proxy.URL, "FRUXON_WORKSPACE=team", "FRUXON_TOKEN="+key.Token)
	return team
}

func (team *servedTeam) startServer() *url.URL {
	// The shell parts the first frame from the log, and then becomes the server.
	cmd := team.server("sh", "-c", `exec "$0" serve --listen 127.0.0.1:0 >listening.json`, build(team.t, "./cmd/fruxon"))
	var listening struct{ URL string }
	serve(team.t, cmd, func() bool {
		content, _ := os.ReadFile(filepath.Join(team.home, "listening.json")) // It may not be there yet.
		first, _, _ := strings.Cut(string(content), "\n")
		return json.Unmarshal([]byte(first), &listening) == nil
	})
	address, err := url.Parse(listening.URL)
	must(team.t, err)
	return address
}

var generatedID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func (team *servedTeam) recorder(server *url.URL) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // A client that leaves a stream is no fault.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			body, _ := io.ReadAll(r.Body) // The server refuses one that is cut short.
			r.Body = io.NopCloser(bytes.NewReader(body))
			team.mu.Lock()
			team.writes = append(team.writes, writeOf(r, body))
			team.mu.Unlock()
		}
		proxy.ServeHTTP(w, r)
	})
}

func writeOf(r *http.Request, body []byte) write {
	w := write{route: r.Method + " " + generatedID.ReplaceAllString(r.URL.Path, "{id}"), fields: map[string]string{}}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		case object:
			for key, field := range value {
				walk(path+"."+key, field)
			}
		case nil:
		default:
			encoded, _ := json.Marshal(value) // It came from JSON.
			w.fields[path] = generatedID.ReplaceAllString(string(encoded), "{id}")
		}
	}
	var document any
	_ = json.Unmarshal(body, &document) // The server refuses one that is not JSON.
	walk("", document)
	for name, values := range r.URL.Query() {
		walk("?"+name, strings.Join(values, ","))
	}
	if version := r.Header.Get("If-Match"); version != "" {
		walk("If-Match", version)
	}
	return w
}

// takeWrites returns the writes since it was last called.
func (team *servedTeam) takeWrites() []write {
	team.mu.Lock()
	defer team.mu.Unlock()
	writes := team.writes
	team.writes = nil
	return writes
}
