package eval

import (
	"encoding/xml"
	"fmt"
	"strings"

	"fruxon/internal/base/stats"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string      `xml:"name,attr"`
	ClassName string      `xml:"classname,attr"`
	Failure   *junitFault `xml:"failure"`
	Error     *junitFault `xml:"error"`
	Output    string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

func (s *junitSuite) add(one junitCase) {
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, one)
	if one.Failure != nil {
		s.Failures++
	}
	if one.Error != nil {
		s.Errors++
	}
}

// JUnit gives a test for each variant, comparison and problem. A case is no test, so that the report is red only when the gate is.
func (r Result) JUnit() ([]byte, error) {
	suite := junitSuite{junitTotals: junitTotals{Name: "fruxon eval"}}
	for _, v := range r.Variants {
		lines := []string{fmt.Sprintf("%s passed (%s).", v.Rate(v.PassRate), v.Range())}
		for _, warning := range r.Warnings {
			lines = append(lines, "Warning: "+warning.Message)
		}
		for _, failing := range v.Failing {
			lines = append(lines, fmt.Sprintf("%s: %s (record %s)", failing.Case, failing.Failure, failing.Record))
		}
		one := junitCase{Name: v.Name, ClassName: "variant", Output: strings.Join(lines, "\n")}
		if v.Errors > 0 {
			one.Error = &junitFault{Message: fmt.Sprintf("%d trials could not run.", v.Errors), Type: "trials_not_run"}
		} else if v.Below {
			one.Failure = &junitFault{Message: r.belowSentence(v), Type: "below_min_pass_rate", Text: one.Output}
		}
		suite.add(one)
	}
	for _, c := range r.Comparisons {
		lines := []string{c.Sentence()}
		for _, move := range c.Moved {
			lines = append(lines, fmt.Sprintf("%s (record %s)", move.Sentence(), move.Record))
		}
		one := junitCase{Name: c.Variant + " against " + c.Baseline, ClassName: "comparison", Output: strings.Join(lines, "\n")}
		if c.Verdict == string(stats.Worse) {
			one.Failure = &junitFault{Message: c.Sentence(), Type: "variant_worse", Text: one.Output}
		}
		suite.add(one)
	}
	for _, p := range r.Problems {
		fault := &junitFault{Message: p.Sentence(), Type: p.Error.Reason, Text: p.Error.Hint}
		suite.add(junitCase{Name: strings.TrimSpace(p.Variant + " " + p.Error.Reason), ClassName: "problem", Error: fault})
	}
	encoded, err := xml.MarshalIndent(junitSuites{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	return append([]byte(xml.Header), append(encoded, '\n')...), err
}
