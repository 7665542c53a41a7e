package executions

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/transcript"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/report"
)

const excerptLength = 200

type traceInput struct {
	recordInput
	Step   string `flag:"step" value:"ID" help:"Show this step whole: alone in text, and as all of trace.traces in JSON."`
	ShowIO bool   `flag:"show-io,I" help:"Also show all that the model was sent at each turn: the system prompt, the messages and the functions' names."`
	Brief  bool   `flag:"brief" help:"Leave trace.traces empty, for a long run."`
	HTML   string `flag:"html" value:"FILE" help:"Also write the whole run for a browser, as one file."`
}

// Explanation is a run's trace, with what went wrong first at its head.
type Explanation struct {
	Status       api.RunStatus     `json:"status"`
	FirstFailure *StepSummary      `json:"firstFailure"`    // null if nothing failed. A COMPLETED run can have one.
	Error        *exitcode.Error   `json:"error,omitempty"` // Why the run did not complete.
	WaitingFor   *api.WaitingFor   `json:"waitingFor,omitempty"`
	Notes        []api.StatusEvent `json:"notes,omitempty"` // Missing tools, retries and warnings.
	Trace        Steps             `json:"trace"`

	oneStep bool
}

// Steps holds a run's steps twice: as a flat list of excerpts, and as the whole tree.
type Steps struct {
	api.TraceHead
	Steps  []StepSummary `json:"steps"`
	Traces []api.Step    `json:"traces"`
}

// StepSummary is one step, with its texts cut short.
type StepSummary struct {
	ID           string    `json:"id"`
	Kind         string    `json:"kind"` // llm, tool or context; run for a failure outside any step.
	Name         string    `json:"name"`
	Depth        int       `json:"depth"`
	Status       string    `json:"status"` // succeeded, failed, cancelled or in_progress.
	DurationMs   int64     `json:"durationMs"`
	TotalCost    float64   `json:"totalCost,omitempty"`
	CostUnknown  bool      `json:"costUnknown,omitempty"`
	InputTokens  int64     `json:"inputTokens,omitempty"`
	OutputTokens int64     `json:"outputTokens,omitempty"`
	Approval     *Approval `json:"approval,omitempty"`
	Input        string    `json:"input,omitempty"`
	Attachments  []string  `json:"attachments,omitempty"` // The names of the files that came with Input.
	Thinking     string    `json:"thinking,omitempty"`
	Output       string    `json:"output,omitempty"`
	Error        string    `json:"error,omitempty"`
}

func traceCommand() command.Command {
	return command.Spec[traceInput, Explanation]{
		Path: "agents executions trace", Summary: "Show a run's steps.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents executions trace assistant "$RECORD" --brief`, Description: "Find out what went wrong"}},
		Run:      trace, Text: printTrace,
	}
}

func trace(c *command.Call, in traceInput) (Explanation, error) {
	ref, err := in.resolve(c)
	if err != nil {
		return Explanation{}, err
	}
	traced, err := command.Do(c, api.GetTrace, api.TraceQuery{RecordRef: ref, ShowIO: in.ShowIO})
	if err != nil {
		return Explanation{}, err
	}
	explained := Explanation{
		Status: traced.Status, Error: traced.Error, WaitingFor: traced.WaitingFor, Notes: traced.Notes, oneStep: in.Step != "",
		Trace: Steps{TraceHead: traced.Trace.TraceHead, Steps: []StepSummary{}, Traces: []api.Step{}},
	}
	steps := &explained.Trace
	walk(traced.Trace.Traces, 0, func(step api.Step, depth int) {
		steps.Steps = append(steps.Steps, summarise(step, depth))
		if step.ID == in.Step || depth == 0 && in.Step == "" && !in.Brief {
			steps.Traces = append(steps.Traces, step)
		}
	})
	if in.Step != "" && len(steps.Traces) == 0 {
		return explained, exitcode.New(exitcode.NotFound, "step_not_found", "The run has no step %q.", in.Step).WithHint("Pass an id from trace.steps.")
	}
	explained.FirstFailure = firstFailure(steps.Steps, traced.Error)
	if in.HTML != "" {
		return explained, report.Trace(traced).Write(in.HTML)
	}
	return explained, nil
}

func walk(steps []api.Step, depth int, visit func(api.Step, int)) {
	for _, step := range steps {
		visit(step, depth)
		walk(step.Steps, depth+1, visit)
	}
}

func firstFailure(steps []StepSummary, failure *exitcode.Error) *StepSummary {
	at := slices.IndexFunc(steps, func(step StepSummary) bool { return step.Status == api.StepFailed })
	// A hosted step that only holds others fails with them, and says less.
	for at >= 0 && at+1 < len(steps) && steps[at].Error == "" && steps[at+1].Status == api.StepFailed {
		at++
	}
	switch {
	case at >= 0:
		return &steps[at]
	case failure != nil:
		return &StepSummary{Kind: "run", Name: failure.Reason, Status: api.StepFailed, Error: failure.Message}
	}
	return nil
}

func summarise(step api.Step, depth int) StepSummary {
	summary := StepSummary{
		ID: step.ID, Kind: strings.TrimSuffix(strings.ToLower(step.Type), "_step"), Name: step.DisplayName, Depth: depth,
		Status: api.StepStatus(step.Status), DurationMs: step.Duration, Error: render.Excerpt(jsontext.Text(step.Error), 2*excerptLength),
		Approval: approvalOf(step),
	}
	if turn := step.LLMStepTrace; turn != nil {
		summary.TotalCost, summary.CostUnknown = cmp.Or(turn.TotalCost, turn.InputCost+turn.OutputCost+turn.CachedCost), turn.CostUnknown
		summary.InputTokens, summary.OutputTokens = turn.InputTokens, turn.OutputTokens
		summary.Input = render.Excerpt(turn.UserMessage, excerptLength)
		for _, file := range turn.Attachments {
			summary.Attachments = append(summary.Attachments, file.Name)
		}
		summary.Thinking = render.Excerpt(turn.Thinking, excerptLength)
	}
	if shortened := step.ContextTrace; shortened != nil {
		summary.TotalCost, summary.CostUnknown = shortened.TotalCost, shortened.CostUnknown
		summary.InputTokens, summary.OutputTokens = shortened.InputTokens, shortened.OutputTokens
	}
	if call := step.ToolTrace; call != nil {
		summary.Name = transcript.FunctionOf(*call)
		summary.Input = render.Excerpt(string(call.Parameters), excerptLength)
	}
	if step.Result != nil {
		summary.Output = render.Excerpt(cmp.Or(step.Result.StrValue, string(step.Result.JSONValue)), excerptLength)
	}
	return summary
}

func printTrace(p *render.Printer, explained Explanation) {
	head := explained.Trace
	if explained.oneStep {
		for _, step := range head.Traces {
			printWhole(p, step)
		}
		return
	}
	total, unknown := 0.0, false
	var in, out int64
	for _, step := range head.Steps {
		total, unknown = total+step.TotalCost, unknown || step.CostUnknown
		in, out = in+step.InputTokens, out+step.OutputTokens
	}
	p.Line("%s %s · %s · %s · %s", p.Bold(head.AgentID), styledStatus(p, explained.Status),
		render.Duration(max(0, head.EndTime-head.StartTime)), render.Cost(total, unknown), tokens(in, out))
	if first := explained.FirstFailure; first != nil {
		p.Line("%s %s: %s", p.Bad("First failure:"), strings.TrimSpace(first.ID+" "+first.Name), first.Error)
	}
	if failure := explained.Error; failure != nil {
		p.Line("%s %s %s", p.Bad("Ended with "+failure.Reason+":"), failure.Message, failure.Hint)
	}
	if waiting := explained.WaitingFor; waiting != nil {
		p.Line("%s %s %s", p.Warn("Waiting for:"), waiting.Kind, waiting.DisplayName)
	}
	for _, note := range explained.Notes {
		p.Line("%s %s", p.Warn("Note:"), note.Message)
	}
	var stems []string
	for i, step := range head.Steps {
		branch, stem := "├─ ", "│  "
		if next := slices.IndexFunc(head.Steps[i+1:], func(later StepSummary) bool { return later.Depth <= step.Depth }); next < 0 || head.Steps[i+1+next].Depth < step.Depth {
			branch, stem = "└─ ", "   "
		}
		stems = append(stems[:step.Depth], stem)
		printStep(p, step, strings.Join(stems[:step.Depth], "")+branch, strings.Join(stems, ""))
	}
	walk(head.Traces, 0, func(step api.Step, _ int) { printSent(p, step) })
}

// printSent shows what --show-io asked for.
func printSent(p *render.Printer, step api.Step) {
	var messages []api.SentMessage
	if step.LLMStepTrace == nil || json.Unmarshal(step.LLMStepTrace.LLMMessages, &messages) != nil {
		return
	}
	p.Line("\n%s %s", p.Bold("Sent for "+step.ID), p.Dim(string(step.LLMStepTrace.Tools)))
	p.Line("%s %s", p.Dim("system:"), jsontext.Text(step.LLMStepTrace.SystemInstructions))
	for _, message := range messages {
		p.Line("%s %s", p.Dim(message.Role+":"), strings.Join(append(message.Attachments, message.Content), "\n"))
		for _, call := range message.ToolCalls {
			p.Line("  → %s %s", call.Name, string(call.Arguments))
		}
	}
}

func printStep(p *render.Printer, step StepSummary, branch, stem string) {
	mark := map[string]render.Styled{api.StepSucceeded: p.Good("✓"), api.StepFailed: p.Bad("✗")}[step.Status]
	p.Line("%s%s %s %s", p.Dim(branch), cmp.Or(mark, p.Warn(step.Status)), p.Bold(step.Name), p.Dim(figuresOf(step)))
	files := strings.Join(step.Attachments, ", ")
	details := [][2]string{
		{"in ", step.Input}, {"att", files}, {"why", step.Thinking}, {"ask", step.Approval.text()}, {"out", step.Output}, {"err", step.Error},
	}
	for _, detail := range details {
		if detail[1] != "" {
			p.Line("%s %s", p.Dim(stem+"  "+detail[0]), render.Excerpt(detail[1], 100))
		}
	}
}

func resultCommand() command.Command {
	return command.Spec[recordInput, api.Result]{
		Path: "agents executions result", Summary: "Show a run's answer.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents executions result assistant "$RECORD" --jq .result.strValue`, Description: "Get only the reply"}},
		Run: func(c *command.Call, in recordInput) (api.Result, error) {
			ref, err := in.resolve(c)
			if err != nil {
				return api.Result{}, err
			}
			return command.Do(c, api.GetResult, ref)
		},
		Text: func(p *render.Printer, result api.Result) {
			p.Line("%s", cmp.Or(result.Result.StrValue, string(result.Result.JSONValue)))
		},
	}
}
