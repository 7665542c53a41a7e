//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// wikiUser is a project that has added the wiki. It fails the test if a token is ever printed or stored in the clear.
type wikiUser struct {
	*wiki
	t    *testing.T
	work string
	env  []string
}

const wikiAgent = `id: assistant
definition:
  mcpServers: [wiki]
  provider: {providerId: scripted, script: [toolCalls: [{name: expire}], toolCalls: [{name: read}], text: Done.]}
`

func newWikiUser(t *testing.T, env ...string) *wikiUser {
	t.Parallel()
	u := &wikiUser{wiki: startWiki(t), t: t, work: t.TempDir(), env: env}
	u.want(0, "", "init")
	u.want(0, "", "tools", "add", "wiki", "--from", u.URL+"/mcp")
	if err := os.WriteFile(filepath.Join(u.work, "assistant.agent.yaml"), []byte(wikiAgent), 0o600); err != nil {
		t.Fatal(err)
	}
	u.want(0, "", "apply", ".")
	t.Cleanup(func() {
		_ = filepath.WalkDir(u.work, func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path) // A folder holds nothing.
			u.wantNoSecret(path, string(data))
			return nil
		})
	})
	return u
}

func (u *wikiUser) wantNoSecret(where, text string) {
	u.with(func() {
		for _, secret := range append([]string{machineSecret}, u.issued...) {
			if strings.Contains(text, secret) {
				u.t.Errorf("%s holds %s", where, secret)
			}
		}
	})
}

func (u *wikiUser) want(exit int, text string, args ...string) outcome {
	u.t.Helper()
	got := run(u.t, u.work, u.env, args...)
	u.wantNoSecret(strings.Join(args, " "), got.stdout+got.stderr)
	if got.exit != exit || !strings.Contains(got.stdout+got.stderr, text) {
		u.t.Errorf("fruxon %s: exit %d, want %d and %q\n%s%s", strings.Join(args, " "), got.exit, exit, text, got.stdout, got.stderr)
	}
	return got
}

func (u *wikiUser) call(exit int, text, function string, more ...string) {
	u.t.Helper()
	u.want(exit, text, append([]string{"tools", "run", "wiki", "--yes", "--tool", function}, more...)...)
}

func (u *wikiUser) wantCounts(refreshes, calls int) {
	u.t.Helper()
	u.with(func() {
		if u.refreshes != refreshes || u.calls != calls {
			u.t.Errorf("%d refreshes and %d calls, want %d and %d", u.refreshes, u.calls, refreshes, calls)
		}
	})
}

// approve begins a login as a driver, and returns the address to which the browser is sent back.
func (u *wikiUser) approve() string {
	u.t.Helper()
	var envelope struct {
		Error struct{ Details struct{ URL string } }
	}
	got := u.want(16, "--redirect", "tools", "login", "wiki")
	if err := json.Unmarshal([]byte(got.stderr), &envelope); err != nil {
		u.t.Fatal(err)
	}
	return u.visit(envelope.Error.Details.URL).Get("Location")
}

func (u *wikiUser) visit(address string) http.Header {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), http.MethodGet, address, nil)
	if err != nil {
		u.t.Fatal(err)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		u.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.Header
}

func (u *wikiUser) logIn() {
	u.t.Helper()
	u.want(0, "authorization_code", "tools", "login", "wiki", "--redirect", u.approve())
}

func (u *wikiUser) wantStored(items int) {
	u.t.Helper()
	if stored, _ := filepath.Glob(filepath.Join(u.work, ".home", ".fruxon", "secrets", "*.jwe")); len(stored) != items {
		u.t.Errorf("the keychain holds %v, want %d items", stored, items)
	}
}

func TestOAuthToolNeedsLoginEverywhereUntilItHasOne(t *testing.T) {
	u := newWikiUser(t)
	u.want(10, "fruxon tools login wiki", "tools", "list", "wiki")
	for _, line := range []string{"tools list", "tools status", "agents check assistant", "doctor", "agents draft run assistant"} {
		if got := run(t, u.work, nil, strings.Fields(line)...); !strings.Contains(got.stdout, "needs_login") {
			t.Errorf("%s does not say needs_login: %s%s", line, got.stdout, got.stderr)
		}
	}
	u.want(11, "no_pending_login", "tools", "login", "wiki", "--wait")
	stale, back := u.approve(), u.approve()
	u.want(12, "invalid_redirect", "tools", "login", "wiki", "--redirect", stale)
	u.want(10, "login_denied", "tools", "login", "wiki", "--redirect", back+"&error=access_denied")
	u.want(10, "names the issuer", "tools", "login", "wiki", "--redirect", back+"&iss=other")
	u.want(0, `"read"`, "tools", "login", "wiki", "--redirect", back)
	u.want(11, "no_pending_login", "tools", "login", "wiki", "--redirect", back)
	u.want(0, `"ready"`, "tools", "list")
	u.call(0, "read with Bearer [secret token of wiki] at Home", "read", "-p", "page=Home")
	u.call(0, "at =?base64?w4ljb2xl?=", "read", "-p", "page=École")

	u.call(10, "lacks the scope write", "edit")
	u.logIn()
	u.call(0, "edit with", "edit")
	u.wantCounts(0, 3)

	u.wantStored(2)
	u.want(0, "true", "tools", "logout", "wiki", "--jq", ".revoked")
	u.with(func() {
		if u.revoked != 1 {
			t.Errorf("%d tokens were revoked", u.revoked)
		}
	})
	u.wantStored(0)
	u.want(0, "needs_login", "tools", "list")
	u.want(0, "false", "tools", "logout", "wiki", "--jq", ".deleted")
}

func TestOAuthDriverWaitsForABrowserOnThisMachine(t *testing.T) {
	u := newWikiUser(t)
	back := u.approve()
	u.want(14, "still waits", "tools", "login", "wiki", "--wait", "--timeout", "50ms")
	waiting := exec.CommandContext(t.Context(), filepath.Join(programs, "fruxon"), "tools", "login", "wiki", "--wait")
	waiting.Dir, waiting.Env = u.work, environment(u.work)
	notices, err := waiting.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := waiting.Start(); err != nil {
		t.Fatal(err)
	}
	bufio.NewScanner(notices).Scan() // It listens by now.
	u.visit(back + "-of-another-login")
	u.visit(back)
	if err := waiting.Wait(); err != nil {
		t.Fatal(err)
	}
	u.call(0, "read with", "read")
}

func TestOAuthPersonGetsABrowser(t *testing.T) {
	u := newWikiUser(t)
	const opener = "#!/usr/bin/env python3\nimport sys, urllib.request\nurllib.request.urlopen(sys.argv[1])\n"
	for _, name := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(u.work, name), []byte(opener), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	const onTerminal = `python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' fruxon tools login wiki --timeout 60`
	shell := exec.CommandContext(t.Context(), "bash", "-c", `PATH="$PWD:$PATH" FRUXON_AGENT_MODE=0 `+onTerminal)
	shell.Dir, shell.Env = u.work, environment(u.work)
	if screen, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(screen), "Logged in to") {
		t.Fatalf("%v: %s", err, screen)
	}
	u.call(0, "read with", "read")
}

func TestOAuthTokenIsRenewedInMidRunAndMasked(t *testing.T) {
	u := newWikiUser(t)
	u.logIn()
	u.want(0, "read with Bearer [secret token of wiki]", "agents", "draft", "run", "assistant")
	u.wantCounts(1, 2)
	u.call(0, "read with", "read")
	u.wantCounts(1, 3)
}

func TestOAuthTokenOfAReusedToolIsMaskedOnceRenewed(t *testing.T) {
	u := newWikiUser(t)
	u.want(0, `"reuse":true`, "tools", "add", "wiki", "--from", u.URL+"/mcp", "--reuse", "--replace")
	u.logIn()
	u.want(0, "read with Bearer [secret token of wiki]", "agents", "draft", "run", "assistant")
	u.wantCounts(1, 2)
}

func TestOAuthTokenIsRenewedBeforeItEnds(t *testing.T) {
	u := newWikiUser(t)
	u.with(func() { u.lifetime = 1 })
	u.logIn()
	var before int
	u.with(func() { before = u.refreshes })
	time.Sleep(time.Second) // The server would still take it.
	u.with(func() { u.lifetime = 3600 })
	u.call(0, "read with", "read")
	u.wantCounts(before+1, 1)
}

func TestOAuthOneOfManyProcessesRefreshes(t *testing.T) {
	u := newWikiUser(t)
	u.logIn()
	const rounds, processes = 2, 8
	for range rounds {
		u.with(func() { clear(u.access) })
		var calling sync.WaitGroup
		for range processes {
			calling.Go(func() { u.call(0, "read with", "read") })
		}
		calling.Wait()
	}
	u.wantCounts(rounds, rounds*processes)
}

func TestOAuthLoginOutlastsAnOutageButNotARefusal(t *testing.T) {
	u := newWikiUser(t)
	u.logIn()
	u.with(func() { clear(u.access); u.tokenStatus = http.StatusServiceUnavailable })
	u.call(15, "token_refresh_failed", "read")
	u.want(0, `"ready"`, "tools", "list")
	u.with(func() { u.tokenStatus = 0 })
	u.call(0, "read with", "read")

	u.with(func() { clear(u.access); clear(u.refresh) })
	u.call(10, "needs_login", "read")
	u.call(10, "needs_login", "read")
	u.want(0, "needs_login", "tools", "list")
	u.wantCounts(2, 1)
}

func TestOAuthLoginGoesWithItsTool(t *testing.T) {
	u := newWikiUser(t)
	u.logIn()
	u.want(0, "unchanged", "tools", "add", "wiki", "--from", u.URL+"/mcp")
	u.wantStored(2)
	u.want(0, "replaced", "tools", "add", "wiki", "--from", u.URL+"/mcp", "--description", "Ours", "--replace")
	u.wantStored(0)
	u.logIn()
	u.approve()
	u.wantStored(3)
	u.want(0, "", "tools", "remove", "wiki", "--yes")
	u.wantStored(0)
}

func TestOAuthClientCredentialsNeedNoKeychain(t *testing.T) {
	u := newWikiUser(t, "FRUXON_KEYRING_PASSWORD=")
	bare := u.env
	login := []string{"tools", "login", "wiki", "--client-credentials", "--client-id", "ci"}
	u.want(10, "no_keychain", "tools", "login", "wiki")
	u.want(10, "WIKI_CLIENT_SECRET", login...)
	u.env = append([]string{"WIKI_CLIENT_SECRET=a-wrong-one"}, bare...)
	u.want(10, "client_secret=[secret WIKI_CLIENT_SECRET]", login...)
	u.env = append([]string{"WIKI_CLIENT_SECRET=" + machineSecret}, bare...)
	u.want(10, "issuer_changed", append(login, "--issuer", u.URL+"/other")...)
	u.want(0, "client_credentials", login...)
	u.want(0, "read with Bearer [secret token of wiki]", "agents", "draft", "run", "assistant")
	u.wantCounts(0, 2)

	u.env = bare
	u.want(0, "needs_login", "tools", "list")
	u.call(10, "WIKI_CLIENT_SECRET is not set", "read")
	u.want(0, "true", "tools", "logout", "wiki", "--jq", ".deleted")
}
