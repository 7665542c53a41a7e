package scenario

import (
	"encoding/xml"
	"strings"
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
		one := junitCase{
			Name: result.Title(), ClassName: result.Agent, File: result.File, Time: float64(result.DurationMs) / 1000,
			Output: strings.Join(result.Replies, "\n"),
		}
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
		if result.StateWithoutWrite != "" {
			one.Output = "Warning: " + result.StateWithoutWrite + ".\n" + one.Output
		}
		suite.Cases = append(suite.Cases, one)
	}
	suite.Time = float64(totalMs) / 1000
	encoded, err := xml.MarshalIndent(junitSuites{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	return append([]byte(xml.Header), append(encoded, '\n')...), err
}
