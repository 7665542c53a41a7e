package providertest

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string) ([]Reply, error) {
	path := filepath.Join(t.TempDir(), "replies.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestAFileOfRepliesPlaysInOrderAndRepeatsItsLast(t *testing.T) {
	replies, err := load(t, `[{"status":429,"headers":{"Retry-After":"1"},"delayMs":20},{"text":"ab","repeat":3}]`)
	if err != nil {
		t.Fatal(err)
	}
	server := New(replies...)
	post := func(path string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		server.ServeHTTP(response, httptest.NewRequest("POST", path, strings.NewReader("{}")))
		return response
	}
	began := time.Now()
	if first := post("/v1/messages"); first.Code != 429 || first.Header().Get("Retry-After") != "1" || time.Since(began) < 20*time.Millisecond {
		t.Errorf("first reply: %+v", first)
	}
	for _, path := range []string{"/v1/messages", "/v1/chat/completions"} {
		if stream := post(path).Body.String(); strings.Count(stream, `"ab"`) != 3 {
			t.Errorf("%s: %s", path, stream)
		}
	}
	if recorded := len(server.Requests()); recorded != 3 {
		t.Errorf("recorded %d requests", recorded)
	}
}

func TestLoadNamesAnUnknownKey(t *testing.T) {
	if _, err := load(t, `[{"txt":"a"}]`); err == nil || !strings.Contains(err.Error(), "txt") {
		t.Errorf("got %v", err)
	}
}
