package server_test

import (
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
)

func TestEveryRouteNeedsAKeyWithItsScope(t *testing.T) {
	g := newGuarded(t)
	ids := g.seed()
	var scopes []api.Scope
	for _, route := range g.routes {
		if route.Scope == api.AnyKey && route.Path != api.AuthHealth.Path && route.Path != api.CurrentKey.Path {
			t.Errorf("%s %s has no scope", route.Method, route.Path)
		}
		if !slices.Contains([]api.Scope{api.AnyKey, api.ManageKeys, api.ManageGrants}, route.Scope) && !slices.Contains(scopes, route.Scope) {
			scopes = append(scopes, route.Scope)
		}
	}
	for _, route := range g.routes {
		path := team + fill(route.Route, ids)
		g.expect(401, "", route.Method, path, "{}")
		g.expect(401, "fx_pat_unknown", route.Method, path, "{}")
		if route.Scope == api.AnyKey {
			continue
		}
		allOthers := g.key(api.NewKey{User: "bob", Scopes: slices.DeleteFunc(slices.Clone(scopes), func(scope api.Scope) bool { return scope == route.Scope })})
		if body := g.expect(403, allOthers, route.Method, path, "{}"); !strings.Contains(body, "missing_scope") {
			t.Errorf("%s %s: %s", route.Method, path, body)
		}
	}
}

func TestNoWorkspaceReachesAnothersRows(t *testing.T) {
	g := newGuarded(t)
	ids := g.seed()
	seeded := []string{
		"/agents/bot", "/agents/bot/revisions/1", "/agents/bot/revisions/1/draft", "/agents/bot/executionRecords/" + ids["record"] + "/result",
		"/agents/bot/pendingApprovals/" + ids["gate"], "/participants", "/triggers", "/agents/bot/memories/" + ids["memory"], "/evaluationDatasets", "/tokens",
	}
	read := func() (bodies []string) {
		for _, path := range seeded {
			body := g.expect(200, g.admin, "GET", team+path, "")
			if !strings.Contains(body, marker) {
				t.Errorf("%s is not seeded: %s", path, body)
			}
			bodies = append(bodies, body)
		}
		return bodies
	}
	before := read()
	for _, route := range g.routes {
		g.expect(403, g.other, route.Method, team+fill(route.Route, ids), "{}")
		g.expect(403, g.other, route.Method, api.TenantPrefix+"local"+fill(route.Route, ids), "{}")
	}
	// The second walk has an agent of the same id, and so gets past the check that it exists.
	for _, twin := range []bool{false, true} {
		for _, route := range g.routes {
			if twin {
				g.send(g.other, "POST", api.TenantPrefix+"other/agents", `{"id": "bot"}`)
			}
			for _, query := range []string{"", "?origin=TEST"} {
				path := api.TenantPrefix + "other" + fill(route.Route, ids)
				if query != "" && (route.Method != "GET" || strings.Contains(route.Path, ":") || strings.HasSuffix(path, "/stream")) {
					continue
				}
				response := g.send(g.other, route.Method, path+query, "{}")
				body := response.Body.String()
				// A refusal may repeat the id that it was given.
				if strings.Contains(body, marker) || response.Code < 300 && strings.Contains(body, ids["record"]) {
					t.Errorf("%s %s shows another workspace's row: %s", route.Method, path+query, body)
				}
			}
		}
	}
	for i, after := range read() {
		// The list of keys changes by itself, with the time of last use.
		if after != before[i] && seeded[i] != "/tokens" || strings.Contains(after, `"revokedAt":1`) {
			t.Errorf("%s changed from %s to %s", seeded[i], before[i], after)
		}
	}
}

func TestARunnerReadsOnlyItsOwnRuns(t *testing.T) {
	g := newGuarded(t)
	run := team + "/agents/bot/executionRecords/" + g.seed()["record"]
	own, stranger := g.key(api.NewKey{Preset: "runner"}), g.key(api.NewKey{Preset: "runner", User: "bob"})
	for _, path := range []string{run, run + "/result", run + ":follow"} {
		g.expect(200, own, "GET", path, "")
		g.expect(403, stranger, "GET", path, "")
	}
	g.expect(200, stranger, "GET", team+"/engine", "")
	for _, path := range []string{run + "/trace", team + "/agents/bot/executionRecords", team + "/agents/bot/revisions/1"} {
		g.expect(403, own, "GET", path, "")
	}
}

func TestWhatEachPresetMayDo(t *testing.T) {
	g := newGuarded(t)
	ids := g.seed()
	for preset, allowed := range map[string][]api.Scope{
		"runner":    {api.ExecuteAgents},
		"read-only": {api.ReadAgents},
		"approver":  {api.ReadAgents, api.AnswerGates},
		"builder":   {api.ReadAgents, api.WriteAgents, api.ExecuteAgents},
		"admin":     {api.ReadAgents, api.WriteAgents, api.ExecuteAgents, api.AnswerGates, api.ManageKeys},
	} {
		token := g.key(api.NewKey{Preset: preset})
		g.expect(200, token, "GET", team+"/auth/health", "")
		for _, route := range []api.Route{api.Route(api.ListAgents), api.Route(api.CreateAgent), api.Route(api.RunDraft), api.Route(api.RespondApproval), api.Route(api.CreateKey)} {
			// The body is malformed, so that a permitted call changes nothing.
			if refused := g.send(token, route.Method, team+fill(route, ids), "{").Code == 403; refused == slices.Contains(allowed, route.Scope) {
				t.Errorf("%s on %s %s: refused is %t", preset, route.Method, route.Path, refused)
			}
		}
	}
}

func TestARotatedOrDeletedKeyStopsAtOnce(t *testing.T) {
	g := newGuarded(t)
	old := g.key(api.NewKey{Preset: "builder", User: "bob"})
	id := g.field(g.expect(200, old, "GET", team+"/tokens/current", ""), "id")
	rotated := g.expect(200, g.admin, "POST", team+"/tokens/"+id+":rotate", "")
	g.expect(401, old, "GET", team+"/auth/health", "")
	g.expect(409, g.admin, "POST", team+"/tokens/"+id+":rotate", "")
	if user := g.field(g.expect(200, g.field(rotated, "token"), "GET", team+"/auth/health", ""), "userId"); user != "bob" {
		t.Errorf("the new key is %s's", user)
	}
	g.expect(204, g.admin, "DELETE", team+"/tokens/"+g.field(rotated, "id"), "")
	g.expect(401, g.field(rotated, "token"), "GET", team+"/auth/health", "")
}
