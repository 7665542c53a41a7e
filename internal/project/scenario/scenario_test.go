package scenario

import (
	"encoding/xml"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
)

type generousJudge struct{}

func (generousJudge) score(_, _, _ string) (api.Score, error) { return api.Score{Score: 1}, nil }
func (generousJudge) functions() []string                     { return nil }

// Whatever passes the check can be run and judged without a panic.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"agent: a\nsteps: [{turn: {text: x}}, {run: {}}, {fire: {trigger: t}}]\nexpect: [{reply~: a+}, {tool_called: x}, {reply_judge: {metric: m, min_score: 1}}]",
		"agent: a\nsteps: [null, {}]\nexpect: [null, {reply_schema: null}, {tool_args: {}}]\ntools: [{name: x, arguments: null}]\nsetup: [{}, null]",
		"[]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source, err := document.Parse("fuzz.test.yaml", []byte(text))
		if err != nil {
			return
		}
		s, faults := Parse(source)
		for _, fault := range faults {
			if fault.Line < 1 || fault.Message == "" || fault.Fix == "" {
				t.Errorf("%+v teaches nothing", fault)
			}
		}
		if len(faults) > 0 {
			return
		}
		assertions := len(s.Expect)
		for _, step := range s.Steps {
			if given, kind := step.input(); kind == "turn" && given.Text == "" || kind == "fire" && given.Trigger == "" {
				t.Errorf("a step that does nothing was accepted: %+v", step)
			}
			assertions += len(step.Expect)
		}
		if s.Agent == "" || len(s.Steps) == 0 || assertions == 0 {
			t.Errorf("a scenario that cannot fail was accepted: %+v", s)
		}
		for _, assertion := range s.Expect {
			if _, err := assertion.problem(observed{replies: []string{"a"}}, generousJudge{}); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzReports(f *testing.F) {
	f.Add("]]></failure>\x00\x1b\xff</pre>\n\n# [x](y) @all | `")
	f.Fuzz(func(t *testing.T, reply string) {
		verdict := Verdict{Total: 1, Results: []Result{{Name: reply, Status: Failed, Failures: []string{reply}, Replies: []string{reply}}}}
		report, err := verdict.JUnit()
		var read junitSuites
		if err != nil || xml.Unmarshal(report, &read) != nil || read.Suite.Cases[0].Failure == nil {
			t.Errorf("the JUnit report does not parse (%v):\n%s", err, report)
		}
		if escaped := inert(reply); strings.ContainsAny(escaped, "<>`[|@\n\x1b") {
			t.Errorf("%q can break out of the summary", escaped)
		}
	})
}

func TestARecordingThatCouldNotBeReadKeepsTheOldOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.recording.yaml")
	if err := SaveRecording(path, api.Recording{Version: api.RecordingVersion, Agent: "old"}); err != nil {
		t.Fatal(err)
	}
	deep := strings.Repeat("[", 200) + strings.Repeat("]", 200)
	err := SaveRecording(path, api.Recording{Version: api.RecordingVersion, Agent: "new", Answers: []byte(deep)})
	if kept, unreadable := loadRecording(path); !exitcode.HasReason(err, "recording_too_large") || unreadable != nil || kept.Agent != "old" {
		t.Errorf("saving gave %v, and left %+v (%v)", err, kept, unreadable)
	}
}

func (generousJudge) state(api.StateRequest) (api.State, error) {
	return api.State{Result: []byte(`{"status": "Shipped", "refunded": 5}`)}, nil
}

func (generousJudge) wrote() bool { return true }
