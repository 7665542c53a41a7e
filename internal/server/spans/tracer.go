// Package spans turns a run's journal into spans, by OpenTelemetry's conventions for generative AI.
package spans

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/buildinfo"
	"fruxon/internal/base/otlp"
	"fruxon/internal/base/redact"
)

const (
	// conventions is pinned, as those for generative AI still change.
	conventions     = "https://opentelemetry.io/schemas/1.41.0"
	contentVariable = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
	// noticeEvery keeps a dead collector from filling a server's log.
	noticeEvery = time.Minute
)

// Tracer sends the spans of one process's runs. It reads its settings at the first run. A nil one sends nothing.
type Tracer struct {
	Getenv func(string) string
	// Secrets lists the process's own, which are masked beside each run's.
	Secrets func() []redact.Secret
	Notify  func(api.Notice) // It may be nil.

	reading  sync.Once
	exporter atomic.Pointer[otlp.Exporter]
	sampler  otlp.Sampler
	content  bool
	secrets  []redact.Secret

	// Only the exporter's goroutine has these, until it is closed.
	untold    int
	lastCause string
	toldAt    time.Time
}

// On reports whether spans are sent. The first call gives notice of a setting that cannot be followed.
func (t *Tracer) On() bool {
	if t == nil {
		return false
	}
	t.reading.Do(t.start)
	return t.exporter.Load() != nil
}

func (t *Tracer) start() {
	settings, err := otlp.ReadSettings(t.Getenv)
	if err != nil {
		t.notify(api.Notice{Reason: "spans_disabled", Message: fmt.Sprintf("No spans are sent. %s.", err), Hint: "Correct it, or set OTEL_SDK_DISABLED=true."})
	}
	if settings == nil {
		return
	}
	capture := strings.ToLower(strings.TrimSpace(t.Getenv(contentVariable)))
	t.content = slices.Contains([]string{"true", "span_only", "span_and_event"}, capture)
	t.sampler, t.secrets = settings.Sampler, t.Secrets()
	t.exporter.Store(otlp.Start(settings, otlp.Scope{Name: "fruxon", Version: buildinfo.Read().Version, SchemaURL: conventions}, t.lost))
}

func (t *Tracer) notify(notice api.Notice) {
	if t.Notify != nil {
		t.Notify(notice)
	}
}

func (t *Tracer) lost(spans int, cause string) {
	t.untold, t.lastCause = t.untold+spans, cause
	if time.Since(t.toldAt) >= noticeEvery {
		t.tellOfLoss()
	}
}

func (t *Tracer) tellOfLoss() {
	t.notify(api.Notice{
		Reason:  "spans_lost",
		Message: fmt.Sprintf("The collector %s. Spans given up: %d. No run is affected.", t.lastCause, t.untold),
		Hint:    "Check the collector, OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS.",
	})
	t.untold, t.toldAt = 0, time.Now()
}

// Close sends the spans that are left, and takes less than a second.
func (t *Tracer) Close() {
	if exporter := t.exporter.Swap(nil); exporter != nil {
		exporter.Close()
		if t.untold > 0 {
			t.tellOfLoss()
		}
	}
}
