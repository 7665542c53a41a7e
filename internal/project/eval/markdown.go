package eval

import (
	"bytes"
	"fmt"
	"strconv"

	"fruxon/internal/project/scenario"
)

// code keeps text from users and models from being read as Markdown.
func code(text string) string { return "<code>" + scenario.Inert(text) + "</code>" }

// Summary gives the result as Markdown for a pull request.
func (r Result) Summary() []byte {
	var out bytes.Buffer
	switch {
	case r.Passed:
		out.WriteString("## The eval passed\n")
	case len(r.Problems) > 0:
		out.WriteString("## The eval is incomplete\n")
	default:
		out.WriteString("## The eval failed\n")
	}
	paragraph := func(text string) {
		if text != "" {
			fmt.Fprintf(&out, "\n<p>%s</p>\n", scenario.Inert(text))
		}
	}
	for _, problem := range r.Problems {
		paragraph(problem.Sentence())
	}
	for _, warning := range r.Warnings {
		paragraph("Warning: " + warning.Message + " " + warning.Hint)
	}
	if len(r.Variants) > 0 {
		spending := r.Spending(func(usd float64) string { return "USD " + significant(usd, 4) })
		fmt.Fprintf(&out, "\nCases: %d. Trials of each: %d. %s\n\n", r.Cases, r.Trials, spending)
		fmt.Fprintf(&out, "| Variant | Pass rate | 95%% interval | pass^%d | USD a trial | Median ms | Not run |\n", r.Trials)
		out.WriteString("|---|---|---|---|---|---|---|\n")
	}
	for _, v := range r.Variants {
		cost := significant(v.Cost.PerTrial, 3)
		if v.Cost.Unknown {
			cost = "unknown"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s | %d | %d |\n",
			code(v.Name), v.Rate(v.PassRate), v.Range(), v.Rate(v.PassK[len(v.PassK)-1]), cost, v.Latency.Median, v.Errors)
	}
	for _, v := range r.Variants {
		paragraph(v.ReuseSentence())
		if v.Below {
			paragraph(r.belowSentence(v))
		}
	}
	for _, c := range r.Comparisons {
		paragraph(c.Sentence())
		if len(c.Moved) > 0 {
			out.WriteString("\n| Case | From | To | Failure |\n|---|---|---|---|\n")
		}
		for _, move := range c.Moved {
			fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", code(move.Case), Percent(move.From), Percent(move.To), code(move.Failure))
		}
		paragraph(unlisted(c.Improved+c.Regressed-len(c.Moved), "moved"))
	}
	if len(r.Variants) == 1 && r.Variants[0].FailingCount > 0 {
		out.WriteString("\n| Case | Pass rate | Failure |\n|---|---|---|\n")
		for _, failing := range r.Variants[0].Failing {
			fmt.Fprintf(&out, "| %s | %s | %s |\n", code(failing.Case), Percent(failing.Rate), code(failing.Failure))
		}
		paragraph(unlisted(r.Variants[0].FailingCount-len(r.Variants[0].Failing), "failed"))
	}
	return out.Bytes()
}

func unlisted(cases int, verb string) string {
	if cases == 0 {
		return ""
	}
	return fmt.Sprintf("%d more %s. The HTML report has every case.", cases, verb)
}

// significant keeps some digits of an amount, and writes no exponent.
func significant(usd float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(usd, 'g', digits, 64), 64) // It reads what it wrote.
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
