package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/server"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/runs"
)

const caller, colleague = "cal", "col"

// shop is a workspace with one API tool, which counts its calls.
type shop struct {
	guarded
	app      *server.App
	calls    *atomic.Int64
	agents   *atomic.Int64
	keys     map[string]string // The caller's, by preset.
	builders map[string]string // By user.
	dataset  string
}

func newShop(t *testing.T) shop {
	s := shop{calls: new(atomic.Int64), agents: new(atomic.Int64), keys: map[string]string{}}
	tool := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.calls.Add(1) }))
	t.Cleanup(tool.Close)
	home := t.TempDir()
	process := runs.NewOwner(filepath.Join(home, "owners"))
	t.Cleanup(process.Close)
	// It is not Served, so each request returns only once its run has ended or paused.
	s.app = server.NewApp(server.Options{
		Runs: runs.Store{DB: dbtest.Open(t), Owner: process}, Home: home, Getenv: func(string) string { return "" },
	})
	s.guarded = guarded{T: t, store: s.app.Stores.Keys}
	s.handler = server.Public(server.New("test", s.app), s.store, strings.NewReplacer("local", "team").Replace)
	first, err := s.store.Bootstrap(t.Context(), "local", "ann")
	s.check(err)
	s.admin = first.Token
	for preset := range api.Presets() {
		s.keys[preset] = s.key(api.NewKey{Preset: preset, User: caller})
	}
	s.builders = map[string]string{caller: s.keys["builder"], colleague: s.key(api.NewKey{Preset: "builder", User: colleague})}
	s.do(s.admin, "POST", "/integrations", `{"id": "shop"}`)
	// A GET, as an evaluation holds back whatever may write.
	s.do(s.admin, "POST", "/integrations/shop/tools", `{"id": "look", "descriptor": {"apiTool": {"httpMethod": "GET", "url": "`+tool.URL+`"}}}`)
	s.dataset = s.field(s.do(s.admin, "POST", "/evaluationDatasets", `{"name": "one", "samples": [{"text": "Go", "expected": "Done"}]}`), "id")
	return s
}

// do sends a request that must succeed.
func (s shop) do(token, method, path, body string) string {
	s.Helper()
	response := s.send(token, method, team+path, body)
	if response.Code >= http.StatusBadRequest {
		s.Fatalf("%s %s: %d %s", method, path, response.Code, response.Body)
	}
	return response.Body.String()
}

// opening is what a body does before it calls the tool.
type opening int

const (
	callAtOnce opening = iota
	askFirst
	needApproval
)

const askTurn = `{"toolCalls": [{"name": "ask", "arguments": {"question": "May I?"}}]}`

func (o opening) body() string {
	var turn, gate string
	switch o {
	case askFirst:
		turn = askTurn + ","
	case needApproval:
		gate = `, "humanApproval": {}`
	}
	return scripted(turn+`{"toolCalls": [{"name": "shop__look"}]}`, `{"toolKey": {"integrationId": "shop", "id": "look"}`+gate+`}`)
}

func scripted(turns, tools string) string {
	return `{"definition": {"userPrompt": {"template": "Go"}, "tools": [` + tools + `],
		"provider": {"providerId": "scripted", "script": [` + turns + `, {"text": "Done"}]}}}`
}

// cell is one combination, with an agent of its own.
type cell struct {
	shop
	agent string
	first opening
	token string            // The key under test.
	ids   map[string]string // The fields of the route's path.
}

// request is the body of the request under test, and what follows if that is accepted.
type request struct {
	body string
	then func(response string)
}

func (s shop) newCell(t *testing.T, owner string, first opening) cell {
	s.T = t
	c := cell{shop: s, agent: fmt.Sprint("agent", s.agents.Add(1)), first: first}
	c.ids = map[string]string{"agent": c.agent, "revision": "1"}
	for user := range s.builders {
		c.do(c.admin, "PUT", "/grants", fmt.Sprintf(`{"kind": %q, "subject": "shop", "user": %q}`, api.ToolGrant, user))
	}
	c.do(s.builders[owner], "POST", "/agents", `{"id": "`+c.agent+`", "respondTo": "anyone"}`)
	c.deploy(s.builders[owner], c.agent, 1, first.body())
	if first == askFirst {
		c.do(c.admin, "POST", "/participants", fmt.Sprintf(`{"displayName": %q, "consultAllowed": true, "agentIds": [%[1]q]}`, c.agent))
	}
	return c
}

func (c cell) deploy(token, agent string, revision int, body string) {
	c.do(token, "POST", "/agents/"+agent+"/revisions", body)
	c.do(token, "POST", fmt.Sprintf("/agents/%s/revisions/%d:deploy", agent, revision), "")
}

// take withdraws whatever the standing lacks.
func (c cell) take(s standing) {
	if !s.admitted {
		c.do(c.admin, "PUT", "/agents/"+c.agent, `{"respondTo": "owner"}`)
	}
	if !s.callerGranted {
		c.do(c.admin, "DELETE", "/grants?kind="+api.ToolGrant+"&subject=shop&user="+caller, "")
	}
}

// build acts as the caller, with a builder's key.
func (c cell) build(method, path, body string) string {
	c.Helper()
	return c.do(c.builders[caller], method, path, body)
}

func plain(body string) func(cell) request {
	return func(cell) request { return request{body: body} }
}

// naming is for a route whose body names the agent.
func naming(format string) func(cell) request {
	return func(c cell) request { return request{body: fmt.Sprintf(format, c.agent)} }
}

func drafted(next func(cell) request) func(cell) request {
	return func(c cell) request {
		c.build("PUT", api.Route(api.PutDraft).Expand(c.ids), c.first.body())
		return next(c)
	}
}

func replaced(next func(cell) request) func(cell) request {
	return func(c cell) request {
		asked := next(c)
		c.deploy(c.admin, c.agent, 2, needApproval.body())
		return asked
	}
}

func sandboxed(next func(cell) request) func(cell) request {
	return func(c cell) request {
		c.ids["session"] = c.field(c.build("POST", "/fruxon/sessions", `{"agentId": "`+c.ids["agent"]+`"}`), "sessionId")
		return next(c)
	}
}

// consulted aims the request at an agent of the caller's, which asks the cell's.
func consulted(next func(cell) request) func(cell) request {
	return func(c cell) request {
		asker := c.agent + "asker"
		c.build("POST", "/agents", `{"id": "`+asker+`"}`)
		c.deploy(c.builders[caller], asker, 1, scripted(askTurn, ""))
		c.build("POST", "/participants", fmt.Sprintf(`{"displayName": %q, "relatedAgentId": %[1]q, "agentIds": [%q]}`, c.agent, asker))
		c.ids["agent"] = asker
		return next(c)
	}
}

// newest gives the id of the first item in one of the agent's lists.
func (c cell) newest(list string) string {
	return c.field(c.build("GET", "/agents/"+c.ids["agent"]+"/"+list, ""), "id")
}

func (c cell) start() { c.build("POST", "/agents/"+c.agent+":stream", "{}") }

func (c cell) pendingGate(kind api.GateKind) string {
	found, err := c.app.Stores.Gates.List(c.Context(), "local", kind, api.GateQuery{Agent: c.ids["agent"]})
	if err != nil || len(found.Items) != 1 {
		c.Fatalf("want one pending gate, got %v: %v", found.Items, err)
	}
	return found.Items[0].ID
}

func paused(kind api.GateKind, answer string) func(cell) request {
	return func(c cell) request {
		c.start()
		c.ids["gate"] = c.pendingGate(kind)
		return request{body: answer}
	}
}

func (c cell) stopped() request {
	c.start()
	c.ids["record"] = c.newest("executionRecords")
	c.build("POST", api.Route(api.CancelRun).Expand(c.ids), "")
	return request{body: "{}"}
}

func (c cell) consultInSandbox() request {
	c.build("POST", api.Route(api.SendTurn).Expand(c.ids), `{"text": "Go"}`)
	c.ids["operation"] = c.pendingGate(api.ConsultGate)
	return request{body: `{"text": "Yes"}`}
}

func (c cell) readState() request {
	c.build("POST", api.Route(api.SendTurn).Expand(c.ids), `{"text": "Go"}`)
	return request{body: `{"tool": "look"}`}
}

func (c cell) fork() request {
	c.start()
	var messages api.Page[api.Message]
	c.check(json.Unmarshal([]byte(c.build("GET", "/agents/"+c.agent+"/topics/"+c.newest("topics")+"/messages", "")), &messages))
	return request{fmt.Sprintf(`{"agentId": %q, "anchorMessageId": %s}`, c.agent, messages.Items[0].ID), func(fork string) {
		c.send(c.token, "POST", team+"/fruxon/sessions/"+c.field(fork, "sessionId")+"/turns", `{"text": "Go"}`)
	}}
}

func (c cell) trigger(settings string) string {
	return fmt.Sprintf(`{%s, "displayName": %q, "bindings": [{"agentId": %[2]q}]}`, settings, c.agent)
}

func (c cell) fireByHand() request {
	c.ids["trigger"] = c.field(c.build("POST", "/triggers", c.trigger(`"kind": "WEBHOOK"`)), "id")
	return request{body: "{}"}
}

func (c cell) fireInSandbox() request {
	c.fireByHand()
	return request{body: `{"triggerId": "` + c.ids["trigger"] + `"}`}
}

// A delivery bears no workspace key, so the key under test is the one that creates the trigger.
func (c cell) webhook() request {
	return request{c.trigger(`"kind": "WEBHOOK"`), func(created string) {
		_, err := c.app.Firing.DeliverWebhook(c.Context(), "local", c.field(created, "id"), c.field(created, "webhookKey"), "", nil)
		c.Log("delivery:", err)
	}}
}

func (c cell) schedule() request {
	return request{c.trigger(`"kind": "SCHEDULE", "scheduleFrequency": "INTERVAL", "intervalValue": 1, "intervalUnit": "DAYS"`), func(created string) {
		_, err := c.store.DB.ExecContext(c.Context(), "UPDATE triggers SET next_at = next_at - 86400000 WHERE id = $1", c.field(created, "id"))
		c.check(err)
		c.check(c.app.Firing.FireDue(c.Context()))
	}}
}

func (c cell) evaluation() request {
	return request{body: `{"datasetId": "` + c.dataset + `", "candidateRevision": 1}`}
}
