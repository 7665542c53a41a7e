//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/jsontext"
)

// spanVariables reach a script's jobs too.
var spanVariables = []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_PROTOCOL", "OTEL_BSP_SCHEDULE_DELAY", "TRACEPARENT"}

// collector takes OTLP as JSON. The interop tests read protobuf, with OpenTelemetry's own decoder.
type collector struct {
	mu    sync.Mutex
	spans []collectedSpan
	shown int
}

type collectedSpan struct {
	Trace      string `json:"traceId"`
	ID         string `json:"spanId"`
	Parent     string `json:"parentSpanId"`
	Name       string `json:"name"`
	Status     any    `json:"status"`
	Attributes []struct {
		Key   string
		Value map[string]any
	} `json:"attributes,omitempty"`

	// For scripts: the attributes by key, and the name of the parent, if that has arrived.
	Has   map[string]any `json:"has"`
	Under string         `json:"under"`
}

func startCollector(ts *testscript.TestScript, s *script, faults []string) {
	s.spans = &collector{}
	handler := s.spans.take
	if slices.Contains(faults, "silent") {
		handler = func(_ http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			<-request.Context().Done()
		}
	} else if slices.Contains(faults, "refusing") {
		handler = func(w http.ResponseWriter, request *http.Request) {
			http.Error(w, fmt.Sprint(request.Header), http.StatusUnauthorized)
		}
	}
	server := httptest.NewServer(http.HandlerFunc(handler))
	ts.Defer(server.Close)
	if slices.Contains(faults, "dead") {
		server.Close()
	}
	ts.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	ts.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
	ts.Setenv("OTEL_BSP_SCHEDULE_DELAY", "10")
}

func (c *collector) take(w http.ResponseWriter, request *http.Request) {
	var sent struct {
		ResourceSpans [1]struct {
			ScopeSpans [1]struct{ Spans []collectedSpan }
		}
	}
	if err := json.NewDecoder(request.Body).Decode(&sent); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range sent.ResourceSpans[0].ScopeSpans[0].Spans {
		span.Has = map[string]any{}
		for _, attribute := range span.Attributes {
			for _, value := range attribute.Value {
				span.Has[attribute.Key] = value
			}
		}
		span.Attributes = nil
		c.spans = append(c.spans, span)
	}
}

// showSpans also fails if any span has come twice, or more have come than the script expects.
func showSpans(ts *testscript.TestScript, s *script, args []string) {
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	c := s.spans
	eventually(ts, "the spans arrive", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.spans) >= c.shown+count
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	names := map[string]string{}
	for _, span := range c.spans {
		if names[span.ID] != "" {
			ts.Fatalf("the span %s came twice", span.Name)
		}
		names[span.ID] = span.Name
	}
	fresh := append([]collectedSpan{}, c.spans[c.shown:]...)
	for i := range fresh {
		fresh[i].Under = names[fresh[i].Parent]
	}
	if len(fresh) != count {
		ts.Fatalf("%d spans came: %s", len(fresh), jsontext.Of(fresh))
	}
	c.shown, s.streams = len(c.spans), false
	fmt.Fprintf(ts.Stdout(), "%s\n", jsontext.Of(fresh))
}
