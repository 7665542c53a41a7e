package stats

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const suites = 1000

// agents give a new case's chance of passing. Each passes mean of all trials.
var agents = map[string]struct {
	chance func(*rand.Rand) float64
	mean   float64
}{
	"coin":   {func(*rand.Rand) float64 { return 0.5 }, 0.5},
	"uneven": {(*rand.Rand).Float64, 0.5},
	"strong": {func(r *rand.Rand) float64 { return min(10*r.Float64(), 1) }, 0.95},
}

func tryCase(random *rand.Rand, chance float64, trials int) Tally {
	tally := Tally{Trials: trials}
	for range trials {
		if random.Float64() < chance {
			tally.Passes++
		}
	}
	return tally
}

// simulation draws new cases for each suite, and compares variants with a baseline on them.
type simulation struct {
	agent                   string
	cases, trials, variants int
	broken                  float64 // The share of a variant's cases that always fail.
}

// outcome has shares of suites.
type outcome struct {
	worse          float64 // Some variant was called worse.
	rateHeld, held float64 // The baseline's interval held its true rate; each comparison's held the true difference.
	meanDetectable float64
}

func (s simulation) run() (o outcome) {
	random, agent := rand.New(rand.NewPCG(16, uint64(s.cases))), agents[s.agent]
	share := func(happened bool) float64 {
		if happened {
			return 1.0 / suites
		}
		return 0
	}
	holds := func(interval [2]float64, value float64) bool { return interval[0] <= value && value <= interval[1] }
	chances, baseline, differences := make([]float64, s.cases), make([]Tally, s.cases), make([]float64, s.cases)
	for range suites {
		for i := range chances {
			chances[i] = agent.chance(random)
			baseline[i] = tryCase(random, chances[i], s.trials)
		}
		var found []Comparison
		for range s.variants {
			for i, chance := range chances {
				if random.Float64() < s.broken {
					chance = 0
				}
				differences[i] = float64(tryCase(random, chance, s.trials).Passes-baseline[i].Passes) / float64(s.trials)
			}
			found = append(found, Compare(differences, s.variants))
		}
		o.worse += share(slices.ContainsFunc(found, func(c Comparison) bool { return c.Verdict == Worse }))
		o.held += share(!slices.ContainsFunc(found, func(c Comparison) bool { return !holds(c.Interval, -s.broken*agent.mean) }))
		o.rateHeld += share(holds(PassRate(baseline, 0).Interval, agent.mean))
		o.meanDetectable += found[0].Detectable / suites
	}
	return o
}

func TestAnAgentIsSeldomWorseThanItself(t *testing.T) {
	for agent := range agents {
		for _, cases := range []int{10, 50, 500} {
			for _, shape := range []struct{ trials, variants int }{{1, 1}, {4, 1}, {2, 4}} {
				s := simulation{agent: agent, cases: cases, trials: shape.trials, variants: shape.variants}
				got := s.run()
				t.Logf("%+v: %.3f", s, got)
				// Wilson's interval dips under 95% for some counts.
				if got.worse > 0.05 || got.held < 0.93 || got.rateHeld < 0.9 {
					t.Errorf("%+v: %+v", s, got)
				}
			}
		}
	}
}

// Without this, a test that never gave a verdict would pass the one above.
func TestARealDropIsFound(t *testing.T) {
	for _, cases := range []int{10, 50, 500} {
		for _, trials := range []int{1, 4} {
			s := simulation{agent: "strong", cases: cases, trials: trials, variants: 1}
			detectable := s.run().meanDetectable
			// A drop adds spread of its own, so one of just the detectable size is found less often than 4 times in 5.
			for _, want := range []struct{ times, found float64 }{{1, 0.35}, {2, 0.9}} {
				s.broken = min(want.times*detectable/agents[s.agent].mean, 1)
				got := s.run()
				t.Logf("%+v, %v times %.3f: %.3f", s, want.times, detectable, got)
				if got.worse < want.found || got.held < 0.9 {
					t.Errorf("%+v, %v times %.3f: %+v", s, want.times, detectable, got)
				}
			}
		}
	}
}
