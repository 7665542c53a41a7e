package scenario

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

// IsFile reports whether a name is one that a search for scenarios finds.
func IsFile(path string) bool {
	name := strings.ToLower(path)
	return strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml") || strings.HasSuffix(name, ".test.json")
}

func stem(path string) string {
	if path = strings.TrimSuffix(path, filepath.Ext(path)); strings.EqualFold(filepath.Ext(path), ".test") {
		return path[:len(path)-len(".test")]
	}
	return path
}

// RecordingSuffix ends the name of a recording.
const RecordingSuffix = ".recording.yaml"

// RecordingPath is where a scenario's recording is kept.
func RecordingPath(file string) string { return stem(file) + RecordingSuffix }

// readers is how many files are parsed at once. It is small, as one at the size limit takes much memory.
const readers = 2

// Load reads every scenario at or under the paths, and reports all their faults at once.
func Load(paths []string, withRecordings bool) ([]*Scenario, error) {
	var files []string
	for _, path := range paths {
		found := []string{filepath.Clean(path)}
		if info, err := userfile.Stat(path); err == nil && info.IsDir() {
			if found, err = agentfile.Find(path, IsFile); err != nil {
				return nil, err
			}
		}
		if found == nil {
			return nil, exitcode.New(exitcode.Validation, "no_scenarios", "There is no scenario under %s.", path).
				WithHint("Name each NAME.test.yaml, .yml or .json. fruxon agents executions capture makes one from a run.")
		}
		files = append(files, found...)
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	perFile, faults := make([][]*Scenario, len(files)), make([][]lint.Finding, len(files))
	if err := readEach(len(files), func(i int) { perFile[i], faults[i] = loadFile(files[i]) }); err != nil {
		return nil, err
	}
	scenarios := slices.Concat(perFile...)
	if withRecordings {
		unread := make([][]lint.Finding, len(scenarios))
		if err := readEach(len(scenarios), func(i int) { unread[i] = scenarios[i].loadRecording() }); err != nil {
			return nil, err
		}
		faults = append(faults, unread...)
		for _, cases := range perFile {
			markUnrecorded(cases)
		}
	}
	if err := lint.Error(slices.Concat(faults...)); err != nil {
		failure := exitcode.From(err)
		failure.Reason = "invalid_scenario"
		return nil, failure
	}
	return scenarios, nil
}

func readEach(count int, read func(i int)) error {
	var reading errgroup.Group
	queue := indexes(count)
	for range readers {
		reading.Go(func() (err error) {
			defer func() {
				if fault := recover(); fault != nil {
					err = exitcode.Panicked(fault, debug.Stack())
				}
			}()
			for i := range queue {
				read(i)
			}
			return nil
		})
	}
	return reading.Wait()
}

// indexes is a queue for a few goroutines. One for each item would have to grow its stack anew.
func indexes(count int) <-chan int {
	queue := make(chan int, count)
	for i := range count {
		queue <- i
	}
	close(queue)
	return queue
}

// loadFile gives one scenario, or one for each of its cases.
func loadFile(file string) ([]*Scenario, []lint.Finding) {
	source, err := document.Load(file)
	if err != nil {
		return nil, []lint.Finding{lint.Unparsed(file, exitcode.From(err))}
	}
	s, faults := Parse(source)
	if s.Cases == "" || len(faults) > 0 {
		return []*Scenario{s}, faults
	}
	return s.expand(source)
}

func (s *Scenario) loadRecording() []lint.Finding {
	var err error
	if s.Recording, err = loadRecording(s.RecordingFile()); err != nil {
		return []lint.Finding{lint.Unparsed(s.RecordingFile(), exitcode.From(err))}
	}
	return nil
}

// Parse returns a scenario, and all that is wrong with it.
func Parse(source *document.Document) (*Scenario, []lint.Finding) {
	s := &Scenario{File: source.Name}
	report := &lint.Report{}
	report.CheckClosed(source.JSON, reflect.TypeFor[Scenario]())
	misshapen := map[string]bool{} // Each fault's place, and the places that hold it.
	for _, cause := range report.Errors {
		for at := cause.Pointer + "/"; at != ""; {
			at = at[:strings.LastIndexByte(at, '/')]
			misshapen[at] = true
		}
	}
	if err := json.Unmarshal(source.JSON, s); err != nil && len(misshapen) == 0 {
		report.Fail("wrong_type", "", "A value does not fit its key: "+err.Error()+".", "fruxon agents sandbox test --schema shows the keys and their types.")
	}
	s.check(report)
	// A key that was not understood also looks missing, which would be the same fault twice.
	report.Errors = slices.DeleteFunc(report.Errors, func(finding lint.Finding) bool {
		return finding.Code == missing && misshapen[finding.Pointer]
	})
	report.Locate(source.Name, source.Line)
	s.Name = cmp.Or(s.Name, filepath.Base(stem(source.Name)))
	return s, report.Errors
}

// loadRecording returns nil if there is none.
func loadRecording(path string) (*api.Recording, error) {
	source, err := document.Load(path)
	if exitcode.HasReason(err, "file_not_found") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	recording := &api.Recording{}
	err = json.Unmarshal(source.JSON, recording)
	if recording.Version > api.RecordingVersion {
		return nil, exitcode.New(exitcode.Validation, "newer_format", "%s was written by a newer fruxon.", path).WithHint("Upgrade fruxon.")
	}
	if err != nil || recording.Version < 1 {
		return nil, exitcode.New(exitcode.Validation, "invalid_recording", "%s is not a recording.", path).WithHint("Record it again, with --record.")
	}
	return recording, nil
}
