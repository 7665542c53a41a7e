//go:build interop

package interop

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fruxon/internal/model/provider/providertest"
)

// These tests run the blocks that e2e/how_to_test.go leaves out, because they need more than Go.

const shopAssistant = `id: assistant
parametersMetadata: [{name: user_query, required: true}]
definition:
  userPrompt: {template: "{{param.user_query}}"}
  tools: [{toolKey: {integrationId: kit, id: write}}]
  provider: {providerId: openai, model: fake-model}
`

func TestTheManualsPythonNeverRepeatsAWrite(t *testing.T) {
	t.Parallel()
	python := filepath.Join(pipInstall(t, "requests==2.32.5"), "python")
	write := providertest.Reply{ToolCalls: []providertest.ToolCall{{Name: "kit__write", Arguments: json.RawMessage(`{"text":"parcel"}`)}}}
	answer := providertest.Reply{Text: "It ships today."}
	down := providertest.Reply{Status: 503, Headers: map[string]string{"Retry-After": "3600"}, Body: "{}"}
	for name, c := range map[string]struct {
		replies            []providertest.Reply
		lost               int64
		wantExit, wantRuns int
		wantText           string
	}{
		"the first try works":            {replies: []providertest.Reply{write, answer}, wantRuns: 1, wantText: answer.Text},
		"the answer is lost":             {replies: []providertest.Reply{write, answer}, lost: 1, wantRuns: 1, wantText: answer.Text},
		"every answer is lost":           {replies: []providertest.Reply{write, answer}, lost: 3, wantExit: 1, wantRuns: 1, wantText: "RuntimeError"},
		"the model fails before a write": {replies: []providertest.Reply{down, write, answer}, wantRuns: 2, wantText: answer.Text},
		"the model fails after a write":  {replies: []providertest.Reply{write, down, write, answer}, wantExit: 1, wantRuns: 1, wantText: "RuntimeError"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			address, _ := serveEndpoints(s, c.replies...)
			s.fruxon(0, "apply", s.write("assistant.agent.yaml", shopAssistant))
			s.follow("docs/applications.md", "keys create")
			key, err := os.ReadFile(filepath.Join(s.home, "shop.key"))
			must(t, err)

			application := s.command(python, "-c", pageBlock(t, "docs/applications.md", "import os"))
			application.Env = append(application.Env, "FRUXON_BASE_URL="+losingAnswers(t, address, c.lost), "FRUXON_TOKEN="+strings.TrimSpace(string(key)))
			printed := s.run(c.wantExit, application)
			wantContains(t, printed.stdout+printed.stderr, c.wantText)

			runs := strings.Fields(s.fruxon(0, "agents", "executions", "list", "assistant", "-o", "id").stdout)
			writes, err := os.ReadFile(filepath.Join(s.home, "writes"))
			must(t, err)
			if len(runs) != c.wantRuns || strings.Count(string(writes), "parcel") != 1 {
				t.Errorf("got the runs %v and the writes %q, want %d and one", runs, writes, c.wantRuns)
			}
		})
	}
}

// losingAnswers returns the address of a proxy to a server. It passes every request on, but hangs up on the first callers.
func losingAnswers(t *testing.T, address string, lost int64) string {
	server, err := url.Parse(address)
	must(t, err)
	server.Path = ""
	forward := httputil.NewSingleHostReverseProxy(server)
	var requests atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= lost {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestTheManualsBackupOfSQLiteRestores(t *testing.T) {
	t.Parallel()
	aptInstall(t, []string{"sqlite3"}, "sqlite3")
	s := newSandbox(t)
	s.setenv("FRUXON_HOME", filepath.Join(s.home, ".fruxon"))
	s.backUpWhileServing("sqlite3 ")
	s.follow("docs/serve.md", "cp backup.db")
	s.wantOnlyWhatWasBackedUp()
}

func TestTheManualsBackupOfPostgresRestores(t *testing.T) {
	t.Parallel()
	database := newPostgres(t)
	mustRun(t, database.command("createdb", "--host", database.dir, "--username=fruxon", "restored"))
	s := newSandbox(t)
	s.setenv("PATH", filepath.Join(database.dir, "env", "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.setenv("FRUXON_DATABASE_URL", database.address("postgres"))
	s.setenv("EMPTY_DATABASE_URL", database.address("restored"))
	s.backUpWhileServing("pg_dump ")
	s.follow("docs/serve.md", "pg_restore ")
	s.setenv("FRUXON_DATABASE_URL", database.address("restored"))
	s.wantOnlyWhatWasBackedUp()
}

// backUpWhileServing makes one agent before the backup and one after it. It then kills the server, which leaves SQLite's second file.
func (s *sandbox) backUpWhileServing(block string) {
	var key struct{ Token string }
	s.fruxon(0, "serve", "bootstrap").decode(&key)
	s.setenv("FRUXON_WORKSPACE", "team")
	s.setenv("FRUXON_TOKEN", key.Token)
	server := s.startServer()
	s.fruxon(0, "apply", s.write("before.agent.yaml", "{id: before, definition: {provider: {providerId: scripted}}}"))
	s.follow("docs/serve.md", block)
	s.fruxon(0, "apply", s.write("after.agent.yaml", "{id: after, definition: {provider: {providerId: scripted}}}"))
	must(s.t, server.Kill())
	s.wantNoProcesses()
}

func (s *sandbox) wantOnlyWhatWasBackedUp() {
	s.startServer()
	if agents := strings.TrimSpace(s.fruxon(0, "agents", "list", "-o", "id").stdout); agents != "before" {
		s.t.Errorf("the restored workspace has the agents %q", agents)
	}
}

// startServer serves on a free port, and points the sandbox's later commands at it.
func (s *sandbox) startServer() *os.Process {
	address, process := s.serveOnFreePort()
	s.setenv("FRUXON_BASE_URL", address)
	return process
}

// follow runs the block of a page that holds text, with fruxon on the PATH.
func (s *sandbox) follow(page, text string) {
	s.t.Helper()
	programs := filepath.Dir(build(s.t, "./cmd/fruxon"))
	s.bash("PATH='" + programs + "':$PATH\n" + pageBlock(s.t, page, text))
}
