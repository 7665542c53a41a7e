//go:build interop

package interop

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// frame spells out the wire's keys rather than import the product's types, so
// that renaming one fails here as it would for a driver.
type frame struct {
	Type         string          `json:"type"`
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	Status       string          `json:"status"`
	Reason       string          `json:"reason"`
	Delta        string          `json:"delta"`
	Result       json.RawMessage `json:"result"`
	InputTokens  int             `json:"input_tokens"`
	OutputTokens int             `json:"output_tokens"`
	RecordID     string          `json:"record_id"`
	SessionID    string          `json:"session_id"`
	ModelSource  string          `json:"model_source"`
	ToolErrors   int             `json:"tool_errors"`
	MissingTools []string        `json:"missing_tools"`
}

type stream struct {
	t      *testing.T
	raw    string
	frames []frame
}

// stream reads stdout as a run's NDJSON, and checks the order that every run keeps.
func (o output) stream() stream {
	o.t.Helper()
	s := stream{t: o.t, raw: o.stdout}
	pending := map[string]bool{}
	for line := range strings.Lines(o.stdout) {
		var next frame
		if err := json.Unmarshal([]byte(line), &next); err != nil {
			o.t.Fatalf("not a frame: %v\n%s", err, line)
		}
		switch next.Type {
		case "tool_call":
			pending[next.ID] = true
		case "tool_result":
			if !pending[next.ID] {
				o.t.Fatalf("a result for %s, which no call awaits:\n%s", next.ID, s.raw)
			}
			delete(pending, next.ID)
		}
		s.frames = append(s.frames, next)
	}
	if len(s.all("start")) != 1 || s.frames[0].Type != "start" ||
		len(s.all("done", "error")) != 1 || s.last().Type != "done" && s.last().Type != "error" {
		o.t.Fatalf("want start first and done or error last, once each:\n%s", s.raw)
	}
	if s.last().Type == "done" && len(pending) > 0 {
		o.t.Fatalf("calls without a result: %v\n%s", pending, s.raw)
	}
	return s
}

func (s stream) last() frame { return s.frames[len(s.frames)-1] }

func (s stream) all(types ...string) []frame {
	return slices.DeleteFunc(slices.Clone(s.frames), func(f frame) bool { return !slices.Contains(types, f.Type) })
}

func (s stream) text() string {
	var text strings.Builder
	for _, piece := range s.all("text") {
		text.WriteString(piece.Delta)
	}
	return text.String()
}

// result checks the status of a function's first call, and returns its result:
// the text itself, or the JSON of a structured one.
func (s stream) result(function, wantStatus string) string {
	s.t.Helper()
	for _, called := range s.all("tool_call") {
		for _, answer := range s.all("tool_result") {
			if called.Name != function || answer.ID != called.ID {
				continue
			}
			if answer.Status != wantStatus {
				s.t.Fatalf("%s %s with %s, want %s", function, answer.Status, answer.Result, wantStatus)
			}
			var text string
			if json.Unmarshal(answer.Result, &text) != nil {
				return string(answer.Result)
			}
			return text
		}
	}
	s.t.Fatalf("no result of %s:\n%s", function, s.raw)
	return ""
}
