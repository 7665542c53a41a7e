package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func percent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	runtime.GC()
	DelayFirstCollection()
	if got := percent(); got != firstPercent {
		t.Fatalf("before a collection, the percentage is %d", got)
	}
	for deadline := time.Now().Add(time.Minute); percent() != 100; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("after many collections, the percentage is %d", percent())
		}
	}
}

func TestAChosenSettingStands(t *testing.T) {
	t.Setenv("GOGC", "50")
	defer debug.SetGCPercent(debug.SetGCPercent(50))
	DelayFirstCollection()
	restore(100)
	if got := percent(); got != 50 {
		t.Errorf("the percentage is %d", got)
	}
}
