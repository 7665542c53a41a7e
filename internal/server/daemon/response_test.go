package daemon

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAQuietEventStreamGetsComments(t *testing.T) {
	for contentType, want := range map[string]string{"text/event-stream": "1\n\n: keep-alive\n\n: keep-alive\n\n2\n\n", "application/json": "1\n\n2\n\n"} {
		synctest.Test(t, func(t *testing.T) {
			answer := httptest.NewRecorder()
			logged(slog.New(slog.DiscardHandler), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", contentType)
				_, _ = io.WriteString(w, "1\n\n")
				time.Sleep(2*keepAliveEvery + time.Second)
				_, _ = io.WriteString(w, "2\n\n")
			})).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
			time.Sleep(2 * keepAliveEvery)
			if got := answer.Body.String(); got != want {
				t.Errorf("%s: got %q, want %q", contentType, got, want)
			}
		})
	}
}
