package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/transcript"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// conversation is one trial, one scenario's steps, or what a recording holds.
type conversation struct {
	Label   string   `json:"label"`
	Status  string   `json:"status,omitempty"`
	Why     []int    `json:"why,omitempty"` // As all texts here, places in Page.Texts.
	Agent   string   `json:"agent,omitempty"`
	Records []string `json:"records,omitempty"`
	Missing string   `json:"missing,omitempty"` // Why it has no lines.
	System  int      `json:"system,omitempty"`
	Lines   []line   `json:"lines,omitempty"`
	Runs    []run    `json:"runs,omitempty"`

	told      []transcript.Line // Lines, uncut.
	recording *api.Recording
}

type line struct {
	Kind transcript.Kind `json:"kind"`
	Name string          `json:"name,omitempty"`
	Text int             `json:"text"`
}

type run struct {
	Status   api.RunStatus `json:"status"`
	Duration int64         `json:"ms"`
	Notes    []int         `json:"notes,omitempty"`
	Spans    []span        `json:"spans,omitempty"`
}

// span is a step on a run's timeline.
type span struct {
	Kind        string  `json:"kind"` // model, tool or context.
	Name        string  `json:"name"`
	Status      string  `json:"status"`
	Depth       int     `json:"depth,omitempty"`
	Start       int64   `json:"start,omitempty"` // In ms since the run's.
	Duration    int64   `json:"ms,omitempty"`
	TokensIn    int64   `json:"in,omitempty"`
	TokensOut   int64   `json:"out,omitempty"`
	Cost        float64 `json:"cost,omitempty"`
	CostUnknown bool    `json:"costUnknown,omitempty"`
	Gate        string  `json:"gate,omitempty"`

	System      int `json:"system,omitempty"`
	Memories    int `json:"memories,omitempty"`
	User        int `json:"user,omitempty"`
	Attachments int `json:"attachments,omitempty"`
	Sent        int `json:"sent,omitempty"`
	Thinking    int `json:"thinking,omitempty"`
	Arguments   int `json:"arguments,omitempty"`
	Output      int `json:"output,omitempty"`
	Error       int `json:"error,omitempty"`
}

// text keeps a text once, and returns its place. That of the empty one is 0.
func (p *Page) text(text string) int {
	if p.Texts == nil {
		p.Texts, p.textPlaces = []string{""}, map[string]int{"": 0}
	}
	cut := len(text) > p.longestText
	if cut {
		kept := strings.ToValidUTF8(text[:p.longestText], "")
		text = fmt.Sprintf("%s\n[%d more bytes are left out]", kept, len(text)-len(kept))
	}
	place, known := p.textPlaces[text]
	if known {
		return place
	}
	if cut {
		p.Cut++
	}
	encoded, _ := json.Marshal(text) // Escapes can make it six times as long.
	p.size += len(encoded)
	p.textPlaces[text] = len(p.Texts)
	p.Texts = append(p.Texts, text)
	return len(p.Texts) - 1
}

func (p *Page) texts(texts []string) (places []int) {
	for _, text := range texts {
		if text != "" {
			places = append(places, p.text(text))
		}
	}
	return places
}

// add returns the conversation's place.
func (p *Page) add(c *conversation) int {
	p.Conversations = append(p.Conversations, c)
	return len(p.Conversations) - 1
}

func explain(cause error) []string {
	failure := exitcode.From(cause)
	return []string{strings.TrimSpace(failure.Message + " " + failure.Hint)}
}

// addRun takes a trace, which the workspace has masked.
func (p *Page) addRun(c *conversation, report api.TraceReport) {
	var notes []string
	if report.Error != nil {
		notes = explain(report.Error)
	}
	if waiting := report.WaitingFor; waiting != nil {
		notes = append(notes, fmt.Sprintf("Waiting for: %s %s", waiting.Kind, waiting.DisplayName))
	}
	for _, note := range report.Notes {
		// The gate says as much.
		if note.Status != "resumed" {
			notes = append(notes, note.Message)
		}
	}
	trace := report.Trace
	one := run{Status: report.Status, Duration: max(0, trace.EndTime-trace.StartTime), Notes: p.texts(notes)}
	one.Spans = p.spans(trace.Traces, trace.StartTime, 0)
	p.size += len(jsontext.Of(one))
	c.Runs = append(c.Runs, one)
	if len(one.Spans) > 0 {
		c.System = cmp.Or(c.System, one.Spans[0].System)
	}
	// Variants differ in their prompts on purpose. The question is where they first behave differently.
	p.addLines(c, transcript.WithoutSystem(transcript.Of(trace.Traces)))
}

func (p *Page) addLines(c *conversation, told []transcript.Line) {
	c.told = append(c.told, told...)
	for _, one := range told {
		shown := line{Kind: one.Kind, Name: one.Name, Text: p.text(one.Text)}
		p.size += len(jsontext.Of(shown))
		c.Lines = append(c.Lines, shown)
	}
}

func (p *Page) spans(steps []api.Step, start int64, depth int) (spans []span) {
	for _, step := range steps {
		s := span{
			Kind: "context", Name: step.DisplayName, Status: api.StepStatus(step.Status), Depth: depth,
			Start: max(0, step.StartTime-start), Duration: step.Duration, Gate: gateOf(step), Error: p.text(jsontext.Text(step.Error)),
		}
		if step.Result != nil {
			s.Output = p.text(cmp.Or(step.Result.StrValue, string(step.Result.JSONValue)))
		}
		if turn := step.LLMStepTrace; turn != nil {
			p.describeTurn(&s, *turn)
		}
		if shortened := step.ContextTrace; shortened != nil {
			s.TokensIn, s.TokensOut = shortened.InputTokens, shortened.OutputTokens
			s.Cost, s.CostUnknown = shortened.TotalCost, shortened.CostUnknown
		}
		if call := step.ToolTrace; call != nil {
			s.Kind, s.Name, s.Arguments = "tool", transcript.FunctionOf(*call), p.text(string(call.Parameters))
			// A gated call opens when it is asked for, and runs once it is answered.
			s.Start = max(s.Start, step.EndTime-step.Duration-start)
		}
		spans = append(append(spans, s), p.spans(step.Steps, start, depth+1)...)
	}
	return spans
}

func (p *Page) describeTurn(s *span, turn api.ModelTrace) {
	s.Kind, s.TokensIn, s.TokensOut = "model", turn.InputTokens, turn.OutputTokens
	s.Cost, s.CostUnknown = cmp.Or(turn.TotalCost, turn.InputCost+turn.OutputCost+turn.CachedCost), turn.CostUnknown
	s.System, s.User = p.text(jsontext.Text(turn.SystemInstructions)), p.text(turn.UserMessage)
	s.Memories, s.Thinking, s.Sent = p.text(turn.Memories), p.text(turn.Thinking), p.text(string(turn.LLMMessages))
	var files []string
	for _, file := range turn.Attachments {
		files = append(files, file.Name)
	}
	s.Attachments = p.text(strings.Join(files, "\n"))
}

func gateOf(step api.Step) string {
	var decision struct{ Outcome, By string }
	_ = json.Unmarshal(step.HITLTrace, &decision) // Most calls meet no gate.
	if step.Status == api.TraceWaiting {
		return "waiting"
	}
	past := map[api.Decision]string{api.Approve: "approved", api.Reject: "rejected", api.Answer: "answered", api.Decline: "declined"}
	outcome := cmp.Or(past[api.Decision(decision.Outcome)], strings.ToLower(decision.Outcome))
	if decision.By == "" {
		return outcome
	}
	return outcome + " by " + decision.By
}

// shared says for each of two conversations how many lines come before they first differ.
func shared(left, right *conversation) []int {
	if left.recording == nil {
		at, _ := transcript.FirstDifference(left.told, right.told)
		return []int{at, at}
	}
	// Of a recording, only the tested agent's replies and calls are shown. An advisor's steps have a / in their ids.
	var done []transcript.Line
	var places []int
	for place, one := range right.told {
		if (one.Kind == transcript.Reply || one.Kind == transcript.Call) && !strings.Contains(one.Step, "/") {
			done, places = append(done, one), append(places, place)
		}
	}
	at, _ := transcript.FirstDifference(left.told, done)
	return []int{at, append(places, len(right.told))[at]}
}
