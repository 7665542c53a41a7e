// Package transcript tells a trace as a flat list of what was said and done, and finds where two such lists first differ.
package transcript

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

// Kind is what a line of a transcript holds.
type Kind string

const (
	System  Kind = "system"
	User    Kind = "user"
	Reply   Kind = "reply"   // A model's text.
	Call    Kind = "call"    // Text is the arguments.
	Gate    Kind = "gate"    // Text is the outcome.
	Result  Kind = "result"  // What a call gave.
	Failure Kind = "failure" // Of a call, which is named, or of a model turn.
)

// Line is one thing that was said or done. Times, tokens, costs, thinking and the model's name are no part of it.
type Line struct {
	Kind Kind   `json:"kind"`           // system, user, reply, call, gate, result or failure.
	Step string `json:"step"`           // The step's id in the trace. It is not compared.
	Name string `json:"name,omitempty"` // The function, as tool__name.
	Text string `json:"text"`
}

// Of tells steps in order. An advisor's lines come between the call that asked it and that call's result.
func Of(steps []api.Step) []Line {
	var lines []Line
	for _, step := range steps {
		switch {
		case step.ToolTrace != nil:
			lines = append(lines, ofCall(step)...)
		case step.LLMStepTrace != nil:
			lines = append(lines, ofTurn(step)...)
		default:
			lines = append(lines, Of(step.Steps)...)
		}
	}
	return lines
}

// FunctionOf names a call's function as tool__name.
func FunctionOf(call api.ToolTrace) string {
	return strings.TrimPrefix(call.Tool.IntegrationID+"__"+cmp.Or(call.Tool.ID, call.Tool.Name), "__")
}

func ofTurn(step api.Step) (lines []Line) {
	say := func(kind Kind, text string) {
		if text != "" {
			lines = append(lines, Line{Kind: kind, Step: step.ID, Text: text})
		}
	}
	say(System, jsontext.Text(step.LLMStepTrace.SystemInstructions))
	message := step.LLMStepTrace.UserMessage
	for _, file := range step.LLMStepTrace.Attachments {
		message += "\n[" + file.Name + " " + file.Digest + "]"
	}
	say(User, message)
	say(Reply, resultOf(step))
	say(Failure, jsontext.Text(step.Error))
	return append(lines, Of(step.Steps)...)
}

func ofCall(step api.Step) []Line {
	line := func(kind Kind, text string) Line {
		return Line{Kind: kind, Step: step.ID, Name: FunctionOf(*step.ToolTrace), Text: text}
	}
	lines := []Line{line(Call, string(step.ToolTrace.Parameters))}
	var decision struct{ Outcome string }
	if json.Unmarshal(step.HITLTrace, &decision) == nil && decision.Outcome != "" {
		lines = append(lines, line(Gate, decision.Outcome))
	}
	lines = append(lines, Of(step.Steps)...)
	if failure := jsontext.Text(step.Error); failure != "" {
		return append(lines, line(Failure, failure))
	}
	if step.Result != nil {
		return append(lines, line(Result, resultOf(step)))
	}
	return lines
}

func resultOf(step api.Step) string {
	if step.Result == nil {
		return ""
	}
	return cmp.Or(step.Result.StrValue, string(step.Result.JSONValue))
}

// Same reports whether two lines say the same. A call's arguments and result may differ in the spacing and key order of their JSON.
func Same(a, b Line) bool {
	if a.Kind != b.Kind || a.Name != b.Name {
		return false
	}
	if a.Text == b.Text {
		return true
	}
	one, other := []byte(a.Text), []byte(b.Text)
	return (a.Kind == Call || a.Kind == Result) && json.Valid(one) && json.Valid(other) && jsontext.Equal(one, other)
}

// FirstDifference returns how many lines two transcripts share at their start, and whether either goes on from there.
// If one is the beginning of the other, at is its length.
func FirstDifference(a, b []Line) (at int, differ bool) {
	for at < len(a) && at < len(b) && Same(a[at], b[at]) {
		at++
	}
	return at, at < len(a) || at < len(b)
}

// WithoutSystem leaves out the system prompts, to find where two versions of an agent first behave differently.
func WithoutSystem(lines []Line) (rest []Line) {
	for _, line := range lines {
		if line.Kind != System {
			rest = append(rest, line)
		}
	}
	return rest
}
