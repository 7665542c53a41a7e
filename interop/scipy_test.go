//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"fruxon/internal/base/stats"
)

func TestStatisticsEqualSciPys(t *testing.T) {
	t.Parallel()
	tallies := func(trials int, passes ...int) (table []stats.Tally) {
		for _, count := range passes {
			table = append(table, stats.Tally{Passes: count, Trials: trials})
		}
		return table
	}
	type comparison struct {
		Differences []float64
		Comparisons int
	}
	rates := [][]stats.Tally{
		tallies(1, 1), tallies(1, 1, 0, 1, 1, 1, 0, 1), slices.Repeat(tallies(1, 1, 1, 1, 1, 0), 100),
		tallies(3, 3, 3, 3, 3), tallies(2, 0, 0, 0), tallies(4, 0, 1, 2, 3, 4, 4, 4, 0, 2, 4),
	}
	comparisons := []comparison{
		{slices.Repeat([]float64{1, -1, -1, 0, 0}, 10), 1},
		{slices.Repeat([]float64{1, 1, 1, -1, -1, 0, 0, 0, 0, 0}, 50), 3},
		{[]float64{-1. / 3, -2. / 3, 1. / 3, 0, -1, 1./3 - 1, 1, 2./3 - 1, 0, -1. / 3, 2. / 3, -1}, 1},
		{[]float64{0.91, 0.42, 0.77, -0.13, 0.58, 0.66, 0.35, 0.81, -0.07, 0.49, 0.73, 0.62, 0.95, 0.28}, 2},
	}
	var ours [][]float64
	for _, table := range rates {
		rate := stats.PassRate(table, table[0].Trials)
		ours = append(ours, slices.Concat([]float64{rate.Mean}, rate.Interval[:], rate.PassK))
	}
	for _, table := range comparisons {
		c := stats.Compare(table.Differences, table.Comparisons)
		ours = append(ours, []float64{c.Difference, c.PValue, c.Interval[0], c.Interval[1], c.Detectable})
	}

	tables, err := json.Marshal(map[string]any{"Rates": rates, "Comparisons": comparisons})
	must(t, err)
	python := filepath.Join(pipInstall(t, "scipy==1.17.1", "numpy==2.4.6"), "python")
	script := exec.Command(python, filepath.Join(repository, "interop", "testdata", "scipy_tables.py"))
	script.Stdin, script.Env = bytes.NewReader(tables), []string{"HOME=" + t.TempDir()}
	var theirs [][]float64
	must(t, json.Unmarshal([]byte(mustRun(t, script)), &theirs))
	if len(theirs) != len(ours) {
		t.Fatalf("SciPy answered for %d tables of %d", len(theirs), len(ours))
	}
	for i := range ours {
		if !slices.EqualFunc(ours[i], theirs[i], func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("table %d: ours %v, SciPy's %v", i, ours[i], theirs[i])
		}
	}
}
