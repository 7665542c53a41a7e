//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
)

// canned is how a stand-in for the hosted service answers one route.
type canned struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	JSON    json.RawMessage   `json:"json"`
	Text    string            `json:"text"`
}

type received struct {
	Route   string      `json:"route"`
	Query   string      `json:"query"`
	Host    string      `json:"host"`
	Headers http.Header `json:"headers"`
	Body    string      `json:"body"`
}

// hostedService answers each route with its replies in order, and then repeats the last.
type hostedService struct {
	mu       sync.Mutex
	routes   map[string][]canned
	requests []received
}

func (h *hostedService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A test would see it missing.
	route := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v1/tenants/acme")
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = append(h.requests, received{route, r.URL.RawQuery, r.Host, r.Header, string(body)})
	reply := canned{Status: http.StatusNotFound}
	if replies := h.routes[route]; len(replies) > 0 {
		reply, h.routes[route] = replies[0], replies[min(1, len(replies)-1):]
	}
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	fmt.Fprint(w, reply.Text, string(reply.JSON))
}

func serveHosted(ts *testscript.TestScript, s *script, args []string) {
	file, err := document.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	s.hosted = &hostedService{}
	ts.Check(json.Unmarshal(file.JSON, &s.hosted.routes))
	server := httptest.NewServer(s.hosted)
	ts.Defer(server.Close)
	ts.Setenv("FRUXON_BASE_URL", server.URL)
	ts.Setenv("FRUXON_WORKSPACE", "acme")
	ts.Setenv("FRUXON_TOKEN", "fx_pat_0123456789")
}

func showReceived(ts *testscript.TestScript, s *script, _ []string) {
	s.hosted.mu.Lock()
	defer s.hosted.mu.Unlock()
	s.streams = false
	fmt.Fprintf(ts.Stdout(), "%s\n", jsontext.Of(append([]received{}, s.hosted.requests...)))
	s.hosted.requests = nil
}
