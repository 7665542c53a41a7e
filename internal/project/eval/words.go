package eval

import (
	"fmt"

	"fruxon/internal/base/stats"
)

// Percent writes a rate for people.
func Percent(rate float64) string { return fmt.Sprintf("%g%%", round(100*rate, 1)) }

// Rate writes one of a variant's rates, and says if it rests on only part of the trials.
func (v Variant) Rate(rate float64) string {
	if v.Errors > 0 && v.Passes+v.Failures == 0 {
		return "unknown"
	}
	return Percent(rate) + v.basis()
}

func (v Variant) basis() string { return Basis(v.Passes+v.Failures, v.Errors) }

// Basis follows a figure that rests on only part of its trials. It is empty if all of them ran.
func Basis(ran, unrun int) string {
	if unrun == 0 {
		return ""
	}
	return fmt.Sprintf(" (only %d of %d ran)", ran, ran+unrun)
}

// Spending says what the eval has cost. money writes an amount.
func (r Result) Spending(money func(float64) string) string {
	if r.SpentEarlier == 0 {
		return "Spent: " + money(r.Spent) + "."
	}
	return fmt.Sprintf("Spent: %s in all, %s by this command and %s earlier.", money(r.SpentTotal), money(r.Spent), money(r.SpentEarlier))
}

// Range writes the interval of a variant's rate.
func (v Variant) Range() string { return Percent(v.Interval[0]) + " to " + Percent(v.Interval[1]) }

// Sentence says what a comparison found.
func (c Comparison) Sentence() string {
	change := fmt.Sprintf("%+.1f points (%+.1f to %+.1f)", 100*c.Difference, 100*c.Interval[0], 100*c.Interval[1])
	moved := fmt.Sprintf("Of the cases, %d improved, %d regressed and %d stayed.", c.Improved, c.Regressed, c.Cases-c.Improved-c.Regressed)
	if c.Partial {
		moved += " This rests on only the trials that ran."
	}
	if c.Verdict != string(stats.Inconclusive) {
		return fmt.Sprintf("%s is %s than %s: %s. %s", c.Variant, c.Verdict, c.Baseline, change, moved)
	}
	reach := fmt.Sprintf("This suite can detect a change of about %.0f points.", 100*c.Detectable)
	if c.Detectable >= 1 {
		reach = "This suite has too few cases to detect a change."
	}
	return fmt.Sprintf("%s against %s is inconclusive: %s. %s %s", c.Variant, c.Baseline, change, moved, reach)
}

func (r Result) belowSentence(v Variant) string {
	return fmt.Sprintf("%s has a pass rate of %g%s, which is below %g.", v.Name, v.PassRate, v.basis(), r.MinPassRate)
}

// ReuseSentence says which of a variant's trials were reused, or is empty if none were.
func (v Variant) ReuseSentence() string {
	switch {
	case v.Reused == 0:
		return ""
	case v.ReusedFrom == unfinishedFolder:
		return fmt.Sprintf("%d trials of %s were kept from the unfinished eval.", v.Reused, v.Name)
	}
	return fmt.Sprintf("%d trials of %s were reused from the eval %s.", v.Reused, v.Name, v.ReusedFrom)
}

// Sentence says why some trials could not run.
func (p Problem) Sentence() string {
	if p.Trials == 0 {
		return "The eval could not run. " + p.Error.Message
	}
	return fmt.Sprintf("%d could not run, such as %s under %s: %s", p.Trials, p.Case, p.Variant, p.Error.Message)
}

// Sentence says how a case moved.
func (m Move) Sentence() string {
	return fmt.Sprintf("%s went from %s to %s: %s", m.Case, Percent(m.From), Percent(m.To), m.Failure)
}
