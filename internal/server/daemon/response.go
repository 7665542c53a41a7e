package daemon

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/lazy"
)

const (
	// keepAliveEvery is well under the idle limits of proxies and of our client.
	keepAliveEvery = 15 * time.Second
	// writeLimit drops a caller who has stopped reading.
	writeLimit    = time.Minute
	maxLoggedPath = 300
)

// logged writes a line for each request, and keeps its event stream from looking idle.
func logged(logger *slog.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		began, watched := time.Now(), &response{ResponseWriter: w}
		defer func() {
			status, level := watched.end(), slog.LevelInfo
			if status >= http.StatusInternalServerError {
				level = slog.LevelError
			} else if request.URL.Path == "/healthz" || request.URL.Path == "/readyz" {
				level = slog.LevelDebug
			}
			logger.Log(request.Context(), level, "request", "method", request.Method, "path", loggable(request.URL.Path),
				"status", status, "ms", time.Since(began).Milliseconds(), "remote", request.RemoteAddr, watched.reason)
		}()
		next.ServeHTTP(watched, request)
	})
}

var recordID = lazy.Regexp(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(:\w+)?$`)

// loggable hides a webhook's key, and, since a mistyped address still holds one, any part long enough to be a secret.
func loggable(path string) string {
	const shortestSecret = 26
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if i >= 2 && parts[i-2] == "webhooks" || len(part) >= shortestSecret && !recordID().MatchString(part) {
			parts[i] = "***"
		}
	}
	path = strings.Join(parts, "/")
	return path[:min(len(path), maxLoggedPath)]
}

// response notes the status, and writes a comment into an event stream that has gone quiet.
// That is safe because each event is one write.
type response struct {
	http.ResponseWriter
	mutex  sync.Mutex
	status int
	reason slog.Attr // Of a refusal. Its message is not logged, as that may quote the request.
	quiet  *time.Timer
	ended  bool
}

func (r *response) WriteHeader(status int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.begin(status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) begin(status int) {
	if r.status != 0 {
		return
	}
	r.status = status
	if r.Header().Get("Content-Type") == "text/event-stream" {
		r.Header().Set("X-Accel-Buffering", "no") // Or nginx holds events back.
		r.quiet = time.AfterFunc(keepAliveEvery, r.comment)
	}
}

func (r *response) Write(data []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.write(data)
}

func (r *response) write(data []byte) (int, error) {
	r.begin(http.StatusOK)
	if r.status >= http.StatusBadRequest {
		var problem api.Problem
		if json.Unmarshal(data, &problem) == nil {
			r.reason = slog.String("reason", problem.Reason)
		}
	}
	if r.quiet != nil {
		r.quiet.Reset(keepAliveEvery)
	}
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(time.Now().Add(writeLimit)) // On a dead connection, the write fails too.
	return r.ResponseWriter.Write(data)
}

// FlushError is what http.ResponseController calls.
func (r *response) FlushError() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.begin(http.StatusOK)
	return http.NewResponseController(r.ResponseWriter).Flush()
}

func (r *response) comment() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.ended {
		return
	}
	if _, err := r.write([]byte(": keep-alive\n\n")); err == nil {
		_ = http.NewResponseController(r.ResponseWriter).Flush() // The next event reports a caller who has gone.
	}
}

func (r *response) end() (status int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.ended = true
	if r.quiet != nil {
		r.quiet.Stop()
	}
	return cmp.Or(r.status, http.StatusOK)
}
