package scenario

import (
	"encoding/xml"
	"fmt"
	"html"
	"slices"
	"strings"

	"fruxon/internal/cli/render"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string      `xml:"name,attr"`
	ClassName string      `xml:"classname,attr"`
	File      string      `xml:"file,attr"`
	Time      float64     `xml:"time,attr"`
	Failure   *junitFault `xml:"failure"`
	Error     *junitFault `xml:"error"`
	Output    string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

func (r Result) explanation() string {
	return strings.TrimSpace(strings.Join(append(r.Failures[:len(r.Failures):len(r.Failures)], r.FirstDifference, r.Stale), "\n"))
}

// JUnit gives the verdict as JUnit XML. The encoder replaces what XML cannot hold.
func (v Verdict) JUnit() ([]byte, error) {
	suite := junitSuite{junitTotals: junitTotals{Name: "fruxon", Tests: v.Total}}
	var totalMs int64
	for _, result := range v.Results {
		one := junitCase{Name: result.Name, ClassName: result.Agent, File: result.File, Time: float64(result.DurationMs) / 1000, Output: strings.Join(result.Replies, "\n")}
		if totalMs += result.DurationMs; result.Status == Errored {
			one.Error = &junitFault{Message: result.Error.Message, Type: result.Error.Reason, Text: result.Error.Hint}
			suite.Errors++
		} else if !result.Passed {
			one.Failure = &junitFault{Message: result.Failures[0], Type: result.Status, Text: result.explanation()}
			suite.Failures++
		}
		if result.Passed && result.Stale != "" {
			one.Output = "The recording is stale, which was allowed:\n" + result.Stale + one.Output
		}
		suite.Cases = append(suite.Cases, one)
	}
	suite.Time = float64(totalMs) / 1000
	encoded, err := xml.MarshalIndent(junitSuites{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	return append([]byte(xml.Header), append(encoded, '\n')...), err
}

// inert makes text that Markdown shows as it is: no markup, link, mention or line break of its own.
func inert(text string) string {
	var out strings.Builder
	for _, r := range render.Safe(text) {
		if strings.ContainsRune("\n\\`*_[]()|~$!#@:", r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteString(html.EscapeString(string(r)))
		}
	}
	return out.String()
}

// Summary gives the verdict as Markdown for a pull request.
func (v Verdict) Summary() []byte {
	// A comment on GitHub holds 65,536 characters.
	const mostRows, mostDetailed, longest = 100, 15, 1000
	var out strings.Builder
	fmt.Fprintf(&out, "## %d of %d scenarios passed\n\n| Result | Scenario | Agent | Model |\n|---|---|---|---|\n", v.PassedCount, v.Total)
	failed := slices.DeleteFunc(slices.Clone(v.Results), func(r Result) bool { return r.Passed })
	rows := slices.Concat(failed, slices.DeleteFunc(slices.Clone(v.Results), func(r Result) bool { return !r.Passed }))
	for _, result := range rows[:min(len(rows), mostRows)] {
		status := result.Status
		if result.Repeats != nil {
			status += fmt.Sprintf(" (%d/%d)", result.Repeats.Passes, result.Repeats.Runs)
		}
		if result.Passed && result.Stale != "" {
			status += ", but stale"
		}
		fmt.Fprintf(&out, "| %s | <code>%s</code> | <code>%s</code> | %s |\n", status, inert(render.Excerpt(result.Name, 80)), inert(result.Agent), inert(result.ModelSource))
	}
	if len(rows) > mostRows {
		fmt.Fprintf(&out, "\nAnd %d more.\n", len(rows)-mostRows)
	}
	for _, result := range failed[:min(len(failed), mostDetailed)] {
		why := []rune(result.explanation())
		fmt.Fprintf(&out, "\n### <code>%s</code>\n\n<pre>%s</pre>\n", inert(render.Excerpt(result.Name, 80)), inert(string(why[:min(len(why), longest)])))
		if len(result.Replies) > 0 {
			fmt.Fprintf(&out, "\nLast reply:\n\n<pre>%s</pre>\n", inert(render.Excerpt(result.Replies[len(result.Replies)-1], longest)))
		}
	}
	return []byte(out.String())
}
