package scenario

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/dataset"
)

// caseRow is what one case of a scenario was made from.
type caseRow struct {
	dataset.Row
	template   script // Before the row's values were filled in.
	recording  string // Its recording's name, less the suffix.
	unrecorded bool   // It has no recording, and the scenario has others.
}

// Titled names one case of something, for a person.
func Titled(name, label string) string {
	if label == "" {
		return name
	}
	return name + " [" + label + "]"
}

// Title tells a scenario from its other cases.
func (s *Scenario) Title() string { return Titled(s.Name, s.Case) }

// Title tells a result from those of its scenario's other cases.
func (r Result) Title() string { return Titled(r.Name, r.Case) }

// RecordingsFolder holds the recordings of a scenario's cases, one file each.
func RecordingsFolder(file string) string { return stem(file) + ".recordings" }

// RecordingFile is where the recording of this scenario, or of this case, is kept.
func (s *Scenario) RecordingFile() string {
	if s.row == nil {
		return RecordingPath(s.File)
	}
	return filepath.Join(RecordingsFolder(s.File), s.row.recording+RecordingSuffix)
}

// expand gives a scenario for each row of its cases. A fault that several rows share is told of the first.
func (s *Scenario) expand(source *document.Document) ([]*Scenario, []lint.Finding) {
	name, data, err := agentfile.ReadBeside(filepath.Dir(s.File), s.Cases)
	if err != nil {
		failure := exitcode.From(err)
		return nil, []lint.Finding{{Code: failure.Reason, File: s.File, Line: source.Line("/cases"), Message: failure.Message, Fix: failure.Hint}}
	}
	rows, err := dataset.ReadRows(name, data)
	if err != nil {
		return nil, []lint.Finding{lint.Unparsed(name, exitcode.From(err))}
	}
	labels, labelled, faults := labelsOf(name, rows)
	if faults != nil {
		return nil, faults
	}
	var all lint.Report
	cases, inputs, alike := make([]*Scenario, len(rows)), s.inputColumns(), map[string]int{}
	for i, row := range rows {
		one := *s
		one.Case, one.row = labels[i], &caseRow{Row: row, template: s.script(), recording: recordingOfLabel(labels[i])}
		if !labelled {
			one.row.recording = recordingOfValues(row, inputs, alike)
		}
		for _, fault := range one.fillIn() {
			if !slices.ContainsFunc(all.Errors, func(told lint.Finding) bool { return told.Pointer == fault.Pointer && told.Code == fault.Code }) {
				fault.Message = fmt.Sprintf("With line %d of %s: %s", row.Line, name, fault.Message)
				all.Errors = append(all.Errors, fault)
			}
		}
		cases[i] = &one
	}
	all.Locate(source.Name, source.Line)
	return cases, all.Errors
}

// fillIn puts its row's values into a case, and returns what is then wrong with it.
func (s *Scenario) fillIn() []lint.Finding {
	f := &filler{row: s.row.Row}
	s.Name = f.text("/name", s.Name, false)
	if s.setScript(f.script(s.row.template)); len(f.report.Errors) == 0 {
		s.checkScript(&f.report)
	}
	return f.report.Errors
}

// labelsOf names each row by its id, or its name, or else its number. labelled says that a column did.
func labelsOf(file string, rows []dataset.Row) (labels []string, labelled bool, _ []lint.Finding) {
	labelOf := func(row dataset.Row, column string) string {
		value, _ := valueOf(row, column)
		return strings.Join(strings.Fields(textOf(value)), " ")
	}
	column := ""
	for _, candidate := range []string{"name", "id"} {
		if slices.ContainsFunc(rows, func(row dataset.Row) bool { return labelOf(row, candidate) != "" }) {
			column = candidate
		}
	}
	lines := map[string]int{}
	for i, row := range rows {
		label, problem := strconv.Itoa(i+1), ""
		if column != "" {
			label = labelOf(row, column)
		}
		if label == "" {
			problem = fmt.Sprintf("The row has no %s, and others do.", column)
		} else if lines[label] > 0 {
			problem = fmt.Sprintf("The %s %q is also that of line %d.", column, label, lines[label])
		}
		if problem != "" {
			const fix = "Give each row an id of its own, which names its result and its recording."
			return nil, false, []lint.Finding{{Code: "invalid_case", File: file, Line: row.Line, Message: problem, Fix: fix}}
		}
		labels, lines[label] = append(labels, label), row.Line
	}
	return labels, column != "", nil
}

var unsafeInName = lazy.Regexp(`[^a-z0-9_-]+`)

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:12] }

// recordingOfLabel gives a name that any file system takes, and that no other label has, even where letter case is ignored.
func recordingOfLabel(label string) string {
	const longest = 60
	name := unsafeInName().ReplaceAllString(strings.ToLower(label), "-")
	if name != label || len(name) > longest {
		name = name[:min(len(name), longest)] + "." + digest([]byte(label))
	}
	return "case-" + name
}

// recordingOfValues names a row's recording by what the agent is given, as its number changes when rows move.
func recordingOfValues(row dataset.Row, columns []string, alike map[string]int) string {
	var values []string
	for _, column := range columns {
		value, _ := valueOf(row, column)
		values = append(values, textOf(value))
	}
	name := "row-" + digest(jsontext.Of(values))
	if alike[name]++; alike[name] > 1 {
		name += "-" + strconv.Itoa(alike[name])
	}
	return name
}

// inputColumns lists the columns that are used outside assertions.
func (s *Scenario) inputColumns() (columns []string) {
	inputs := script{Tools: s.Tools, Responders: s.Responders, Steps: slices.Clone(s.Steps)}
	for i := range inputs.Steps {
		inputs.Steps[i].Expect = nil
	}
	for _, match := range placeholder().FindAllStringSubmatch(string(jsontext.Of(inputs)), -1) {
		columns = append(columns, strings.ToLower(match[1]))
	}
	return slices.Compact(slices.Sorted(slices.Values(columns)))
}

// markUnrecorded finds the cases that would run live in a scenario that is meant to be replayed.
func markUnrecorded(cases []*Scenario) {
	if len(cases) == 0 || cases[0].row == nil {
		return
	}
	// A folder that is not there holds none.
	kept, _ := agentfile.Find(RecordingsFolder(cases[0].File), func(file string) bool { return strings.HasSuffix(file, RecordingSuffix) })
	replayed := len(kept) > 0 || userfile.Exists(RecordingPath(cases[0].File))
	for _, one := range cases {
		one.row.unrecorded = replayed && one.Recording == nil
	}
}

func (s *Scenario) unrecordedResult() Result {
	result := s.newResult()
	result.Status, result.SetupRefs = Stale, map[string]string{}
	result.Stale = "This case is new or has changed, as there is no " + s.RecordingFile() + ".\n"
	result.Failures = []string{"the case has no recording, so it was not run: record it with --record, and --filter to leave the others as they are"}
	return result
}
