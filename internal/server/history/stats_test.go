package history

import (
	"fmt"
	"testing"

	"fruxon/internal/engine"
)

func TestTimesAreByNearestRank(t *testing.T) {
	for count, want := range map[int64][3]int64{1: {1, 1, 1}, 2: {1, 2, 3}, 20: {10, 19, 210}, 21: {11, 20, 231}} {
		var durations []int64
		for took := count; took > 0; took-- {
			durations = append(durations, took)
		}
		if times := timesOf(durations); [3]int64{*times.MedianMs, *times.P95Ms, times.TotalMs} != want {
			t.Errorf("1 to %d: got %d, %d and %d", count, *times.MedianMs, *times.P95Ms, times.TotalMs)
		}
	}
}

func TestEachCallCountsOnce(t *testing.T) {
	intent := func(id string) engine.Entry { return engine.Entry{Intent: &engine.Intent{CallID: id}} }
	gate := func(id string) engine.Entry { return engine.Entry{Gate: &engine.Gate{CallID: id}} }
	result := func(id string, output engine.Output) engine.Entry {
		return engine.Entry{Result: &engine.Result{CallID: id, Output: output}}
	}
	refused := engine.Output{IsError: true, Refused: true}
	journal := []engine.Entry{
		intent("resumed"), intent("resumed"), result("resumed", engine.Output{}),
		intent("reused"), result("reused", engine.Output{IsError: true}), intent("reused"), result("reused", engine.Output{}),
		gate("rejected"), result("rejected", refused), gate("denied"), intent("denied"), result("denied", refused),
		intent("asked"), gate("asked"), intent("cut"),
	}
	got := ""
	for _, call := range callsIn(journal, true) {
		got += fmt.Sprint(call.id, ":", call.failed(), " ")
	}
	if want := "resumed:false reused:true reused:false asked:false cut:true "; got != want {
		t.Errorf("got %s", got)
	}
}
