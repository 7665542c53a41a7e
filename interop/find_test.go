//go:build interop

package interop

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

func TestFindAsksTheUsersRegistryThroughNPM(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch text := r.URL.Query().Get("text"); {
		case r.URL.Path != "/-/v1/search" || text == "refused mcp":
			http.Error(w, `{"error": "search is off"}`, http.StatusForbidden)
		case text == "web-search mcp":
			_, _ = io.WriteString(w, `{"objects": [
				{"package": {"name": "@acme/web-search", "version": "1.2.3", "description": "An MCP server", "date": "2025-01-02T03:04:05.000Z", "publisher": {"username": "acme"}, "maintainers": []}},
				{"package": {"name": "web-search-fork", "version": "9.0.0", "description": "An MCP server", "publisher": {"username": "stranger"}, "maintainers": []}}]}`)
		default:
			_, _ = io.WriteString(w, `{"objects": []}`)
		}
	}))
	defer registry.Close()
	s := newSandbox(t)
	s.write(".npmrc", "registry="+registry.URL+"\n")

	type candidate struct{ Source, Version, Publisher string }
	var got []candidate
	s.fruxon(0, "tools", "find", "web-search").decode(&got)
	if want := []candidate{{"npm:@acme/web-search", "1.2.3", "acme"}, {"npm:web-search-fork", "9.0.0", "stranger"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if s.fruxon(0, "tools", "find", "nothing").decode(&got); len(got) != 0 {
		t.Errorf("got %v, want none", got)
	}
	wantContains(t, s.fruxon(15, "tools", "find", "refused").stderr, "search is off")
}
