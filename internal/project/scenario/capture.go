package scenario

import (
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/ndjson"
)

// FromRecording writes the scenario that a recorded conversation would pass, as a start for real assertions.
func FromRecording(name string, recording api.Recording, record api.Record, reply string) Scenario {
	s := Scenario{Name: name, Agent: recording.Agent, Contain: true}
	if record.BodySource != api.FromRevision {
		s.Revision = "draft"
	}
	var made, gated, refused, advisors Names
	for _, run := range recording.Runs {
		step := Step{Run: &Run{As: run.Input.As, Params: run.Input.Parameters}}
		if run.Input.Text != "" {
			step = Step{Turn: &Turn{As: run.Input.As, Text: run.Input.Text}}
		}
		s.Steps = append(s.Steps, step)
		for _, turn := range run.Turns {
			for _, call := range turn.ToolCalls {
				s.addResponder(call)
				s.addStub(call, recording.Tools)
				if call.Gate != nil && call.Gate.Kind == api.ApprovalGate {
					gated = append(gated, call.Name)
				}
				switch gate := call.Gate; {
				case gate != nil && gate.Kind == api.ConsultGate:
					advisors = append(advisors, gate.Advisor)
				case gate != nil && gate.Decision == api.Reject:
					refused = append(refused, call.Name)
				case call.Result != nil:
					made = append(made, call.Name)
					s.Expect = append(s.Expect, Assertion{ToolArgs: &ToolArgs{Name: call.Name, Arguments: call.Arguments}})
				}
			}
		}
	}
	outcome := outcomeOf(record, reply)
	s.Expect = append([]Assertion{{Outcome: &outcome}}, s.Expect...)
	for _, assertion := range []Assertion{{ToolCalled: distinct(made)}, {ToolSucceeded: distinct(made)}, {ApprovalRequested: distinct(gated)}, {ToolRefused: distinct(refused)}, {Consulted: distinct(advisors)}} {
		if len(keysOf(assertion)) > 0 {
			s.Expect = append(s.Expect, assertion)
		}
	}
	if outcome == ndjson.Replied {
		const enough = 60
		lines := strings.Split(strings.TrimSpace(reply), "\n")
		last := []rune(strings.TrimSpace(lines[len(lines)-1]))
		s.Expect = append(s.Expect, Assertion{ReplyContains: new(string(last[:min(len(last), enough)]))})
	}
	return s
}

func distinct(names Names) Names { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (s *Scenario) addResponder(call api.RecordedCall) {
	if call.Gate == nil || call.Gate.Decision == "" {
		return
	}
	responder := responderOf(*call.Gate)
	if responder.Times, responder.Match = 1, (Match{Tool: call.Name}); call.Gate.Kind == api.ConsultGate {
		responder.Match = Match{Advisor: call.Gate.Advisor}
	}
	s.Responders = append(s.Responders, responder)
}

// addStub keeps a write from being made again when the scenario is run live or recorded afresh.
func (s *Scenario) addStub(call api.RecordedCall, tools []api.RecordedTool) {
	writes := slices.ContainsFunc(tools, func(tool api.RecordedTool) bool { return tool.MayWrite && tool.Tool+"__"+tool.Name == call.Name })
	stub := api.Stub{Name: call.Name, Arguments: call.Arguments}
	if call.Result != nil {
		stub.Result = jsontext.Of(*call.Result)
	} else if call.Error != nil {
		stub.Error = *call.Error
	}
	if writes && (stub.Result != nil || stub.Error != "") {
		s.Tools = append(s.Tools, stub)
	}
}

func outcomeOf(record api.Record, reply string) string {
	switch {
	case record.Status == api.Waiting:
		return ndjson.Suspended
	case record.Status != api.Completed:
		return ndjson.Failed
	case strings.TrimSpace(reply) == "":
		return ndjson.Silent
	}
	return ndjson.Replied
}
