package runview

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/render"
	"fruxon/internal/ndjson"
)

// excerptWidth leaves room for a tool's name on a line of 100 columns.
const excerptWidth = 70

// terminal shows a run to a person: the reply on out, and all else on aside.
type terminal struct {
	out, aside *render.Printer
	midLine    bool
	heldReturn bool // The last delta ended in what may be half of a CRLF.
	tools      map[string]string
	usage      ndjson.Usage
}

func forPeople(out, aside *render.Printer) func(ndjson.Frame) {
	return (&terminal{out: out, aside: aside, tools: map[string]string{}}).show
}

func (t *terminal) show(frame ndjson.Frame) {
	p := t.aside
	switch frame := frame.(type) {
	case ndjson.Text:
		t.say(frame.Delta)
	case ndjson.ToolCall:
		t.tools[frame.ID] = frame.IntegrationID + "." + frame.Name
		t.remark("→ %s %s", p.Bold(t.tools[frame.ID]), p.Dim(render.Excerpt(string(frame.Arguments), excerptWidth)))
	case ndjson.ToolResult:
		mark := p.Good("✓")
		if frame.Status != api.StepSucceeded {
			mark = p.Bad("✗")
		}
		t.remark("%s %s %s %s", mark, t.tools[frame.ID], render.Duration(frame.DurationMs), p.Dim(render.Excerpt(jsontext.Text(frame.Result), excerptWidth)))
	case ndjson.Status:
		if frame.Message != "" {
			t.remark("%s %s", p.Warn("Note:"), strings.TrimSpace(frame.Message+" "+frame.Hint))
		}
	case ndjson.Usage:
		t.usage = frame
	case ndjson.Done:
		t.done(frame)
	case ndjson.Error:
		t.endLine()
		if frame.RecordID != "" {
			t.remark("%s", p.Dim("record "+frame.RecordID))
		}
	}
}

func (t *terminal) say(text string) {
	if t.heldReturn {
		text = "\r" + text
	}
	text, t.heldReturn = strings.CutSuffix(text, "\r")
	if !t.midLine {
		text = strings.TrimPrefix(text, "\n\n") // A remark has already parted the turns.
	}
	if text != "" {
		t.out.Print("%s", text)
		t.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (t *terminal) endLine() {
	if t.midLine || t.heldReturn {
		t.say("\n")
	}
}

func (t *terminal) remark(format string, args ...any) {
	t.endLine()
	t.aside.Line(format, args...)
}

func (t *terminal) done(frame ndjson.Done) {
	var parts []string
	if waiting := frame.WaitingFor; waiting != nil {
		t.remark("%s %s\n  %s", t.aside.Warn("Paused:"), waiting.Message, waiting.Next)
	}
	if frame.Outcome == nil {
		parts = append(parts, strings.ReplaceAll(frame.Status, "_", " "))
	} else {
		if frame.Response != nil {
			t.say(*frame.Response)
		}
		parts = append(parts, render.Duration(frame.DurationMs), render.Cost(frame.TotalCost, frame.CostUnknown))
		if t.usage.InputTokens > 0 {
			parts = append(parts, fmt.Sprintf("%d tokens in, %d out", t.usage.InputTokens, t.usage.OutputTokens))
		}
		if frame.ModelSource != api.LiveModel {
			parts = append(parts, frame.ModelSource+" model")
		}
		if frame.ToolErrors > 0 {
			parts = append(parts, render.Count(frame.ToolErrors, "tool error"))
		}
		if frame.Truncated {
			parts = append(parts, "cut short by the output limit")
		}
	}
	t.remark("%s", t.aside.Dim(strings.Join(parts, " · ")))
	t.remark("%s", t.aside.Dim("record "+frame.RecordID+" · session "+frame.SessionID))
}
