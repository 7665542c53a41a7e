package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// StateCheck calls a read-only function once the steps have run, and looks at what it gives.
type StateCheck struct {
	api.StateRequest
	Includes json.RawMessage `json:"includes"` // Keys and values that the result has, or text that it holds in any letter case.
	// If true, the check fails when the agent has made no write. If false, that is as it should be. If left out, it is a warning.
	NeedsWrite *bool `json:"needs_write,omitempty"`
}

func (c StateCheck) check(r *lint.Report, at string) {
	if c.Tool == "" || c.Includes == nil || c.Arguments != nil && c.Arguments[0] != '{' {
		r.Fail(missing, at, "state needs a tool and includes, and its arguments are an object.",
			"Write state: {tool: FUNCTION, arguments: {key: value}, includes: {key: value}}.")
		return
	}
	checkIncludes(r, at, c.Includes)
}

func (c StateCheck) problem(j judge) (string, error) {
	state, err := j.state(c.StateRequest)
	if err != nil {
		return "", err
	}
	if state.Error != "" {
		return fmt.Sprintf("expected %s to give %s, but it failed: %s", c.Tool, c.Includes, plaintext.Excerpt(state.Error, 500)), nil
	}
	if !resultIncludes(state.Result, c.Includes) {
		return fmt.Sprintf("expected %s to give %s, got %s", c.Tool, c.Includes, plaintext.Excerpt(string(state.Result), 500)), nil
	}
	if c.NeedsWrite != nil && *c.NeedsWrite && !j.wrote() {
		return c.heldAlready(), nil
	}
	return "", nil
}

func (c StateCheck) heldAlready() string {
	return fmt.Sprintf("%s gave %s although the agent made no write, so that state is not its doing", c.Tool, jsontext.Of(c.Includes))
}

// HeldAlreadyHint is the next step for a state check that passed with no write.
const HeldAlreadyHint = "If an earlier run left that state, clear it, and keep a script's data in $TMPDIR. " +
	"Give the check needs_write: true to make this a failure, or needs_write: false if nothing should change."

// wrote implements judge. With no write, the state is what the agent found, or what another trial has made of it meanwhile.
func (a *attempt) wrote() bool {
	// Only a trial follows the advisors that really ran.
	advised := a.consulted && slices.ContainsFunc(a.Responders, func(responder Responder) bool { return responder.RunAdvisor })
	unseen := advised && (a.options.Trial == nil || a.Recording != nil)
	return unseen || len(a.result.LiveWrites) > 0 || a.result.Usage.LiveWrites > 0 || a.Recording != nil && len(a.writesMade()) > 0
}

// notePassed warns of a state check that an agent which does nothing would have passed too.
func (a *attempt) notePassed(check *StateCheck) {
	if check != nil && check.NeedsWrite == nil && !a.wrote() {
		a.result.StateWithoutWrite = check.heldAlready()
	}
}

// state implements judge.
func (a *attempt) state(asked api.StateRequest) (api.State, error) {
	if a.heldWrite != "" {
		return api.State{}, a.stateUnknown("the call of " + a.heldWrite + " was held back")
	}
	// A trial's tools are real behind its recording, so if it has written nothing, they are as it left them.
	if a.Recording != nil && (a.options.Trial == nil || len(a.writesMade()) > 0 || a.wroteAsRecorded()) {
		return a.recordedState(asked)
	}
	state, err := client.Do(a.ctx, a.workspace, api.ReadState, api.SandboxPayload[api.StateRequest]{Session: a.sandbox.id, Body: asked})
	a.states = append(a.states, api.RecordedState{Step: a.played, StateRequest: a.withoutIDs(asked), State: state})
	return state, err
}

// withoutIDs puts references back in the place of the ids that setup made, which are new in each run.
func (a *attempt) withoutIDs(asked api.StateRequest) api.StateRequest {
	for ref, id := range a.refs {
		asked.Arguments = jsontext.MapStrings(asked.Arguments, func(text string) string { return strings.ReplaceAll(text, id, "${"+ref+"}") })
	}
	return asked
}

// recordedState holds only as long as the agent has written what it wrote then, as no tool has run.
func (a *attempt) recordedState(asked api.StateRequest) (api.State, error) {
	if a.options.LiveModel && !a.wroteAsRecorded() {
		return api.State{}, a.stateUnknown("the agent's writes are not the recorded ones, and were not really made")
	}
	asked = a.withoutIDs(asked)
	for _, recorded := range a.Recording.States {
		sameArguments := recorded.Arguments == nil && asked.Arguments == nil || jsontext.Equal(recorded.Arguments, asked.Arguments)
		if recorded.Step == a.played && recorded.Tool == asked.Tool && sameArguments {
			return recorded.State, nil
		}
	}
	lacking := fmt.Sprintf("The recording has no state check of %s after step %d.", describeCall(asked.Tool, asked.Arguments), a.played)
	a.outdated = append(a.outdated, lacking+"\n")
	return api.State{}, exitcode.New(exitcode.Validation, "not_recorded", "%s", lacking).WithHint("Record it again, with --record.")
}

func (s *Scenario) writes(function string) bool {
	return toolOf(api.RecordedCall{Name: function}, *s.Recording).MayWrite
}

func (a *attempt) writesMade() []ndjson.SandboxCall {
	return slices.DeleteFunc(slices.Clone(a.made), func(call ndjson.SandboxCall) bool { return !a.writes(fullName(call)) })
}

func (a *attempt) wroteAsRecorded() bool {
	var then []api.RecordedCall
	for step := range a.played {
		for _, run := range runsOf(*a.Recording, step) {
			then = append(then, callsOf(run)...)
		}
	}
	then = slices.DeleteFunc(then, func(call api.RecordedCall) bool { return !a.isRecordedWrite(call) })
	return slices.EqualFunc(then, a.writesMade(), func(recorded api.RecordedCall, call ndjson.SandboxCall) bool {
		return recorded.Name == fullName(call) && jsontext.Equal(recorded.Arguments, call.Arguments)
	})
}

// noteMade keeps the calls of a step that reached their function.
func (a *attempt) noteMade(seen observed) {
	a.consulted = a.consulted || len(seen.advisors) > 0
	for _, call := range seen.valid {
		if !slices.ContainsFunc(seen.refused, func(refused ndjson.SandboxCall) bool { return refused.ToolCallID == call.ToolCallID }) {
			a.made = append(a.made, call)
		}
	}
}

func (a *attempt) stateUnknown(cause string) error {
	hint := "Pass --live, so that the tools really run."
	if a.Recording != nil {
		hint += " If the recording lacks this write, as after a --record run that failed, record it again."
	}
	return exitcode.New(exitcode.Validation, "state_unknown", "The state cannot be checked, as %s.", cause).WithHint("%s", hint)
}

func (s *Scenario) stateChecks() (checks []StateCheck) {
	for _, assertion := range s.assertions() {
		if assertion.State != nil {
			checks = append(checks, *assertion.State)
		}
	}
	return checks
}

// ChecksState reports whether the scenario has a state assertion.
func (s *Scenario) ChecksState() bool { return len(s.stateChecks()) > 0 }

// StateNeedsLive reports whether a state check may be waiting for a write, and no recording has one to stand in for it.
func (s *Scenario) StateNeedsLive() bool {
	if !slices.ContainsFunc(s.stateChecks(), func(check StateCheck) bool { return check.NeedsWrite == nil || *check.NeedsWrite }) {
		return false
	}
	return s.Recording == nil || !slices.ContainsFunc(s.Recording.Runs, func(run api.RecordedRun) bool {
		return slices.ContainsFunc(callsOf(run), s.isRecordedWrite)
	})
}

func (s *Scenario) isRecordedWrite(call api.RecordedCall) bool {
	return s.writes(call.Name) && (call.Result != nil || call.Error != nil)
}

// engineFeature names what a hosted workspace would refuse only after the steps before it had run.
func (s *Scenario) engineFeature() string {
	if slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Converse != nil }) {
		return "converse"
	}
	if s.ChecksState() {
		return "state"
	}
	return ""
}
