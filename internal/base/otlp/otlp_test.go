package otlp

import (
	"encoding/pem"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fruxon/internal/base/tracecontext"
)

// read takes variables as NAME=value, without OTEL_, and with * for EXPORTER_OTLP_.
func read(variables ...string) (*Settings, error) {
	env := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env["OTEL_"+strings.Replace(name, "*", "EXPORTER_OTLP_", 1)] = value
	}
	return ReadSettings(func(name string) string { return env[name] })
}

const loopback = "*ENDPOINT=http://127.0.0.1:1"

func TestTheVariablesChooseTheEndpoint(t *testing.T) {
	for variables, want := range map[string]string{
		"":                                 "",
		"SERVICE_NAME=a":                   "",
		loopback + " SDK_DISABLED=TRUE":    "",
		loopback + " TRACES_EXPORTER=none": "",
		"TRACES_EXPORTER=otlp":             "http://localhost:4318/v1/traces",
		loopback:                           "http://127.0.0.1:1/v1/traces",
		loopback + "/otel/":                "http://127.0.0.1:1/otel/v1/traces",
		loopback + " *TRACES_ENDPOINT=http://127.0.0.1:2/in":    "http://127.0.0.1:2/in",
		loopback + " *PROTOCOL=grpc *TRACES_PROTOCOL=http/json": "http://127.0.0.1:1/v1/traces",
	} {
		settings, err := read(strings.Fields(variables)...)
		got := ""
		if settings != nil {
			got = settings.endpoint.String()
		}
		if got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", variables, got, err, want)
		}
	}
}

func TestAFaultyVariableIsNamedAndNotQuoted(t *testing.T) {
	for _, variable := range []string{
		"*ENDPOINT=hunter2", "*PROTOCOL=hunter2", "*HEADERS=hunter2", "*HEADERS=a=hunter2%0A", "*TRACES_HEADERS=Key: hunter2=",
		"*TIMEOUT=hunter2", "*COMPRESSION=hunter2", "*CERTIFICATE=hunter2", "*CLIENT_KEY=hunter2", "RESOURCE_ATTRIBUTES=hunter2",
		"TRACES_SAMPLER=hunter2", "TRACES_EXPORTER=hunter2", "BSP_SCHEDULE_DELAY=hunter2",
	} {
		name, _, _ := strings.Cut(strings.TrimPrefix(variable, "*"), "=")
		settings, err := read(loopback, variable)
		if said := fmt.Sprint(err); settings != nil || !strings.Contains(said, name) || strings.Contains(said, "hunter2") {
			t.Errorf("%s: %v", variable, err)
		}
	}
}

func TestARatioKeepsThatShareOfTraces(t *testing.T) {
	settings, _ := read(loopback, "TRACES_SAMPLER=parentbased_traceidratio", "TRACES_SAMPLER_ARG=0.25")
	random, kept := rand.NewChaCha8([32]byte{}), 0
	for range 4000 {
		var trace [16]byte
		_, _ = random.Read(trace[:])
		if settings.Sampler.Keeps(trace, tracecontext.Parent{}) {
			kept++
		}
		if !settings.Sampler.Keeps(trace, tracecontext.Parent{Trace: trace, Span: [8]byte{1}, Sampled: true}) {
			t.Fatal("the parent's choice was not followed")
		}
	}
	if kept < 900 || kept > 1100 {
		t.Errorf("kept %d of 4000", kept)
	}
}

// exportTo returns an exporter, and a channel of what it gives up.
func exportTo(t *testing.T, collector *httptest.Server, variables ...string) (*Exporter, chan string) {
	t.Cleanup(collector.Close)
	settings, err := read(append(variables, "*ENDPOINT="+collector.URL, "BSP_SCHEDULE_DELAY=0")...)
	if err != nil {
		t.Fatal(err)
	}
	losses := make(chan string, 1000)
	return Start(settings, Scope{}, func(spans int, cause string) { losses <- fmt.Sprint(spans, " ", cause) }), losses
}

func TestSpansAreSentAgainOnlyIfTheyWereNotTaken(t *testing.T) {
	for _, test := range []struct {
		statuses     []int
		answer, want string
	}{
		{[]int{503, 429, 400}, "", "1 answered with status 400"},
		{[]int{504}, "", "1 answered with status 504"},
		{[]int{307}, "", "1 answered with status 307"},
		{[]int{200}, "\x0a\x02\x08\x01", "1 rejected them"},
	} {
		var asked atomic.Int64
		exporter, losses := exportTo(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(test.statuses[int(asked.Add(1)-1)%len(test.statuses)])
			_, _ = io.WriteString(w, test.answer)
		})))
		exporter.Add(Span{})
		if got := <-losses; got != test.want || int(asked.Load()) != len(test.statuses) {
			t.Errorf("%v: %q after %d requests", test.statuses, got, asked.Load())
		}
		exporter.Close()
	}
}

func TestASilentCollectorCostsBoundedMemory(t *testing.T) {
	exporter, losses := exportTo(t, httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	})), "*TIMEOUT=0")
	const spans = 4000
	for range spans {
		exporter.Add(Span{Name: strings.Repeat("x", 10_000)})
	}
	held := 0
	exporter.mu.Lock()
	for _, span := range exporter.queue {
		held += cap(span)
	}
	exporter.mu.Unlock()
	exporter.Close() // With no timeout, only its own limit ends this.
	close(losses)
	lost := 0
	for loss := range losses {
		var count int
		_, _ = fmt.Sscan(loss, &count)
		lost += count
	}
	if held > mostQueuedBytes || lost != spans {
		t.Errorf("held %d bytes, and told of %d lost spans", held, lost)
	}
}

func TestAPrivateCertificateIsTrustedOnlyIfNamed(t *testing.T) {
	for _, named := range []bool{true, false} {
		collector := httptest.NewTLSServer(http.NotFoundHandler())
		file, want := "", "1 has a certificate that is not trusted"
		if named {
			file, want = filepath.Join(t.TempDir(), "ca.pem"), "1 answered with status 404"
			if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: collector.Certificate().Raw}), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		exporter, losses := exportTo(t, collector, "*CERTIFICATE="+file)
		exporter.Add(Span{})
		if got := <-losses; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		exporter.Close()
	}
}
