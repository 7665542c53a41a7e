package daemon

import (
	"testing"

	"fruxon/internal/cli/serve"
	"fruxon/internal/server/runner"
)

func TestTheDefaultCapacitySuitsTheMachine(t *testing.T) {
	for _, c := range []struct {
		asked         int
		files, memory uint64
		want          runner.Capacity
	}{
		{0, 4096, 2 << 30, runner.Capacity{Runs: 1008, Servers: 16}},
		{0, 1 << 20, 16 << 30, runner.Capacity{Runs: 2000, Servers: 128}},
		{0, 256, 16 << 30, runner.Capacity{Runs: 48, Servers: 12}},
		{0, 20, 64 << 20, runner.Capacity{Runs: 1, Servers: 1}},
		{500, 256, 1 << 30, runner.Capacity{Runs: 500}},
	} {
		if got := capacityOf(serve.Options{MaxRuns: c.asked}, c.files, c.memory); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
