package scenario

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// CheckOrder refuses a conversation in which a message came while a call was waiting. A scenario settles each step before the next.
func CheckOrder(recording api.Recording) error {
	var gated []api.RecordedCall // In earlier runs.
	for at, run := range recording.Runs {
		earlier := gated
		for i, turn := range run.Turns {
			for _, call := range turn.ToolCalls {
				unmade := call.Gate == nil && call.Result == nil
				// The answer came in the end, but only after the model had tried again and been told to wait.
				repeated := unmade && slices.ContainsFunc(earlier, func(other api.RecordedCall) bool {
					return other.Name == call.Name && jsontext.Equal(other.Arguments, call.Arguments)
				})
				unanswered := call.Gate != nil && call.Gate.Decision == "" && call.Result == nil
				consulting := unmade && call.Error == nil && call.Name == api.BuiltInTools+"__"+api.Ask && i == len(run.Turns)-1
				if repeated || (unanswered || consulting) && at < len(recording.Runs)-1 {
					return exitcode.New(exitcode.Validation, "not_capturable",
						"A message of this session came while %s had no answer, and a scenario cannot express that order.", call.Name).
						WithHint("Capture the run that made the call. Or start a new session, and answer each request before the next message.")
				}
				if call.Gate != nil {
					gated = append(gated, call)
				}
			}
		}
	}
	return nil
}

// FromRecording writes the scenario that a recorded conversation would pass, as a start for real assertions.
// It holds the agent to its tools, gates and outcome, and to none of the model's wording.
func FromRecording(file string, recording api.Recording, record api.Record, reply string) Scenario {
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	s := Scenario{Name: name, Agent: recording.Agent, Contain: true}
	if record.BodySource != api.FromRevision {
		s.Revision = "draft"
	}
	var made, gated, refused, advisors Names
	for _, run := range recording.Runs {
		step := Step{Run: &Run{As: run.Input.As, Params: run.Input.Parameters}}
		if run.Input.Text != "" {
			step = Step{Turn: &Turn{As: run.Input.As, Text: run.Input.Text, Params: run.Input.Parameters}}
			step.Turn.History = capturedHistory(file, run.Input.History)
		}
		step.addFiles(file, run.Input.Attachments)
		s.Steps = append(s.Steps, step)
		for _, turn := range run.Turns {
			for _, call := range turn.ToolCalls {
				s.addStub(call, recording)
				for _, gate := range gatesOf(call) {
					s.addResponder(call.Name, *gate)
					if gate.Kind == api.ApprovalGate {
						gated = append(gated, call.Name)
					}
				}
				switch gate := call.Gate; {
				case gate != nil && gate.Kind == api.ConsultGate:
					advisors = append(advisors, gate.Advisor)
				case gate != nil && gate.Decision == api.Reject:
					refused = append(refused, call.Name)
				case call.Result != nil:
					made = append(made, call.Name)
					s.addToolArgs(call.Name, stablePart(call.Arguments, toolOf(call, recording).InputSchema))
				}
			}
		}
	}
	outcome := outcomeOf(record, reply)
	s.Expect = append([]Assertion{{Outcome: &outcome}}, s.Expect...)
	candidates := []Assertion{
		{ToolCalled: distinct(made)}, {ToolSucceeded: distinct(made)}, {ApprovalRequested: distinct(gated)},
		{ToolRefused: distinct(refused)}, {Consulted: distinct(advisors)},
	}
	for _, assertion := range candidates {
		if len(keysOf(assertion)) > 0 {
			s.Expect = append(s.Expect, assertion)
		}
	}
	return s
}

func distinct(names Names) Names { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (s *Scenario) addResponder(function string, gate api.RecordedGate) {
	if gate.Decision == "" {
		return
	}
	responder := responderOf(gate)
	responder.Times, responder.Match = 1, Match{Tool: function}
	if gate.Kind == api.ConsultGate {
		responder.Match = Match{Advisor: gate.Advisor}
	}
	s.Responders = append(s.Responders, responder)
}

// addStub keeps a write from being made again when the scenario is run live or recorded afresh.
func (s *Scenario) addStub(call api.RecordedCall, recording api.Recording) {
	writes := toolOf(call, recording).MayWrite
	stub := api.Stub{Name: call.Name, Arguments: stubArguments(call, recording)}
	if call.Result != nil {
		stub.Result = jsontext.Of(*call.Result)
	} else if call.Error != nil {
		stub.Error = *call.Error
	}
	// Older runs do not mark their stubs. But an advisor's answer is a gate, so a question that has a result was stubbed.
	stubbed := call.Stubbed || call.Name == api.BuiltInTools+"__"+api.Ask && call.Result != nil
	if (writes || stubbed) && (stub.Result != nil || stub.Error != "") {
		s.Tools = append(s.Tools, stub)
	}
}

func toolOf(call api.RecordedCall, recording api.Recording) api.RecordedTool {
	for _, tool := range recording.Tools {
		if tool.Tool+"__"+tool.Name == call.Name {
			return tool
		}
	}
	return api.RecordedTool{}
}

func (s *Scenario) addToolArgs(function string, arguments json.RawMessage) {
	known := slices.ContainsFunc(s.Expect, func(a Assertion) bool {
		return a.ToolArgs != nil && a.ToolArgs.Name == function && jsontext.Equal(a.ToolArgs.Arguments, arguments)
	})
	if !known && strings.HasPrefix(string(arguments), "{") {
		s.Expect = append(s.Expect, Assertion{ToolArgs: &ToolArgs{Name: function, Arguments: arguments}})
	}
}

// stubArguments keeps a call's wording only where nothing else tells it from a call that had another answer.
func stubArguments(call api.RecordedCall, recording api.Recording) json.RawMessage {
	stable := stablePart(call.Arguments, toolOf(call, recording).InputSchema)
	for _, run := range recording.Runs {
		for _, other := range callsOf(run) {
			alike := other.Name == call.Name && (stable == nil || jsontext.Includes(other.Arguments, stable))
			if alike && (!reflect.DeepEqual(other.Result, call.Result) || !reflect.DeepEqual(other.Error, call.Error)) {
				return call.Arguments
			}
		}
	}
	return stable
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
