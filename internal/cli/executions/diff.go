package executions

import (
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/transcript"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type diffInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
	A     string `arg:"record-a" help:"One run's record_id, a unique prefix of it, or last."`
	B     string `arg:"record-b" help:"The other's."`
}

// RunDifference is where two runs part.
type RunDifference struct {
	Changed             bool `json:"changed"`             // They differ in what was said or done, in the system prompt, or in how they ended.
	SystemPromptChanged bool `json:"systemPromptChanged"` // It is told apart, so that the lines show what came of it.
	SharedLines         int  `json:"sharedLines"`         // How many messages, calls, approvals and results were the same before they part.
	A                   Side `json:"a"`
	B                   Side `json:"b"`
}

// Side is one of two runs that are compared.
type Side struct {
	Line   *transcript.Line `json:"line"` // Its first line that differs, cut to the part that does. null if it has no more.
	Record api.Record       `json:"record"`
}

func diffCommand() command.Command {
	return command.Spec[diffInput, RunDifference]{
		Path: "agents executions diff", Summary: "Show where two runs first differ.", Effect: command.Read,
		Help: "It compares messages, calls, approvals and results, and not times, tokens or ids. A difference is exit 0.",
		Examples: []command.Example{
			{Command: `fruxon agents executions diff assistant "$FAILED_RECORD" last`, Description: "Compare a failed run with your latest"},
		},
		Run: diff, Text: printDifference,
	}
}

func diff(c *command.Call, in diffInput) (d RunDifference, err error) {
	var a, b []transcript.Line
	if d.A.Record, a, err = readRun(c, recordInput{in.Agent, in.A}); err != nil {
		return d, err
	}
	if d.B.Record, b, err = readRun(c, recordInput{in.Agent, in.B}); err != nil {
		return d, err
	}
	d.SystemPromptChanged = len(a) > 0 && len(b) > 0 && systemPrompt(a) != systemPrompt(b)
	a, b = transcript.WithoutSystem(a), transcript.WithoutSystem(b)
	d.SharedLines, d.Changed = transcript.FirstDifference(a, b)
	d.Changed = d.Changed || d.SystemPromptChanged || ending(d.A.Record) != ending(d.B.Record)
	a, b = a[d.SharedLines:], b[d.SharedLines:]
	d.A.Line, d.B.Line = firstLine(a, b), firstLine(b, a)
	return d, nil
}

func readRun(c *command.Call, in recordInput) (api.Record, []transcript.Line, error) {
	record, err := get(c, in)
	if err != nil {
		return record, nil, err
	}
	report, err := command.Do(c, api.GetTrace, api.TraceQuery{RecordRef: api.RecordRef{Agent: in.Agent, Record: record.ID}})
	return record, transcript.Of(report.Trace.Traces), err
}

func systemPrompt(lines []transcript.Line) string {
	if lines[0].Kind != transcript.System {
		return ""
	}
	return lines[0].Text
}

func ending(record api.Record) string {
	return strings.TrimSpace(string(record.Status) + " " + record.Reason)
}

// firstLine keeps of a long text the part where it leaves the other run's.
func firstLine(own, other []transcript.Line) *transcript.Line {
	const before, most = 80, 1000
	if len(own) == 0 {
		return nil
	}
	line, text, same := own[0], []rune(own[0].Text), 0
	if len(other) > 0 {
		theirs := []rune(other[0].Text)
		for same < min(len(text), len(theirs)) && text[same] == theirs[same] {
			same++
		}
	}
	if same > 2*before {
		text = slices.Concat([]rune("…"), text[same-before:])
	}
	if len(text) > most {
		text = append(text[:most], '…')
	}
	line.Text = string(text)
	return &line
}

func printDifference(p *render.Printer, d RunDifference) {
	row := func(name string, r api.Record) render.Row {
		used, cost := tokens(r.InputTokens, r.OutputTokens), render.Cost(r.TotalCost, r.CostUnknown)
		return render.Row{name, r.ID, ending(r), r.AgentRevision, r.Model, duration(r.DurationMs), used, cost}
	}
	p.Table([]string{"run", "id", "status", "revision", "model", "took", "tokens", "cost"}, []render.Row{row("a", d.A.Record), row("b", d.B.Record)})
	p.Line("")
	if d.SystemPromptChanged {
		p.Line("%s", p.Warn("Their system prompts differ."))
	}
	if d.A.Line == nil && d.B.Line == nil {
		p.Line("Their messages, calls and results are the same.")
		return
	}
	p.Line("They first differ after %s:", render.Count(d.SharedLines, "shared line"))
	printLine(p, p.Bad("a"), d.A.Line)
	printLine(p, p.Good("b"), d.B.Line)
}

func printLine(p *render.Printer, run render.Styled, line *transcript.Line) {
	if line == nil {
		p.Line("%s has no more.", run)
		return
	}
	p.Line("%s %s %s", run, p.Bold(strings.TrimSpace(string(line.Kind)+" "+line.Name)), p.Dim(line.Step))
	printIndented(p, line.Text)
}
