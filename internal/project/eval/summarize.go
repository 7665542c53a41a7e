package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"fruxon/internal/base/plaintext"
	"fruxon/internal/base/stats"
	"fruxon/internal/exitcode"
)

const (
	reasonNotStarted = "not_started"

	// listedCases is shared among the variants, so that the result fits a driver's screen however many there are.
	listedCases    = 10
	listedProblems = 5
	nameLength     = 120
	reasonLength   = 160
)

// round keeps a figure short.
func round(value float64, digits int) float64 {
	scale := math.Pow10(digits)
	if rounded := math.Round(value*scale) / scale; rounded != 0 {
		return rounded
	}
	return 0 // Not -0.
}

// share keeps four digits, or more where those would end in a 5: people are shown three, and 12 of 22 is 54.5%, not 54.6%.
func share(value float64) float64 {
	if math.Mod(math.Round(math.Abs(value)*1e4), 10) == 5 {
		return round(value, 9)
	}
	return round(value, 4)
}

func dollars(value float64) float64 { return round(value, 9) }

func shares(interval [2]float64) [2]float64 {
	return [2]float64{share(interval[0]), share(interval[1])}
}

// outcomes scores each trial of a variant: 1 if it passed, and 0 if it failed.
func (e *Eval) outcomes(variant int) stats.Cases {
	cases := make(stats.Cases, len(e.Scenarios))
	for at := range cases {
		c := &cases[at]
		for _, trial := range e.report.TrialsOf(variant, at) {
			switch trial.Status {
			case Passed:
				c.Scores = append(c.Scores, 1)
			case Failed:
				c.Scores = append(c.Scores, 0)
			default:
				c.Unrun++
			}
		}
	}
	return cases
}

// example is the first trial with a status. The caller knows that there is one.
func example(trials []Trial, status string) Trial {
	return trials[slices.IndexFunc(trials, func(trial Trial) bool { return trial.Status == status })]
}

func (t Trial) lastRecord() string {
	if len(t.Records) == 0 {
		return ""
	}
	return t.Records[len(t.Records)-1]
}

func (t Trial) shortCase() string { return plaintext.Excerpt(t.Case, nameLength) }
func (t Trial) shortFailure() string {
	return plaintext.Excerpt(strings.Join(t.Failures, "; "), reasonLength)
}

// summarize makes the result from the trials. stopped is why some were never started.
func (e *Eval) summarize(spent float64, stopped *exitcode.Error) {
	size := e.Size()
	result := Result{
		Cases: size.Cases, Trials: size.Trials, Planned: size.Planned, Reused: size.Reused, ToRun: size.ToRun,
		Spent: dollars(spent), MinPassRate: e.MinPassRate, Comparisons: []Comparison{}, Problems: e.problems(stopped),
		SpentEarlier: size.SpentEarlier, SpentTotal: dollars(e.spentEarlier + spent),
	}
	listed := max(listedCases/len(e.Variants), 1)
	failing := listed
	if len(e.Variants) > 1 {
		failing = max(listed/2, 1) // The cases that moved are mostly the same ones.
	}
	for variant := range e.Variants {
		result.Variants = append(result.Variants, e.measure(variant, failing))
		if variant > 0 {
			result.Comparisons = append(result.Comparisons, e.compare(variant, listed))
		}
	}
	result.Warnings = slices.Concat(size.Warnings, result.Unwritten())
	result.Passed = result.Err() == nil
	e.report.Result = result
}

func (e *Eval) measure(variant, listed int) Variant {
	choice := e.Variants[variant]
	v := Variant{Name: choice.Name, Spec: choice.Spec, Model: modelName(choice.Model), ReusedFrom: e.reusedFrom[variant]}
	v.Failing = []FailingCase{}
	cases := e.outcomes(variant)
	var latencies []int64
	for at, c := range cases {
		trials := e.report.TrialsOf(variant, at)
		if tally := c.Tally(); tally.Passes < tally.Trials {
			failed := example(trials, Failed)
			v.Failing = append(v.Failing, FailingCase{
				Case: failed.shortCase(), Rate: share(stats.Mean(c.Scores)), Failure: failed.shortFailure(),
				Agent: failed.Agent, Record: failed.lastRecord(),
			})
		}
		for _, trial := range trials {
			v.HeldWrites, v.LiveWrites = v.HeldWrites+trial.HeldWrites, v.LiveWrites+trial.LiveWrites
			if trial.Status == Passed && trial.StateWithoutWrite != "" {
				v.PassesWithoutWrite++
			}
			if trial.Reused {
				v.Reused++
			}
			if trial.Status != Errored {
				v.Cost.add(trial)
				latencies = append(latencies, trial.LatencyMs)
			}
		}
	}
	count, rate := cases.Count(), cases.PassRate(e.Trials)
	v.Passes, v.Failures, v.Errors, v.Partial = count.Passes, count.Failures, count.Unrun, count.Partial()
	v.PassRate, v.Interval = share(rate.Mean), shares(rate.Interval)
	v.Below = len(latencies) > 0 && stats.Below(rate.Mean, e.MinPassRate)
	for _, chance := range rate.PassK {
		v.PassK = append(v.PassK, share(chance))
	}
	if len(latencies) > 0 {
		slices.Sort(latencies)
		v.Latency = Latency{Median: stats.Percentile(latencies, 50), P95: stats.Percentile(latencies, 95)}
		v.Cost.PerTrial = dollars(v.Cost.Total / float64(len(latencies)))
	}
	v.Cost.Total, v.Cost.Judges, v.Cost.Users = dollars(v.Cost.Total), dollars(v.Cost.Judges), dollars(v.Cost.Users)
	slices.SortStableFunc(v.Failing, func(a, b FailingCase) int { return cmp.Compare(a.Rate, b.Rate) })
	v.FailingCount, v.Failing = len(v.Failing), v.Failing[:min(len(v.Failing), listed)]
	return v
}

func (c *Cost) add(trial Trial) {
	c.Total, c.Judges, c.Users = c.Total+trial.Cost, c.Judges+trial.JudgeCost, c.Users+trial.UserCost
	c.Unknown = c.Unknown || trial.CostUnknown
}

func (e *Eval) compare(variant, listed int) Comparison {
	found := stats.Pair(e.outcomes(0), e.outcomes(variant), len(e.Variants)-1)
	c := Comparison{
		Variant: e.Variants[variant].Name, Baseline: e.Variants[0].Name, Verdict: string(found.Verdict),
		Difference: share(found.Difference), PValue: round(found.PValue, 6), Detectable: share(found.Detectable),
		Cases: found.Cases, Partial: found.Partial, Improved: len(found.Improved), Regressed: len(found.Regressed), Moved: []Move{},
	}
	// A close call must not be rounded onto 0.
	c.Interval = [2]float64{round(found.Interval[0], 6), round(found.Interval[1], 6)}
	moves := slices.Concat(found.Regressed, found.Improved)
	for _, move := range moves[:min(len(moves), listed)] {
		c.Moved = append(c.Moved, e.illustrate(variant, move))
	}
	return c
}

// illustrate picks a trial that failed on the worse side of a move, and one that passed on the other.
func (e *Eval) illustrate(variant int, move stats.Move) Move {
	before, after := e.report.TrialsOf(0, move.Case), e.report.TrialsOf(variant, move.Case)
	var old, changed, failed Trial
	if move.To < move.From {
		old, changed = example(before, Passed), example(after, Failed)
		failed = changed
	} else {
		old, changed = example(before, Failed), example(after, Passed)
		failed = old
	}
	return Move{
		Case: failed.shortCase(), From: share(move.From), To: share(move.To), Failure: failed.shortFailure(),
		Agent: failed.Agent, BaselineRecord: old.lastRecord(), Record: changed.lastRecord(),
	}
}

// problems groups the trials that could not run by variant and reason. Those that never started come last, as they only follow.
func (e *Eval) problems(stopped *exitcode.Error) []Problem {
	problems, places := []Problem{}, map[[2]string]int{}
	var unstarted Problem
	for _, trial := range e.report.Trials {
		if trial.Status != Errored {
			continue
		}
		met := Problem{Variant: trial.Variant, Case: trial.shortCase(), Record: trial.lastRecord(), Error: trial.Error}
		if trial.Error == stopped {
			unstarted = cmp.Or(unstarted, met)
			unstarted.Trials++
			continue
		}
		kind := [2]string{trial.Variant, trial.Error.Reason}
		if _, known := places[kind]; !known {
			short := *trial.Error
			short.Message, short.Details = plaintext.Excerpt(short.Message, failureLength), nil
			met.Error = &short
			places[kind], problems = len(problems), append(problems, met)
		}
		problems[places[kind]].Trials++
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return b.Trials - a.Trials })
	problems = problems[:min(len(problems), listedProblems)]
	switch {
	case unstarted.Trials == 0:
	case stopped.Reason == reasonNotStarted:
		problems = append(problems, unstarted)
	default:
		problems = slices.Insert(problems, 0, unstarted) // A signal or the cap is the cause.
	}
	return problems
}

// Unrun counts the trials that could not run.
func (r Result) Unrun() (count int) {
	for _, variant := range r.Variants {
		count += variant.Errors
	}
	return count
}

// Err gives the exit code: that of the trials that could not run, else 1 for a variant that is worse or below the least pass rate.
func (r Result) Err() error {
	if len(r.Problems) > 0 {
		failure := *r.Problems[0].Error
		if r.Planned > 0 {
			failure.Message = fmt.Sprintf("%d of %d trials could not run. %s", r.Unrun(), r.Planned, failure.Message)
		}
		if failure.Code == exitcode.Generic && failure.Reason != exitcode.Cancelled().Reason {
			failure.Code = exitcode.Server // Exit 1 would blame the agent.
		}
		return &failure
	}
	const drillDown = "To see why a case failed: fruxon agents executions trace AGENT RECORD"
	for _, c := range r.Comparisons {
		if c.Verdict == string(stats.Worse) {
			return exitcode.New(exitcode.Generic, "variant_worse", "%s", c.Sentence()).WithHint(drillDown)
		}
	}
	for _, v := range r.Variants {
		if v.Below {
			return exitcode.New(exitcode.Generic, "below_min_pass_rate", "%s", r.belowSentence(v)).WithHint(drillDown)
		}
	}
	return nil
}
