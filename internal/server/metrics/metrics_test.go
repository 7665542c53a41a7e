package metrics

import (
	"fmt"
	"strings"
	"testing"

	"fruxon/internal/api"
)

func wantLines(t *testing.T, text []byte, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(string(text), "\n"+line+"\n") {
			t.Errorf("no line %s in:\n%.3000s", line, text)
		}
	}
}

func TestARunIsQueuedThenActiveThenCounted(t *testing.T) {
	registry := New()
	run := registry.Begin("a", api.Record{AgentID: "desk", Origin: api.Test}, 1000)
	wantLines(t, registry.Text("a", 2), "fruxon_runs_queued 3", "fruxon_runs_active 0")
	wantLines(t, registry.Text("b", 0), "fruxon_runs_queued 0")
	run.Work(1500)
	wantLines(t, registry.Text("a", 0), "fruxon_runs_queued 0", "fruxon_runs_active 1",
		`fruxon_run_queue_seconds_bucket{le="0.25"} 0`, `fruxon_run_queue_seconds_bucket{le="0.5"} 1`)
	run.End(3000, api.Completed)
	wantLines(t, registry.Text("a", 0), "fruxon_runs_active 0", `fruxon_run_duration_seconds_sum{agent="desk",origin="TEST"} 2`)
}

func TestLabelsAreBoundedAndNothingGoesUncounted(t *testing.T) {
	registry := New()
	for i := range 3 * mostSeries {
		registry.Abandoned("a", api.Record{AgentID: fmt.Sprint("agent", i), Origin: api.Test}, api.Failed)
	}
	text := registry.Text("a", 0)
	wantLines(t, text, `fruxon_runs_total{agent="(other)",origin="TEST",status="FAILED"} 1000`)
	if got := strings.Count(string(text), "fruxon_runs_total{"); got != mostSeries+1 {
		t.Errorf("%d series", got)
	}
}
