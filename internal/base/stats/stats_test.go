package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4 }

func moves(up, down, same int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, up), slices.Repeat([]float64{-1}, down), make([]float64, same))
}

func TestPassRate(t *testing.T) {
	for name, c := range map[string]struct {
		cases []Tally
		want  Rate
	}{
		"nothing ran":         {[]Tally{{}}, Rate{0, [2]float64{0, 1}, []float64{0, 0}}},
		"every trial passes":  {slices.Repeat([]Tally{{2, 2}}, 10), Rate{1, [2]float64{0.7225, 1}, []float64{1, 1}}},
		"every trial fails":   {slices.Repeat([]Tally{{0, 2}}, 10), Rate{0, [2]float64{0, 0.2775}, []float64{0, 0}}},
		"some trials are out": {[]Tally{{1, 2}, {2, 2}, {0, 1}, {}}, Rate{0.5, [2]float64{0.1538, 0.8462}, []float64{0.5, 0.5}}},
	} {
		got := PassRate(c.cases, 2)
		same := near(got.Mean, c.want.Mean) && slices.EqualFunc(got.Interval[:], c.want.Interval[:], near)
		if !same || !slices.EqualFunc(got.PassK, c.want.PassK, near) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		differences []float64
		comparisons int
		p           float64
		verdict     Verdict
	}{
		"no cases":                 {nil, 1, 1, Inconclusive},
		"nothing moved":            {moves(0, 0, 50), 1, 1, Inconclusive},
		"five losses are too few":  {moves(0, 5, 45), 1, 2.0 / 32, Inconclusive},
		"six losses":               {moves(0, 6, 44), 1, 2.0 / 64, Worse},
		"six losses, two variants": {moves(0, 6, 44), 2, 4.0 / 64, Inconclusive},
		"nine wins and a loss":     {moves(9, 1, 0), 1, 22.0 / 1024, Better},
		"a small loss everywhere":  {slices.Repeat([]float64{-0.1}, 10), 1, 2.0 / 1024, Worse},
		"rounding is no move":      {slices.Repeat([]float64{-1e-16}, 10), 1, 1, Inconclusive},
		"not numbers":              {[]float64{math.NaN(), math.Inf(1)}, 0, 1, Inconclusive},
	} {
		got := Compare(c.differences, c.comparisons)
		if got.Verdict != c.verdict || !near(got.PValue, c.p) {
			t.Errorf("%s: got %+v, want %s at p = %v", name, got, c.verdict, c.p)
		}
		checkSound(t, got)
	}
}

func TestDetectableWhenNothingMoved(t *testing.T) {
	for cases, want := range map[int]float64{0: 1, 5: 1, 10: 0.6, 50: 0.12} {
		if got := Compare(moves(0, 0, cases), 1).Detectable; !near(got, want) {
			t.Errorf("%d cases: got %v, want %v", cases, got, want)
		}
	}
}

// checkSound holds what is true of every comparison. A NaN fails each of these.
func checkSound(t *testing.T, c Comparison) {
	t.Helper()
	low, high := c.Interval[0], c.Interval[1]
	inRange := -1 <= low && low <= c.Difference && c.Difference <= high && high <= 1 && low < high && c.Detectable > 0 && c.Detectable <= 1
	agrees := (low > 0) == (c.Verdict == Better) && (high < 0) == (c.Verdict == Worse) && (c.PValue >= alpha) == (c.Verdict == Inconclusive)
	if !inRange || !agrees {
		t.Fatalf("unsound: %+v", c)
	}
}

func TestEveryComparisonIsSound(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	for range 3000 {
		differences := make([]float64, random.IntN(80))
		steps, lean := float64(1+random.IntN(10)), random.Float64()*2-1
		for i := range differences {
			differences[i] = math.Round(min(max(lean+random.NormFloat64()/2, -1), 1)*steps) / steps
		}
		comparisons := 1 + random.IntN(5)
		got := Compare(differences, comparisons)
		checkSound(t, got)
		slices.Reverse(differences)
		if again := Compare(differences, comparisons); again != got {
			t.Fatalf("the order of cases matters: %+v, then %+v", got, again)
		}
	}
	checkSound(t, Compare(moves(0, 5000, 0), 1))
}

func TestSamplingAgreesWithCounting(t *testing.T) {
	sizes := make([]int64, 100)
	for i := range sizes {
		sizes[i] = int64(i + 1)
	}
	exact, counted := countTail(sizes, 2000)
	if sampled := sampleTail(sizes, 2000); !counted || math.Abs(sampled-exact) > 0.005 {
		t.Errorf("counted %v (%v), sampled %v", exact, counted, sampled)
	}
}
