// Package providertest is a fake model server for tests and benchmarks. It
// speaks OpenAI's Chat Completions and Responses, and Anthropic's Messages. A
// request that names one of a vendor's newest models is held to that vendor's rules.
package providertest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"fruxon/internal/base/jsontext"
)

// Model is the one model that the server lists. It answers to any name.
const Model = "fake-model"

// Server plays its replies in order, and then repeats the last.
type Server struct {
	// URL is set by Start. It ends in /v1, and suits every *_BASE_URL.
	URL string

	replies  []Reply
	mu       sync.Mutex
	requests []Request
	played   int
	claude   claudeCache
}

// Request is a model request that the server received.
type Request struct {
	Path   string          `json:"path"`
	Auth   string          `json:"auth"` // The Authorization header, or else X-Api-Key.
	Body   json.RawMessage `json:"body"`
	Header http.Header     `json:"-"`
	// Refused is the vendor's rule that the request broke. Such a request uses up no reply.
	Refused string `json:"refused,omitempty"`
}

// New returns a handler. With no replies it always says "OK".
func New(replies ...Reply) *Server {
	if len(replies) == 0 {
		replies = []Reply{{Text: "OK"}}
	}
	return &Server{replies: replies}
}

// Start serves the replies on a local port until the test ends.
func Start(t interface{ Cleanup(func()) }, replies ...Reply) *Server {
	server := New(replies...)
	listening := httptest.NewServer(server)
	t.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	server.URL = listening.URL + "/v1"
	return server
}

// Requests returns the model requests so far. Listing models is not one.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method + " " + r.URL.Path {
	case "GET /v1/models":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model"}],"has_more":false}`, Model)
	case "POST /v1/chat/completions":
		s.answer(w, r, writeChatCompletion, chatRefusal)
	case "POST /v1/responses":
		s.answer(w, r, writeResponse, responsesRefusal)
	case "POST /v1/messages":
		s.answerMessage(w, r)
	default:
		http.NotFound(w, r)
	}
}

// api writes a reply as events. number makes the ids of its calls unique.
type api func(out io.Writer, reply Reply, number int)

// rules returns the vendor's refusal of a request, or nil. A refusal uses up no reply.
type rules func(Request) *Reply

func (s *Server) answer(w http.ResponseWriter, r *http.Request, write api, refusal rules) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !json.Valid(body) {
		http.Error(w, "The request body is not JSON.", http.StatusBadRequest)
		return
	}
	request := Request{Path: r.URL.Path, Auth: cmp.Or(r.Header.Get("Authorization"), r.Header.Get("X-Api-Key")), Body: body, Header: r.Header}
	reply, number := s.record(request, refusal(request))
	select {
	case <-time.After(time.Duration(reply.DelayMs) * time.Millisecond):
	case <-r.Context().Done():
		return
	}
	plain := reply.Body != "" || reply.Status != 0 && reply.Status != http.StatusOK
	w.Header().Set("Content-Type", "text/event-stream")
	if plain {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))

	// A client that has left is no fault of the fake, so write errors go unreported.
	out := bufio.NewWriterSize(w, 64<<10)
	if plain || reply.SSE != "" {
		_, _ = out.WriteString(reply.Body + reply.SSE)
	} else {
		reply.Usage, reply.request = reply.usageFor(body), request
		write(out, reply, number)
	}
	out.Flush()
	if reply.Hang {
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (s *Server) record(request Request, refusal *Reply) (Reply, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal != nil {
		request.Refused = refusal.fault
		s.requests = append(s.requests, request)
		return *refusal, len(s.requests)
	}
	s.requests = append(s.requests, request)
	s.played++
	return s.replies[min(s.played, len(s.replies))-1], len(s.requests)
}

// repeat writes an event many times at the cost of formatting it once.
func repeat(out io.Writer, times int, write func(io.Writer)) {
	var event strings.Builder
	write(&event)
	for range times {
		_, _ = io.WriteString(out, event.String())
	}
}

func quote(text string) string { return string(jsontext.Of(text)) }
