package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/server"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/gates"
	"fruxon/internal/server/store/keys"
	"fruxon/internal/server/store/memories"
	"fruxon/internal/server/store/runs"
)

// marker is in the content of every seeded row, and in no id.
const marker = "confidential"

// guarded is a server with two workspaces: team, which is stored as local, and other.
type guarded struct {
	*testing.T
	store        keys.Store
	routes       []server.Operation
	handler      http.Handler
	admin, other string
}

func newGuarded(t *testing.T) guarded {
	home, database := t.TempDir(), dbtest.Open(t)
	process := runs.NewOwner(filepath.Join(home, "owners"))
	t.Cleanup(func() { process.Close() })
	routes := server.New("test", server.NewApp(server.Options{Runs: runs.Store{DB: database, Owner: process}, Home: home, Getenv: func(string) string { return "" }}))
	g := guarded{T: t, store: keys.Store{DB: database}, routes: routes.Operations()}
	g.handler = server.Public(routes, g.store, strings.NewReplacer("local", "team").Replace)
	first, err := g.store.Bootstrap(t.Context(), "local", "ann")
	g.check(err)
	// The same user, so that only the workspace keeps them apart.
	second, err := g.store.Bootstrap(t.Context(), "other", "ann")
	g.check(err)
	g.admin, g.other = first.Token, second.Token
	return g
}

func (g guarded) check(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

// send gives a stream little time, as some never end.
func (g guarded) send(token, method, path, body string) *httptest.ResponseRecorder {
	limit := time.Minute
	if strings.HasSuffix(path, ":subscribe") || strings.HasSuffix(path, "/stream") || strings.HasSuffix(path, ":follow") {
		limit = time.Second
	}
	ctx, cancel := context.WithTimeout(g.Context(), limit)
	defer cancel()
	request, response := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body)), httptest.NewRecorder()
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if strings.HasSuffix(path, api.SendMCP.Path) {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
	}
	g.handler.ServeHTTP(response, request)
	return response
}

func (g guarded) expect(status int, token, method, path, body string) string {
	g.Helper()
	response := g.send(token, method, path, body)
	if response.Code != status {
		g.Errorf("%s %s: got %d, want %d: %s", method, path, response.Code, status, response.Body)
	}
	return response.Body.String()
}

func (g guarded) field(body, name string) string {
	g.Helper()
	found := regexp.MustCompile(`"` + name + `":"([^"]+)"`).FindStringSubmatch(body)
	if found == nil {
		g.Fatalf("no %s in %s", name, body)
	}
	return found[1]
}

const team = api.TenantPrefix + "team"

func (g guarded) key(wanted api.NewKey) string {
	wanted.Name = "test"
	body, err := json.Marshal(wanted)
	g.check(err)
	return g.field(g.expect(200, g.admin, "POST", team+"/tokens:generate", string(body)), "token")
}

// seed fills team, and returns a value for each field of a path.
func (g guarded) seed() map[string]string {
	write := func(method, path, body string) string {
		return g.expect(200, g.admin, method, team+path, strings.ReplaceAll(body, "MARK", marker))
	}
	const body = `{"definition": {"systemPrompt": {"template": "MARK"}, "userPrompt": {"template": "MARK"}, "provider": {"providerId": "scripted", "script": [{"text": "MARK"}]}}}`
	ids := map[string]string{"agent": "bot", "revision": "1", "gate": "gate1", "provider": "openai"}
	write("POST", "/agents", `{"id": "bot", "displayName": "MARK"}`)
	write("POST", "/agents/bot/revisions", body)
	write("PUT", "/agents/bot/revisions/1/draft", body)
	write("POST", "/agents/bot/revisions/1/draft:streamTest", "{}")
	ids["record"] = g.field(write("GET", "/agents/bot/executionRecords?origin=TEST", ""), "id")
	ids["participant"] = g.field(write("POST", "/participants", `{"kind": "PERSON", "displayName": "MARK"}`), "id")
	ids["trigger"] = g.field(write("POST", "/triggers", `{"kind": "WEBHOOK", "displayName": "MARK"}`), "id")
	ids["dataset"] = g.field(write("POST", "/evaluationDatasets", `{"name": "MARK", "samples": [{"text": "MARK"}]}`), "id")
	ids["key"] = g.field(write("POST", "/tokens:generate", `{"name": "MARK", "preset": "runner"}`), "id")
	g.check(gates.Open(g.Context(), g.store.DB, "local", api.Gate{
		ID: ids["gate"], Kind: api.ApprovalGate, Status: api.GatePending, AgentID: "bot", ExecutionRecordID: ids["record"], OutboundMessage: marker, CreatedAt: db.Now(), ExpiresAt: 2 * db.Now(),
	}))
	shelf := memories.Shelf{Store: memories.Store{DB: g.store.DB}, Workspace: "local", Agent: "bot", Realm: api.Realm(api.Production), Subject: "dana"}
	g.check(shelf.Write(g.Context(), api.Note{Title: "note", Content: marker}))
	ids["memory"] = shelf.IDOf("note")
	return ids
}

var pathField = regexp.MustCompile(`\{\w+\}`)

// fill puts seeded ids into a route's path, and 1 for any other field.
func fill(route api.Route, ids map[string]string) string {
	return pathField.ReplaceAllString(route.Expand(ids), "1")
}
