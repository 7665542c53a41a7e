package stats

import "iter"

// MaxTrials is the most that a case may have under one variant.
const MaxTrials = 100

// Turn is one trial to run. Each field counts from 0.
type Turn struct {
	Number, Case, Variant int
}

// Turns gives trials in the order in which to start them.
// The variants alternate, so that a provider's bad hour or an early stop meets them all alike.
func Turns(trials, cases, variants int) iter.Seq[Turn] {
	return func(yield func(Turn) bool) {
		for number := range trials {
			for at := range cases {
				for variant := range variants {
					if !yield(Turn{Number: number, Case: at, Variant: variant}) {
						return
					}
				}
			}
		}
	}
}

// Case is how the trials of one case went under one variant.
type Case struct {
	Scores []float64 // From 0 to 1, of the trials that ran. Only 1 is a pass.
	Unrun  int       // The trials that could not run, which are neither passes nor failures.
}

// Tally counts the trials that ran, and those that passed.
func (c Case) Tally() Tally {
	tally := Tally{Trials: len(c.Scores)}
	for _, score := range c.Scores {
		if score == 1 {
			tally.Passes++
		}
	}
	return tally
}

// Cases is every case under one variant.
type Cases []Case

// Count is how many trials ended in each way.
type Count struct {
	Passes, Failures, Unrun int
}

// Count adds up the trials.
func (cases Cases) Count() (count Count) {
	for _, c := range cases {
		tally := c.Tally()
		count.Passes += tally.Passes
		count.Failures += tally.Trials - tally.Passes
		count.Unrun += c.Unrun
	}
	return count
}

// Partial reports whether some trials could not run. Those that ran are then seldom a fair sample, and must pass no gate.
func (c Count) Partial() bool { return c.Unrun > 0 }

// PassRate summarizes cases that were each meant to run trials times.
func (cases Cases) PassRate(trials int) Rate {
	tallies := make([]Tally, len(cases))
	for at, c := range cases {
		tallies[at] = c.Tally()
	}
	return PassRate(tallies, trials)
}

// Below reports whether a mean misses the least that a gate asks for. The rounding of a sum does not decide it.
func Below(mean, least float64) bool { return mean < least-1e-9 }
