package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// recorded is the run that a step replays. A step that was added since has an empty one.
func (a *attempt) recorded(step int) api.RecordedRun {
	if a.Recording == nil {
		return api.RecordedRun{}
	}
	return runAt(api.Recording{Runs: runsOf(*a.Recording, step)}, a.exchange)
}

func (a *attempt) recordedCalls(step int) []api.RecordedCall { return callsOf(a.recorded(step)) }

func callsOf(run api.RecordedRun) (calls []api.RecordedCall) {
	for _, turn := range run.Turns {
		calls = append(calls, turn.ToolCalls...)
	}
	return calls
}

func (a *attempt) replayOf(step int) *api.Replay {
	if a.Recording == nil {
		return nil
	}
	return &api.Replay{Tools: a.Recording.Tools, Turns: a.turnsFor(step), LiveModel: a.options.LiveModel}
}

// staleness says how what ran differs from what was recorded. A live model is there to try a change, so for it nothing is stale.
func (a *attempt) staleness() string {
	if a.Recording == nil || a.options.LiveModel {
		return ""
	}
	current := Current{Steps: len(a.Steps), Answers: a.written.Answers(), Started: a.started, Project: a.written.Project}
	return cmp.Or(strings.Join(a.outdated, ""), explain(Compare(*a.Recording, current)))
}

// suggestRecording adds the way out for a machine, such as CI, that is meant to have no key or tool.
func (a *attempt) suggestRecording(err error) error {
	lacks := exitcode.HasReason(err, "provider_auth") || exitcode.HasReason(err, "config_not_found") || exitcode.HasReason(err, "tool_missing")
	if !lacks || a.Recording != nil || a.options.Record || a.options.Live || a.hosted {
		return err
	}
	failure := *exitcode.From(err)
	failure.Hint += " Or run it with --record on a machine that has this, and commit its recording."
	return &failure
}

// Answers is the part of a scenario that tells the model things, beside its steps.
func (s Scenario) Answers() json.RawMessage {
	answers := keysOf(Scenario{Tools: s.Tools, Responders: s.Responders}).Without("agent", "steps")
	if len(answers) == 0 {
		return nil
	}
	return jsontext.Of(answers)
}

func describeCall(name string, arguments json.RawMessage) string {
	return name + " " + string(jsontext.Of(arguments))
}

// compareWithRecording gives a replay its recorded cost, and finds the first call that is not the recorded one.
func (a *attempt) compareWithRecording(step int, seen *observed) {
	if a.Recording == nil {
		return
	}
	if !a.options.LiveModel {
		for _, turn := range a.recorded(step).Turns {
			seen.cost, seen.costUnknown = seen.cost+turn.Cost, seen.costUnknown || turn.CostUnknown
			for _, shortening := range turn.Shortened {
				seen.cost += shortening.Cost
			}
		}
		for _, call := range a.recordedCalls(step) {
			// Without its roster the consult cannot happen, and the recorded reply would hide that.
			if gate := call.Gate; gate != nil && gate.Kind == api.ConsultGate && !slices.Contains(seen.advisors, gate.Advisor) && seen.outcome != ndjson.Suspended {
				a.result.fail("unrecorded_call", step+1, "the recording consults %s, whom the agent could not reach", gate.Advisor)
			}
		}
		return
	}
	recorded := a.recordedCalls(step)
	for i := 0; i < max(len(recorded), len(seen.calls)) && a.result.FirstDifference == ""; i++ {
		then, now := "no call", "no call"
		if i < len(recorded) {
			then = describeCall(recorded[i].Name, recorded[i].Arguments)
		}
		if i < len(seen.calls) {
			call := seen.calls[i]
			if now = describeCall(fullName(call), call.Arguments); i < len(recorded) && fullName(call) == recorded[i].Name && jsontext.Equal(call.Arguments, recorded[i].Arguments) {
				continue
			}
		}
		a.result.FirstDifference = fmt.Sprintf("step %d, call %d: recorded %s, now %s", step+1, i+1, then, now)
	}
}

// recordedAnswer finds how this gate was answered when the step was recorded. Each answer serves once.
func (a *attempt) recordedAnswer(step int, consult ndjson.PendingConsult, approval ndjson.PendingApproval) (Responder, bool) {
	for _, call := range a.recordedCalls(step) {
		for _, gate := range gatesOf(call) {
			if gate.Decision == "" || slices.Contains(a.replayed, gate) {
				continue
			}
			sameAdvisor := gate.Kind == api.ConsultGate && gate.Advisor == consult.Advisor
			sameCall := gate.Kind == api.ApprovalGate && call.Name == approval.ToolKey && jsontext.Equal(call.Arguments, approval.Arguments)
			if sameAdvisor || sameCall {
				a.replayed = append(a.replayed, gate)
				return responderOf(*gate), true
			}
		}
	}
	return Responder{}, false
}

// gatesOf lists the gates that a call met, in order. A question may have met two.
func gatesOf(call api.RecordedCall) []*api.RecordedGate {
	return slices.DeleteFunc([]*api.RecordedGate{call.Approval, call.Gate}, func(gate *api.RecordedGate) bool { return gate == nil })
}

func responderOf(gate api.RecordedGate) Responder {
	switch gate.Decision {
	case api.Approve:
		return Responder{On: "approval", Decision: "approve"}
	case api.Reject:
		return Responder{On: "approval", Decision: "reject"}
	case api.Answer:
		return Responder{On: "consult", Answer: cmp.Or(strings.TrimSpace(gate.Text), "(no text)")}
	}
	return Responder{On: "consult", Decline: true, Reason: gate.Text}
}

func (a *attempt) fetchRecording(turn TurnResult) (api.Recording, error) {
	return client.Do(a.ctx, a.workspace, api.GetRecording, api.RecordingQuery{RecordRef: api.RecordRef{Agent: a.Agent, Record: turn.ExecutionRecordID}})
}

// record writes what each step did beside the scenario.
func (a *attempt) record() error {
	// A call that was held back has no real result, and must not replace one.
	if slices.ContainsFunc(a.result.Assertions, func(c Checked) bool { return c.Kind == "contain" || c.Kind == "unrecorded_call" }) {
		return nil
	}
	// Nor may a failure, perhaps of a tool that was down, replace a good recording.
	if len(a.result.Failures) > 0 && userfile.Exists(a.written.RecordingFile()) {
		return nil
	}
	whole := api.Recording{Version: api.RecordingVersion, Agent: a.written.Agent, Scores: a.scores, Answers: a.written.Answers(), Tools: []api.RecordedTool{}}
	whole.Conversations, whole.States = a.conversations, a.states
	for i, turn := range a.result.Turns {
		one, err := a.fetchRecording(turn)
		if err != nil {
			return err
		}
		one.Runs[0].Input, one.Runs[0].Mappings = a.started[i].Input, a.started[i].Mappings
		whole.Runs = append(whole.Runs, one.Runs[0])
		whole.AddTools(one.Tools)
	}
	a.result.Recorded = a.written.RecordingFile()
	before, _ := loadRecording(a.result.Recorded) // One that cannot be read is replaced as if there were none.
	a.result.noteChange(before, whole)
	return SaveRecording(a.result.Recorded, whole)
}

// SaveRecording writes a recording as YAML.
func SaveRecording(path string, recording api.Recording) error {
	encoded, err := document.Encode(path, jsontext.Of(recording))
	if err != nil {
		return err
	}
	encoded = append([]byte("# Written by fruxon. Refresh it with: fruxon agents sandbox test FILE --record\n"), encoded...)
	// One that could not be read back must not replace one that can.
	if _, err := document.Parse(path, encoded); err != nil {
		return exitcode.New(exitcode.Validation, "recording_too_large", "The recording was not saved: %w", err).WithHint("Split the scenario, or stub the tools that return the most.")
	}
	return document.WriteFile(path, encoded)
}

// score implements judge. A replay of the very reply that was scored needs no model.
func (a *attempt) score(metric, input, reply string) (api.Score, error) {
	if a.Recording != nil && !a.options.LiveModel {
		if at := slices.IndexFunc(a.Recording.Scores, func(s api.Score) bool { return s.Metric == metric && s.Reply == reply }); at >= 0 {
			return a.Recording.Scores[at], nil
		}
	}
	if _, err := a.allowance(); err != nil {
		return api.Score{}, err
	}
	paid, err := client.Do(a.ctx, a.workspace, api.ScoreReply,
		api.Payload[api.ScoreRequest]{Body: api.ScoreRequest{Metric: metric, Agent: a.Agent, Input: input, Reply: reply}})
	a.result.Usage.addJudge(paid, err)
	scored := paid.Score
	scored.Metric, scored.Reply = metric, reply
	a.scores = append(a.scores, scored)
	return scored, err
}

// functions implements judge.
func (a *attempt) functions() (names []string) {
	recording := a.Recording
	if (recording == nil || a.options.Trial != nil) && !a.hosted {
		fetched, _ := a.fetchRecording(a.result.Turns[len(a.result.Turns)-1]) // It serves only to catch a typo.
		recording = &fetched
	}
	if recording != nil {
		for _, tool := range recording.Tools {
			names = append(names, tool.Name, tool.Tool+"__"+tool.Name)
		}
	}
	return names
}
