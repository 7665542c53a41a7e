package mcp

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

const token = "token-of-the-test"

// remote is a real Streamable HTTP server that wants a bearer token.
type remote struct {
	*sdk.Server
	url      string
	sessions atomic.Pointer[sdk.StreamableHTTPHandler]
	runs     atomic.Int32
	status   atomic.Int32 // If set, the answer to every request.
}

func newRemote(t *testing.T) *remote {
	r := &remote{Server: sdk.NewServer(&sdk.Implementation{Name: "remote"}, nil)}
	r.offer(&sdk.Tool{Name: "echo"}, func(context.Context, *sdk.CallToolRequest) error { return nil })
	r.forgetSessions()
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch given := request.Header.Get("Authorization"); {
		case r.status.Load() != 0:
			w.WriteHeader(int(r.status.Load()))
		case given != "Bearer "+token:
			http.Error(w, "unknown: "+given, http.StatusUnauthorized)
		case request.Header.Get(sessionHeader) != "" && request.Header.Get(versionHeader) != handshakeProtocol:
			http.Error(w, "no version", http.StatusBadRequest)
		default:
			r.sessions.Load().ServeHTTP(w, request)
		}
	}))
	t.Cleanup(listening.Close)
	r.url = listening.URL
	return r
}

func (r *remote) forgetSessions() {
	r.sessions.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return r.Server }, nil))
}

// offer adds a function that returns its arguments.
func (r *remote) offer(tool *sdk.Tool, first func(context.Context, *sdk.CallToolRequest) error) {
	tool.InputSchema = json.RawMessage(`{"type":"object"}`)
	r.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		r.runs.Add(1)
		return &sdk.CallToolResult{StructuredContent: request.Params.Arguments}, first(ctx, request)
	})
}

func (f fixture) addRemote(url, authorization string) {
	tool := catalog.Definition{Name: "t", URL: url, Env: []catalog.Variable{{Name: "AUTHORIZATION", Header: "Authorization"}}}
	_, err := f.Add(f.Context(), tool, true)
	must(f.T, err)
	f.store(tool, "AUTHORIZATION", authorization)
}

func TestAnExpiredSessionIsOpenedAgainAndEachCallRunsOnce(t *testing.T) {
	f, r := newFixture(t), newRemote(t)
	f.addRemote(r.url, "Bearer "+token)
	set := f.start("t")
	wantParts(t, f.call(set, "echo", `{"n":9007199254740993,"t":"`+token+`"}`).Text, "9007199254740993", "[secret AUTHORIZATION]")
	r.forgetSessions()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if result := f.call(set, "echo", `{}`); result.IsError {
				t.Error(result.Text)
			}
		})
	}
	calls.Wait()
	if runs := r.runs.Load(); runs != 9 {
		t.Errorf("9 calls ran %d times", runs)
	}
}

func TestACallWithNoAnswerIsNotSentAgain(t *testing.T) {
	t.Setenv(callTimeoutVariable, "1s")
	f, r := newFixture(t), newRemote(t)
	r.offer(&sdk.Tool{Name: "hang"}, func(ctx context.Context, _ *sdk.CallToolRequest) error {
		select {
		case <-ctx.Done():
		case <-t.Context().Done():
		}
		return nil
	})
	f.addRemote(r.url, "Bearer "+token)
	set := f.start("t")
	if result := f.call(set, "hang", `{}`); !result.Unknown || r.runs.Load() != 1 {
		t.Errorf("%d runs gave %+v", r.runs.Load(), result)
	}
}

func TestAnHTTPErrorSaysWhetherTheCallMayHaveRun(t *testing.T) {
	f, r := newFixture(t), newRemote(t)
	f.addRemote(r.url, "Bearer "+token)
	set := f.start("t")
	for status, unknown := range map[int32]bool{http.StatusBadGateway: true, http.StatusTooManyRequests: false, http.StatusUnauthorized: false} {
		r.status.Store(status)
		if result := f.call(set, "echo", `{}`); !result.IsError || result.Unknown != unknown {
			t.Errorf("HTTP %d gave %+v", status, result)
		}
		r.status.Store(0)
		if result := f.call(set, "echo", `{}`); result.IsError {
			t.Errorf("after HTTP %d: %s", status, result.Text)
		}
	}
}

func TestARefusedHeaderGivesAHint(t *testing.T) {
	f := newFixture(t)
	f.addRemote(newRemote(t).url, "Bearer out-of-date")
	err := f.failure("t")
	wantError(t, err, exitcode.Auth, ReasonUnauthorized, "401", "tools secret set t AUTHORIZATION")
	wantNone(t, err.Error(), "out-of-date")
}

func TestARedirectToAnotherOriginIsNotFollowed(t *testing.T) {
	f := newFixture(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other origin was called") }))
	defer other.Close()
	moved := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	f.addRemote(moved.URL, "Bearer "+token)
	wantError(t, f.failure("t"), exitcode.Server, ReasonStartFailed, "redirect")
}

func TestServerRequestsProgressAndOutputSchemas(t *testing.T) {
	f, r := newFixture(t), newRemote(t)
	typed := &sdk.Tool{Name: "typed", OutputSchema: json.RawMessage(`{"type":"object","required":["n"]}`)}
	r.offer(typed, func(ctx context.Context, request *sdk.CallToolRequest) error {
		if err := request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: "p", Progress: 1}); err != nil {
			return err
		}
		return request.Session.Ping(ctx, nil)
	})
	f.addRemote(r.url, "Bearer "+token)
	set := f.start("t")
	if result := f.call(set, "typed", `{"n":1}`); result.IsError {
		t.Error(result.Text)
	}
	wantParts(t, f.call(set, "typed", `{}`).Text, "The call ran", "output schema")
}

func TestAnOlderServerStartsWhateverItMakesOfDiscover(t *testing.T) {
	t.Setenv(startTimeoutVariable, "4s")
	for name, answer := range map[string]http.HandlerFunc{
		"an error": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"a ban":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"no body":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) },
		"silence": func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
			_, _ = io.Copy(io.Discard, request.Body)
			<-request.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, behind := newFixture(t), newRemote(t)
			older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				if request.Header.Get(methodHeader) == "server/discover" {
					answer(w, request)
				} else {
					behind.sessions.Load().ServeHTTP(w, request)
				}
			}))
			defer older.Close()
			f.addRemote(older.URL, token)
			set := StartNow(t.Context(), f.Catalog, []string{"t"})
			defer set.Close()
			must(t, set.Ensure(t.Context(), "t"))
		})
	}
}
