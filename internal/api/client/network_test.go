package client_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/exitcode"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/runs"
)

// line is a real server behind a proxy that can spoil its answers.
type line struct {
	url      string
	mu       sync.Mutex
	requests []string
}

func newLine(t *testing.T, spoil func(*http.Response)) *line {
	home := t.TempDir()
	owner := runs.NewOwner(filepath.Join(home, "owners"))
	t.Cleanup(func() { owner.Close() })
	database := dbtest.Open(t)
	var working sync.WaitGroup
	t.Cleanup(working.Wait)
	detach := func(ctx context.Context, r *runner.Runner, ticket runs.Ticket) error {
		work, err := r.Adopt(ctx, ticket)
		if err == nil {
			working.Go(func() { work(context.WithoutCancel(ctx)) })
		}
		return err
	}
	routes := server.New("test", server.NewApp(server.Options{Runs: runs.Store{DB: database, Owner: owner}, Home: home, Getenv: os.Getenv, Served: true, Detach: detach}))
	who := api.Principal{Workspace: "team", KeyID: "key-1", User: "ada", Admin: true}
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		routes.ServeHTTP(w, request.WithContext(server.WithPrincipal(request.Context(), who)))
	}))
	t.Cleanup(origin.Close)
	target, err := url.Parse(origin.URL)
	check(t, err)
	l, proxy := &line{}, httputil.NewSingleHostReverseProxy(target)
	proxy.FlushInterval = -1
	proxy.ModifyResponse = func(response *http.Response) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.requests = append(l.requests, response.Request.Method+" "+response.Request.URL.Path)
		spoil(response)
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	l.url = front.URL
	return l
}

func (l *line) connect(t *testing.T) *client.Client {
	c := client.Remote("team", l.url, "fx_test")
	t.Cleanup(c.Close)
	return c
}

func (l *line) count(suffix string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(l.requests), func(request string) bool { return !strings.HasSuffix(request, suffix) }))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cutAfter lets the server finish, and then breaks the connection in the middle of its answer.
func cutAfter(response *http.Response, keep func(whole []byte) int) {
	whole, _ := io.ReadAll(response.Body) // A test would see it missing.
	response.Body.Close()
	reader, writer := io.Pipe()
	writer.CloseWithError(io.ErrUnexpectedEOF)
	response.Body = io.NopCloser(io.MultiReader(bytes.NewReader(whole[:min(keep(whole), len(whole))]), reader))
}

func oneEventAndABit(whole []byte) int { return bytes.Index(whole, []byte("\n\n")) + 12 }

func createBot(t *testing.T, c *client.Client) {
	t.Helper()
	agent, err := client.Do(t.Context(), c, api.CreateAgent, api.Payload[api.NewAgent]{Body: api.NewAgent{ID: "bot"}})
	if err != nil || agent.ID != "bot" {
		t.Fatalf("created %q: %v", agent.ID, err)
	}
}

func scriptedRun() api.DraftPayload[api.RunRequest] {
	body := json.RawMessage(`{"definition": {"provider": {"providerId": "scripted", "script": [{"text": "One two three."}]}}}`)
	return api.DraftPayload[api.RunRequest]{DraftRef: api.DraftRef{RevisionRef: api.RevisionRef{Agent: "bot"}}, Body: api.RunRequest{Body: body}}
}

func TestAWriteWhoseAnswerIsLostIsMadeOnce(t *testing.T) {
	lost := 0
	l := newLine(t, func(response *http.Response) {
		if response.Request.Method == http.MethodPost && lost < 2 {
			lost++
			cutAfter(response, func([]byte) int { return 3 })
		}
	})
	c := l.connect(t)
	createBot(t, c) // A second execution would be a conflict.
	if sent := l.count("/agents"); sent != 3 {
		t.Errorf("sent %d times, want 3", sent)
	}
	if _, err := client.Do(t.Context(), c, api.CreateAgent, api.Payload[api.NewAgent]{Body: api.NewAgent{ID: "bot"}}); !exitcode.Is(err, exitcode.Conflict) {
		t.Errorf("a new call got %v, want a conflict", err)
	}
}

func TestARunWhoseAnswerIsLostStartsOnce(t *testing.T) {
	for _, detach := range []bool{false, true} {
		lost := 0
		l := newLine(t, func(response *http.Response) {
			if strings.HasSuffix(response.Request.URL.Path, ":streamTest") && lost < 2 {
				lost++
				response.Body.Close()
				response.StatusCode, response.Header, response.Body = http.StatusBadGateway, http.Header{}, http.NoBody
			}
		})
		c, request := l.connect(t), scriptedRun()
		createBot(t, c)
		request.Body.Detach = detach
		var done api.RunResult
		for event, err := range client.Stream(t.Context(), c, api.RunDraft, request) {
			if check(t, err); event.EndsRun() {
				check(t, json.Unmarshal(event.Data, &done))
			}
		}
		records, err := client.Do(t.Context(), c, api.ListRecords, api.RecordQuery{Agent: "bot", Origin: api.Test})
		check(t, err)
		if sent := l.count(":streamTest"); sent != 3 || len(records.Items) != 1 || records.Items[0].ID != done.ExecutionRecordID {
			t.Errorf("%d requests made the runs %+v, and ended with %+v", sent, records.Items, done)
		}
		if detach != (done.Status == api.RunDetached) || !detach && done.Response != "One two three." {
			t.Errorf("with detach %v, it ended with %+v", detach, done)
		}
	}
}

func TestARunsStreamGoesOnWhereItWasCut(t *testing.T) {
	spoiling := true
	l := newLine(t, func(response *http.Response) {
		if spoiling && response.Header.Get("Content-Type") == "text/event-stream" {
			cutAfter(response, oneEventAndABit)
		}
	})
	c := l.connect(t)
	createBot(t, c)
	var got, want []string
	var status api.StatusEvent
	for event, err := range client.Stream(t.Context(), c, api.RunDraft, scriptedRun()) {
		check(t, err)
		if got = append(got, event.Name+string(event.Data)); len(got) == 1 {
			check(t, json.Unmarshal(event.Data, &status))
		}
	}
	if started, followed := l.count(":streamTest"), l.count(":follow"); started != 1 || followed < 2 {
		t.Errorf("started %d times and followed %d", started, followed)
	}
	spoiling = false
	for event, err := range client.Stream(t.Context(), c, api.FollowRun, api.FollowRequest{RecordRef: api.RecordRef{Agent: "bot", Record: status.ExecutionRecordID}}) {
		check(t, err)
		want = append(want, event.Name+string(event.Data))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestARunsStreamOutlivesAServerThatStops(t *testing.T) {
	farewell, err := json.Marshal(api.NewErrorEvent(runner.ErrShutdown))
	check(t, err)
	l := newLine(t, func(response *http.Response) {
		if strings.HasSuffix(response.Request.URL.Path, ":streamTest") {
			whole, _ := io.ReadAll(response.Body) // The test would see it missing.
			response.Body.Close()
			first, _, _ := strings.Cut(string(whole), "\n\n")
			response.Body = io.NopCloser(strings.NewReader(first + "\n\nevent: error\ndata: " + string(farewell) + "\n\n"))
		}
	})
	c := l.connect(t)
	createBot(t, c)
	var names []string
	for event, err := range client.Stream(t.Context(), c, api.RunDraft, scriptedRun()) {
		check(t, err)
		names = append(names, event.Name)
	}
	if slices.Contains(names, "error") || !slices.Contains(names, "done") || l.count(":streamTest") != 1 {
		t.Errorf("got %q after %q", names, l.requests)
	}
}

func TestReconnectingEnds(t *testing.T) {
	t.Parallel()
	l := newLine(t, func(response *http.Response) {
		if path := response.Request.URL.Path; strings.HasSuffix(path, ":streamTest") {
			cutAfter(response, oneEventAndABit)
		} else if strings.HasSuffix(path, ":follow") {
			cutAfter(response, func([]byte) int { return 3 })
		}
	})
	c := l.connect(t)
	createBot(t, c)
	var last error
	for _, last = range client.Stream(t.Context(), c, api.RunDraft, scriptedRun()) {
	}
	if !exitcode.HasReason(last, "stream_broken") || l.count(":follow") != 5 || l.count(":cancelRun") != 0 {
		t.Errorf("ended with %v after %q", last, l.requests)
	}
}

func TestACancelledCallerCancelsItsRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	l := newLine(t, func(response *http.Response) {
		if strings.HasSuffix(response.Request.URL.Path, ":streamTest") {
			cancel() // Before the caller knows the run's id.
			cutAfter(response, oneEventAndABit)
		}
	})
	c := l.connect(t)
	createBot(t, c)
	var last error
	for _, last = range client.Stream(ctx, c, api.RunDraft, scriptedRun()) {
	}
	if !exitcode.HasReason(last, "cancelled") || l.count(":cancelRun") != 1 {
		t.Errorf("ended with %v after %q", last, l.requests)
	}
}
