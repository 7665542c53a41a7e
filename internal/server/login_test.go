package server_test

import (
	"strings"
	"testing"

	"fruxon/internal/api"
)

func TestALoginGetsTheKeyThatTheAdminChoseOnce(t *testing.T) {
	g := newGuarded(t)
	login := g.expect(200, "", "POST", api.LoginPath, `{"preset": "admin", "tenant": "team"}`)
	code, poll := g.field(login, "userCode"), api.LoginPath+"/"+g.field(login, "deviceCode")
	if page := g.expect(200, "", "GET", g.field(login, "verificationUriComplete"), ""); !strings.Contains(page, "fruxon keys approve "+code) {
		t.Errorf("the page is %s", page)
	}
	if page := g.expect(200, "", "GET", "/login?code=%3Cb%3E$(id)", ""); !strings.Contains(page, "approve CODE --user") {
		t.Errorf("the page is %s", page)
	}
	g.expect(202, "", "GET", poll, "")
	const choice = `{"user": "dana", "preset": "runner"}`
	approve := "/logins/" + strings.ToLower(code[:4]+"-"+code[4:]) + ":approve"
	g.expect(404, g.other, "POST", api.TenantPrefix+"other"+approve, choice)
	g.expect(200, g.admin, "POST", team+approve, choice)
	g.expect(409, g.admin, "POST", team+approve, choice)
	g.expect(410, "", "GET", api.LoginPath+"/"+code, "")
	finished := g.expect(200, "", "GET", poll, "")
	g.expect(410, "", "GET", poll, "")
	key := g.expect(200, g.field(finished, "apiKey"), "GET", team+"/tokens/current", "")
	if g.field(finished, "tenantSlug") != "team" || g.field(key, "user") != "dana" || g.field(key, "preset") != "runner" {
		t.Errorf("got %s and %s", finished, key)
	}
}
