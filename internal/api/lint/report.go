package lint

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// Finding is one thing wrong with a body.
type Finding struct {
	Code    string `json:"code"`    // A stable slug.
	Pointer string `json:"pointer"` // Where, as a JSON pointer.
	Path    string `json:"path"`    // The same place, as in definition.tools[0].
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Report is the verdict on a body. Warnings never make it invalid.
type Report struct {
	Valid    bool      `json:"valid"`
	Errors   []Finding `json:"errors"`
	Warnings []Finding `json:"warnings"`

	closed  bool
	guesses int
	counts  map[string]int // Of findings, by code.
}

const (
	// mostOfACode keeps a report of a generated file in proportion. It cannot change the verdict.
	mostOfACode = 10_000
	// Each guess reads every candidate.
	mostGuesses = 100
)

// Guess is suggest.Sentence, for as long as a reader would care.
func (r *Report) Guess(typed string, candidates []string) string {
	if r.guesses++; r.guesses > mostGuesses {
		return ""
	}
	return suggest.Sentence(typed, candidates)
}

func (r *Report) add(findings []Finding, code, pointer, message, fix string) []Finding {
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	if r.counts[code]++; r.counts[code] > mostOfACode && len(findings) > 0 {
		return findings
	}
	return append(findings, newFinding(code, pointer, message, fix))
}

// Unsupported is the code of a warning that our engine, though perhaps not the
// hosted one, cannot run a body.
const Unsupported = "unsupported_capability"

func newFinding(code, pointer, message, fix string) Finding {
	var path strings.Builder
	for _, step := range strings.Split(pointer, "/")[1:] {
		if _, err := strconv.Atoi(step); err == nil {
			path.WriteString("[" + step + "]")
		} else {
			path.WriteString("." + strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	return Finding{Code: code, Pointer: pointer, Path: strings.TrimPrefix(path.String(), "."), Message: message, Fix: fix}
}

// Fail adds an error.
func (r *Report) Fail(code, pointer, message, fix string) {
	r.Valid, r.Errors = false, r.add(r.Errors, code, pointer, message, fix)
}

// Warn adds a warning.
func (r *Report) Warn(code, pointer, message, fix string) {
	r.Warnings = r.add(r.Warnings, code, pointer, message, fix)
}

// Add takes in another report's findings.
func (r *Report) Add(other Report) {
	r.Errors, r.Warnings = append(r.Errors, other.Errors...), append(r.Warnings, other.Warnings...)
	r.Valid = len(r.Errors) == 0
}

// For settles the warnings about what our engine lacks: on it they are errors,
// and on the hosted service they are nothing.
func (r *Report) For(hosted bool) {
	r.Warnings = slices.DeleteFunc(r.Warnings, func(finding Finding) bool {
		if finding.Code == Unsupported && !hosted {
			r.Valid, r.Errors = false, append(r.Errors, finding)
		}
		return finding.Code == Unsupported
	})
}

// Locate gives each finding its place in a file, and sorts them by line.
func (r *Report) Locate(file string, line func(pointer string) int) {
	for _, findings := range [][]Finding{r.Errors, r.Warnings} {
		for i := range findings {
			findings[i].File, findings[i].Line = file, line(findings[i].Pointer)
		}
		slices.SortStableFunc(findings, func(a, b Finding) int { return a.Line - b.Line })
	}
}

// Place is where a finding is, for people.
func (f Finding) Place() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.Path
}

// Error reports findings as one failure, or returns nil for none.
func Error(findings []Finding) error {
	if len(findings) == 0 {
		return nil
	}
	reason := "invalid_body"
	if code := findings[0].Code; code == Unsupported || code == legacyFlow {
		reason = code
	}
	messages := make([]string, len(findings))
	for i, finding := range findings {
		if messages[i] = finding.Message; finding.File == "" || !strings.HasPrefix(finding.Message, finding.File) {
			messages[i] = strings.TrimPrefix(finding.Place()+": "+finding.Message, ": ")
		}
	}
	return exitcode.New(exitcode.Validation, reason, "%s", summarise(messages)).WithHint("%s", findings[0].Fix).WithDetails(findings)
}

// Runnable returns the typed body if our engine can run it.
func Runnable(raw json.RawMessage) (api.Body, error) {
	report := Body(raw)
	report.For(false)
	if err := Error(report.Errors); err != nil {
		return api.Body{}, err
	}
	return api.ParseBody(raw)
}

// Storable fails only for what is no body at all: a draft may be unfinished.
func Storable(raw json.RawMessage) error {
	return Error(slices.DeleteFunc(Body(raw).Errors, func(finding Finding) bool { return !finding.Unstorable() }))
}

// Unstorable reports whether the fault keeps a body from being saved as a draft.
func (f Finding) Unstorable() bool {
	return f.Code == legacyFlow || f.Code == wrongType || f.Code == missingDefinition
}

// Unparsed gives the failure to read a file as a finding, to list it among others.
func Unparsed(path string, failure *exitcode.Error) Finding {
	finding := Finding{Code: failure.Reason, File: path, Message: failure.Message, Fix: failure.Hint}
	var places []document.Place
	if json.Unmarshal(failure.Details, &places) == nil && len(places) > 0 {
		finding.Line = places[0].Line
	}
	return finding
}
