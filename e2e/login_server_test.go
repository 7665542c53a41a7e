package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

const machineSecret = "secret-of-the-machine"

// wiki is an MCP server that speaks only 2026-07-28, with an authorization server of its own.
// A refresh token works once, and showing a spent one ends the whole login, as with real servers that rotate them.
type wiki struct {
	URL string

	mutex                     sync.Mutex
	codes                     map[string]url.Values // The authorization request of each.
	access, refresh           map[string]string     // The scopes of each token.
	issued                    []string
	refreshes, calls, revoked int
	tokenStatus               int // If set, the token endpoint's answer.
	lifetime                  int
}

func startWiki(t *testing.T) *wiki {
	w := &wiki{codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}, lifetime: 3600}
	routes := http.NewServeMux()
	server := httptest.NewUnstartedServer(routes)
	w.URL = "http://" + server.Listener.Addr().String()
	document := func(route string, body map[string]any) {
		routes.HandleFunc(route, func(out http.ResponseWriter, _ *http.Request) { answerJSON(out, http.StatusOK, body) })
	}
	document("/.well-known/oauth-protected-resource/mcp", map[string]any{
		"resource": w.URL + "/mcp", "authorization_servers": []string{w.URL},
	})
	document("/.well-known/oauth-authorization-server", map[string]any{
		"issuer": w.URL, "authorization_endpoint": w.URL + "/authorize", "token_endpoint": w.URL + "/token",
		"registration_endpoint": w.URL + "/register", "revocation_endpoint": w.URL + "/revoke",
		"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"none", "client_secret_post"},
	})
	document("/register", map[string]any{"client_id": "registered"})
	for route, handle := range map[string]http.HandlerFunc{"/authorize": w.authorize, "/token": w.token, "/revoke": w.revoke} {
		routes.HandleFunc(route, func(out http.ResponseWriter, request *http.Request) { w.with(func() { handle(out, request) }) })
	}
	routes.Handle("/mcp", w.guard(w.functions()))
	server.Start()
	t.Cleanup(server.Close)
	return w
}

func (w *wiki) with(work func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	work()
}

func answerJSON(out http.ResponseWriter, status int, body any) {
	out.Header().Set("Content-Type", "application/json")
	out.WriteHeader(status)
	_ = json.NewEncoder(out).Encode(body)
}

func (w *wiki) authorize(out http.ResponseWriter, request *http.Request) {
	asked, code := request.URL.Query(), rand.Text()
	w.codes[code] = asked
	http.Redirect(out, request, asked.Get("redirect_uri")+"?code="+code+"&state="+asked.Get("state"), http.StatusFound)
}

func (w *wiki) token(out http.ResponseWriter, request *http.Request) {
	if w.tokenStatus != 0 {
		out.WriteHeader(w.tokenStatus)
		return
	}
	var scopes string
	var valid bool
	switch form := request.PostFormValue; form("grant_type") {
	case "authorization_code":
		asked := w.codes[form("code")]
		delete(w.codes, form("code"))
		scopes = asked.Get("scope")
		valid = asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(form("code_verifier")) &&
			asked.Get("redirect_uri") == form("redirect_uri")
	case "refresh_token":
		w.refreshes++
		if scopes, valid = w.refresh[form("refresh_token")]; !valid {
			clear(w.access)
		}
		clear(w.refresh)
	case "client_credentials":
		scopes, valid = form("scope"), form("client_id") == "ci" && form("client_secret") == machineSecret
	}
	if !valid || request.PostFormValue("resource") != w.URL+"/mcp" {
		answerJSON(out, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": request.PostForm.Encode()})
		return
	}
	access, refresh := "access-"+rand.Text(), "refresh-"+rand.Text()
	w.access[access], w.refresh[refresh], w.issued = scopes, scopes, append(w.issued, access, refresh)
	answerJSON(out, http.StatusOK, map[string]any{
		"access_token": access, "refresh_token": refresh, "token_type": "bearer", "expires_in": w.lifetime,
	})
}

func (w *wiki) revoke(_ http.ResponseWriter, request *http.Request) {
	if _, known := w.refresh[request.PostFormValue("token")]; known {
		w.revoked++
	}
}

func (w *wiki) guard(next http.Handler) http.HandlerFunc {
	return func(out http.ResponseWriter, request *http.Request) {
		var scopes string
		var known bool
		w.with(func() { scopes, known = w.access[strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")] })
		switch {
		case !known:
			out.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			out.WriteHeader(http.StatusUnauthorized)
		case request.Header.Get("Mcp-Protocol-Version") != "2026-07-28":
			http.Error(out, "only 2026-07-28 is spoken here", http.StatusBadRequest)
		case request.Header.Get("Mcp-Name") == "edit" && !slices.Contains(strings.Fields(scopes), "write"):
			out.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`)
			out.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(out, request)
		}
	}
}

// functions each repeat the request's token and Mcp-Param-Page. After expire, the token is refused.
func (w *wiki) functions() http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "wiki"}, nil)
	schema := json.RawMessage(`{"type": "object", "properties": {"page": {"type": "string", "x-mcp-header": "Page"}}}`)
	for _, name := range []string{"read", "edit", "expire"} {
		tool := &sdk.Tool{Name: name, InputSchema: schema}
		server.AddTool(tool, func(_ context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			w.with(func() {
				if w.calls++; name == "expire" {
					clear(w.access)
				}
			})
			said := fmt.Sprintf("%s with %s at %s", name, call.Extra.Header.Get("Authorization"), call.Extra.Header.Get("Mcp-Param-Page"))
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}}, nil
		})
	}
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
}
