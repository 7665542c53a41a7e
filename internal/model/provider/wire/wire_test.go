package wire

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fruxon/internal/exitcode"
)

// counter is complete once it has had the event "end".
type counter struct {
	events int
	ended  bool
	pause  time.Duration
}

func (c *counter) Event(data []byte) (bool, error) {
	time.Sleep(c.pause)
	c.events++
	c.ended = c.ended || string(data) == "end"
	return false, nil
}
func (c *counter) Whole([]byte) error { return nil }
func (c *counter) Size() int          { return 0 }
func (c *counter) Complete() bool     { return c.ended }

func serviceAt(t *testing.T, address string) Service {
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return Service{Name: "Fake", BaseURL: base, APIKey: "secret-key", Header: http.Header{"X-Api-Key": {"secret-key"}}}
}

func serve(t *testing.T, handler http.HandlerFunc) Service {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a client that leaves.
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return serviceAt(t, server.URL+"/")
}

func send(w http.ResponseWriter, text string) {
	fmt.Fprint(w, text)
	w.(http.Flusher).Flush()
}

func wantFailure(t *testing.T, service Service, code exitcode.Code, words string) {
	t.Helper()
	err := service.Stream(t.Context(), "chat", 1, &counter{})
	if !exitcode.Is(err, code) {
		t.Fatalf("want exit %d, got %v", code, err)
	}
	if shown := err.Error() + exitcode.From(err).Hint; !strings.Contains(shown, words) || strings.Contains(shown, "secret") {
		t.Errorf("want %q and no secret in: %s", words, shown)
	}
}

func TestNothingHangs(t *testing.T) {
	const brief = 30 * time.Millisecond
	for words, c := range map[string]struct {
		limits Limits
		begin  func(http.ResponseWriter)
	}{
		"did not answer within 30ms": {Limits{FirstByte: brief}, func(http.ResponseWriter) {}},
		"sent nothing for 30ms":      {Limits{Idle: brief}, func(w http.ResponseWriter) { send(w, "data: 1\n\n") }},
		"did not finish within 30ms": {Limits{Total: brief}, func(w http.ResponseWriter) { send(w, ": ping\n\n") }},
		"HTTP 503":                   {Limits{Idle: brief}, func(w http.ResponseWriter) { w.WriteHeader(503); send(w, "busy") }},
	} {
		service := serve(t, func(w http.ResponseWriter, r *http.Request) {
			c.begin(w)
			<-r.Context().Done()
		})
		service.Limits = c.limits
		wantFailure(t, service, exitcode.Server, words)
	}
}

func TestOnlyALookUpIsRetryableAfterATimeLimit(t *testing.T) {
	const brief = 30 * time.Millisecond
	for _, limits := range []Limits{{FirstByte: brief}, {Idle: brief}, {Total: brief}} {
		service := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if limits.FirstByte == 0 {
				send(w, ": ping\n\n")
			}
			<-r.Context().Done()
		})
		service.Limits = limits
		if err := service.Stream(t.Context(), "chat", 1, &counter{}); !exitcode.Is(err, exitcode.Server) || exitcode.From(err).Retryable {
			t.Errorf("%+v: a turn gave %#v", limits, err)
		}
		if err := service.Get(t.Context(), "models", nil, new(any)); !exitcode.Is(err, exitcode.Server) || !exitcode.From(err).Retryable {
			t.Errorf("%+v: a look-up gave %#v", limits, err)
		}
	}
}

func TestAnUnknownModelPointsToTheList(t *testing.T) {
	service := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "model not found", http.StatusNotFound) })
	service.ID = "fake"
	wantFailure(t, service, exitcode.NotFound, "fruxon llm-providers models fake")
}

func TestASlowConsumerIsNotASilentServer(t *testing.T) {
	service := serve(t, func(w http.ResponseWriter, r *http.Request) {
		send(w, "data: 1\n\n")
		time.Sleep(300 * time.Millisecond)
		send(w, "data: end\n\n")
	})
	service.Limits.Idle = 200 * time.Millisecond
	if err := service.Stream(t.Context(), "chat", 1, &counter{pause: 400 * time.Millisecond}); err != nil {
		t.Fatal(err)
	}
}

func TestADroppedConnectionFailsOnlyAnUnfinishedAnswer(t *testing.T) {
	dropping := func(event string) Service {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			send(w, "data: "+event+"\n\n")
			panic(http.ErrAbortHandler)
		})
	}
	wantFailure(t, dropping("1"), exitcode.Server, "truncated")
	if err := dropping("end").Stream(t.Context(), "chat", 1, &counter{}); err != nil {
		t.Fatal(err)
	}
}

func TestAnOversizedEvent(t *testing.T) {
	wantFailure(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		send(w, "data: "+strings.Repeat("x", MaxEventSize)+"\n\n")
	}), exitcode.Server, "more than 32 MiB")
}

func TestRedirectsStayWithinTheOrigin(t *testing.T) {
	var reached atomic.Bool
	other := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	service := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/chat":
			http.Redirect(w, r, other.BaseURL.String(), http.StatusTemporaryRedirect)
		case "/old":
			http.Redirect(w, r, "/new", http.StatusPermanentRedirect)
		default:
			send(w, "data: end\n\n")
		}
	})
	wantFailure(t, service, exitcode.Network, other.BaseURL.Host)
	if reached.Load() {
		t.Error("the request went to another origin")
	}
	if err := service.Stream(t.Context(), "old", 1, &counter{}); err != nil {
		t.Fatal(err)
	}
}

func TestUnreachable(t *testing.T) {
	plain, untrusted := httptest.NewServer(http.NotFoundHandler()), httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	host := plain.Listener.Addr().String()
	wantFailure(t, serviceAt(t, untrusted.URL), exitcode.Network, "certificate is not trusted")
	wantFailure(t, serviceAt(t, "https://"+host), exitcode.Network, "plain HTTP")
	plain.Close()
	wantFailure(t, serviceAt(t, "http://me:secret-word@"+host+"/v1?token=secret"), exitcode.Network, "at http://"+host+"/v1:")
}

// Go reads the proxy variables once, so the request is made by a second process.
func TestProxyVariables(t *testing.T) {
	if os.Getenv("BEHIND_TEST_PROXY") != "" {
		wantFailure(t, serviceAt(t, "http://model.invalid/"), exitcode.Server, "proxied model.invalid")
		return
	}
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, "proxied "+r.Host, http.StatusBadGateway) })
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProxyVariables$")
	child.Env = []string{"BEHIND_TEST_PROXY=1", "HTTP_PROXY=" + proxy.BaseURL.String()}
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}
