//go:build interop

package interop

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"
)

// observedSandbox has an agent whose model, which is named awkwardly, makes one call that fails.
func observedSandbox(t *testing.T) *sandbox {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		asked, _ := io.ReadAll(request.Body) // Half a request gets the first turn.
		choice := `{"delta":{"tool_calls":[{"index":0,"id":"c1","function":{"name":"kit__fail","arguments":"{}"}}]},"finish_reason":"tool_calls"}`
		if bytes.Contains(asked, []byte("failed on purpose")) {
			choice = `{"delta":{"content":"Désolé."},"finish_reason":"stop"}`
		}
		const usage = `{"prompt_tokens":300,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":100},"cost":0.25}`
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[%s],\"usage\":%s}\n\ndata: [DONE]\n\n", choice, usage)
	}))
	t.Cleanup(model.Close)
	s := newSandbox(t)
	s.setenv("OPENROUTER_BASE_URL", model.URL)
	s.setenv("OPENROUTER_API_KEY", "only-for-this-test")
	s.fruxon(0, "tools", "add", "kit", "--command", build(t, "./interop/testdata/testserver"))
	s.fruxon(0, "apply", s.write("desk.agent.yaml", `{id: desk, definition: {provider: {providerId: openrouter, model: 'm"\é'}, mcpServers: [kit]}}`))
	return s
}

func (s *sandbox) readWithTheirs(given []byte, into any, args ...string) {
	python := filepath.Join(pipInstall(s.t, "opentelemetry-proto==1.46.2", "protobuf==7.37.1", "prometheus-client==0.27.0"), "python")
	script := s.command(python, append([]string{filepath.Join(repository, "interop", "testdata", "observability.py")}, args...)...)
	script.Stdin = bytes.NewReader(given)
	s.run(0, script).decode(into)
}

func TestOpenTelemetryDecodesOurSpans(t *testing.T) {
	t.Parallel()
	type export struct {
		*http.Request
		body []byte
	}
	exports := make(chan export, 10)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // Half a body does not decode.
		exports <- export{request, body}
	}))
	defer collector.Close()
	const trace, caller = "0123456789abcdef0123456789abcdef", "00000000000000a1"
	s := observedSandbox(t)
	s.env = append(s.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_EXPORTER_OTLP_HEADERS=x-key=a%20b==", "OTEL_BSP_SCHEDULE_DELAY=600000",
		"OTEL_SERVICE_NAME=shop", "OTEL_RESOURCE_ATTRIBUTES=service.name=lost, team=a%2Cb%ff", "TRACEPARENT=00-"+trace+"-"+caller+"-01", "TRACESTATE=a=1")
	for _, setting := range [][2]string{{"", ""}, {"http/protobuf", "gzip"}, {"http/json", "none"}} {
		s.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", setting[0])
		s.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", setting[1])
		before := time.Now().Truncate(time.Millisecond).UnixNano()
		if said := s.fruxon(0, "agents", "draft", "run", "desk").stderr; len(exports) != 1 {
			t.Fatalf("%v: %d requests; %s", setting, len(exports), said)
		}
		sent := <-exports
		wantContains(t, sent.URL.Path+" "+sent.Header.Get("X-Key"), "/v1/traces a b==")
		var spans []struct {
			Name, Trace, ID, Parent, State, Scope string
			Kind, Status                          int
			Start, End                            int64
			Attributes, Resource                  map[string]any
		}
		s.readWithTheirs(sent.body, &spans, sent.Header.Get("Content-Type"), sent.Header.Get("Content-Encoding"))
		if len(spans) != 4 {
			t.Fatalf("%v: %+v", setting, spans)
		}
		run := spans[3]
		for i, want := range []string{
			`chat m"\é 3 0 [chat openrouter 300 100 [tool_call] 0.25 <nil> <nil> <nil>]`,
			`execute_tool kit__fail 1 2 [execute_tool <nil> <nil> <nil> <nil> <nil> c1 tool_error <nil>]`,
			`chat m"\é 3 0 [chat openrouter 300 100 [stop] 0.25 <nil> <nil> <nil>]`,
			`invoke_agent desk 1 0 [invoke_agent openrouter 600 200 <nil> 0.5 <nil> <nil> desk]`,
		} {
			span, parent := spans[i], run.ID
			var values []any
			for _, key := range []string{
				"gen_ai.operation.name", "gen_ai.provider.name", "gen_ai.usage.input_tokens", "gen_ai.usage.cache_read.input_tokens",
				"gen_ai.response.finish_reasons", "fruxon.cost_usd", "gen_ai.tool.call.id", "error.type", "gen_ai.agent.id",
			} {
				values = append(values, span.Attributes[key])
			}
			wantContains(t, fmt.Sprintf("%s %d %d %v", span.Name, span.Kind, span.Status, values), want)
			wantContains(t, fmt.Sprintf("%s %s %v", span.Scope, span.State, span.Resource), "fruxon a=1 map[service.name:shop team:a,b\uFFFD]")
			if i == 3 {
				parent = caller
			}
			inTime := before <= run.Start && run.Start <= span.Start && span.Start <= span.End && span.End <= run.End && run.End <= time.Now().UnixNano()
			if span.Trace != trace || span.Parent != parent || !inTime {
				t.Errorf("%v: misplaced: %+v", setting, span)
			}
		}
	}
}

func TestPrometheusParsesOurMetrics(t *testing.T) {
	t.Parallel()
	s := observedSandbox(t)
	var key struct{ Token string }
	s.fruxon(0, "serve", "bootstrap").decode(&key)
	address := (&servedTeam{sandbox: s}).startServer().String()
	s.env = append(s.env, "FRUXON_WORKSPACE=team", "FRUXON_BASE_URL="+address, "FRUXON_TOKEN="+key.Token)
	s.fruxon(0, "agents", "draft", "run", "desk")
	s.fruxon(0, "agents", "draft", "run", "desk")

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/metrics", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+key.Token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	var samples map[string]float64
	s.readWithTheirs(text, &samples, "metrics")
	for name, want := range map[string]float64{
		`fruxon_runs_total desk TEST COMPLETED`:                       2,
		`fruxon_runs_active`:                                          0,
		`fruxon_runs_queued`:                                          0,
		`fruxon_run_queue_seconds_count`:                              2,
		`fruxon_run_duration_seconds_bucket desk TEST +Inf`:           2,
		`fruxon_model_turn_duration_seconds_count openrouter m"\é ok`: 4,
		`fruxon_tool_call_duration_seconds_bucket kit error 900`:      2,
		`fruxon_tokens_total desk TEST openrouter/m"\é input`:         1200,
		`fruxon_tokens_total desk TEST openrouter/m"\é cache_read`:    400,
		`fruxon_cost_usd_total desk TEST openrouter/m"\é`:             1,
	} {
		if got, found := samples[name]; !found || got != want {
			t.Errorf("%s: got %v, want %v in:\n%s", name, got, want, text)
		}
	}
}
