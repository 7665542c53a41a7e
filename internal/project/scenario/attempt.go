package scenario

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

const defaultTimeoutS = 120

// attempt is one run of a scenario, in a sandbox of its own.
type attempt struct {
	*Scenario
	written   *Scenario // Before its references were filled in.
	workspace *client.Client
	options   Options
	ctx       context.Context
	hosted    bool
	sandbox   sandbox
	result    Result
	answered  []int // How often each responder has been used.
	replayed  []*api.RecordedGate
	scores    []api.Score
	started   []StartedStep
	version   Version // What a trial's latest step was to run.

	played        int                       // How many steps have begun.
	exchange      int                       // Which message of a simulated user is being sent, from 0.
	dialogues     map[string][]api.Exchange // By speaker.
	conversations []api.RecordedConversation
	states        []api.RecordedState
	made          []ndjson.SandboxCall
	consulted     bool     // An advisor was asked.
	heldWrite     string   // A function whose call was held back, so that the state is not what the agent left.
	outdated      []string // How the simulated users and state checks differ from what was recorded.
}

func policyOf(revision string) string {
	if strings.EqualFold(revision, "draft") {
		return api.DraftPolicy
	}
	return ""
}

func (step Step) revision(fallback string) string {
	if step.Turn != nil {
		fallback = cmp.Or(step.Turn.Revision, fallback)
	} else if step.Fire != nil {
		fallback = cmp.Or(step.Fire.Revision, fallback)
	}
	return cmp.Or(step.Revision, fallback)
}

// input is what a step gives the agent, and its kind.
func (step Step) input() (api.RunInput, string) {
	switch {
	case step.Converse != nil && step.Turn != nil: // It is one of the simulated user's messages.
		return api.RunInput{As: step.Turn.As, Text: step.Turn.Text}, "converse"
	case step.Converse != nil:
		return api.RunInput{As: step.Converse.As}, "converse"
	case step.Turn != nil:
		return api.RunInput{As: step.Turn.As, Text: step.Turn.Text, Parameters: step.Turn.Params}, "turn"
	case step.Fire != nil:
		return api.RunInput{Trigger: step.Fire.Trigger, Payload: step.Fire.SamplePayload, Parameters: step.Fire.Set}, "fire"
	}
	return api.RunInput{As: step.Run.As, Parameters: step.Run.Params}, "run"
}

func (a *attempt) run(outer context.Context) (err error) {
	limit := time.Duration(a.timeoutS() * float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(outer, limit, exitcode.New(exitcode.Server, "timeout", "The scenario took longer than %s.", limit).WithHint("Raise timeout_s."))
	defer cancel()
	defer func() {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	a.ctx = ctx
	if err := a.open(); err != nil {
		return err
	}
	defer a.close(context.WithoutCancel(ctx))
	var all observed
	for i, step := range a.Steps {
		seen, err := a.play(i, step)
		a.noteMade(seen)
		if all = all.then(seen); err != nil {
			return err
		}
		if err := a.assert(step.Expect, seen, i+1); err != nil {
			return err
		}
		if seen.outcome == ndjson.Suspended && i < len(a.Steps)-1 {
			a.result.fail("steps", i+1, "the run is paused, so the later steps did not run")
			break
		}
	}
	a.result.Replies = all.replies
	if err := a.assert(a.Expect, all, 0); err != nil || !a.options.Record {
		return err
	}
	return a.record()
}

func (a *attempt) open() (err error) {
	if a.hosted, err = a.workspace.Hosted(a.ctx); err != nil {
		return err
	}
	if a.Recording != nil || a.options.Record || a.Contain || len(a.Tools) > 0 || slices.ContainsFunc(a.Steps, func(step Step) bool { return step.Run != nil }) {
		if err := a.workspace.RequireEngine(a.ctx, "recordings, stubs, contain or run steps"); err != nil {
			return err
		}
	}
	if feature := a.engineFeature(); feature != "" {
		if err := a.workspace.RequireEngine(a.ctx, feature); err != nil {
			return err
		}
	}
	if a.options.LiveModel && a.Recording == nil && a.options.Trial == nil {
		return exitcode.New(exitcode.Validation, "no_recording", "There is no recording of tool results, so the tools would really run.").
			WithHint("Record it with --record, or pass --live.")
	}
	a.sandbox = sandbox{workspace: a.workspace, agent: a.Agent}
	if a.needsOnlyLoneTurn() {
		return nil
	}
	return a.sandbox.open(a.ctx)
}

// needsOnlyLoneTurn reports whether the scenario asks nothing of its sandbox before or after one turn.
// A server gains less by that, as it answers before a turn ends, and an older one lacks the route.
func (a *attempt) needsOnlyLoneTurn() bool {
	if !a.workspace.Embedded() || len(a.Steps) != 1 || a.ChecksState() {
		return false
	}
	step := a.Steps[0]
	return step.Fire == nil && step.Converse == nil && !a.checksDraft(step)
}

func (a *attempt) close(ctx context.Context) {
	if err := a.sandbox.close(ctx); err != nil {
		a.result.TeardownErrors = append(a.result.TeardownErrors, err.Error())
	}
}

func (a *attempt) assert(assertions []Assertion, seen observed, step int) error {
	for _, assertion := range assertions {
		problem, err := assertion.problem(seen, a)
		if err != nil {
			return err
		}
		a.result.add(Checked{Kind: keysOf(assertion)[0].Key, Passed: problem == "", Detail: problem, Step: step})
		if problem == "" {
			a.notePassed(assertion.State)
		}
	}
	return nil
}

// expects reports whether the scenario wants a step to end this way.
func (a *attempt) expects(step int, outcome string) bool {
	assertions := a.Steps[step].Expect
	if step == len(a.Steps)-1 {
		assertions = slices.Concat(assertions, a.Expect)
	}
	return slices.ContainsFunc(assertions, func(assertion Assertion) bool { return assertion.Outcome != nil && *assertion.Outcome == outcome })
}

// step sends one step, and answers its gates until it has an outcome.
func (a *attempt) step(at int, step Step) (observed, error) {
	given, kind := step.input()
	seen := observed{input: cmp.Or(given.Text, string(jsontext.Of(given.Parameters)))}
	turn := TurnResult{Step: at + 1, Kind: kind}
	var gate ndjson.Frame
	var failure ndjson.TurnFailed
	var lacking error
	show := func(frame ndjson.Frame) error {
		switch frame := frame.(type) {
		case ndjson.PendingApproval, ndjson.PendingConsult:
			gate = frame
		case ndjson.TurnFailed:
			failure = frame
		case ndjson.ToolMissing:
			lacking = exitcode.New(exitcode.NotFound, "tool_missing", "%s", frame.Message).WithHint("%s", frame.Hint)
		}
		seen.see(frame)
		line, err := ndjson.Encode(frame)
		a.result.Transcript = append(a.result.Transcript, line)
		return err
	}
	for send := func() error { return a.send(at, step, &turn) }; send != nil; {
		complete, err := a.sandbox.follow(a.ctx, send, show)
		if err = cmp.Or(err, lacking); err != nil {
			return seen, err
		}
		turn.Outcome, turn.ExecutionRecordID, send = complete.Outcome, cmp.Or(turn.ExecutionRecordID, complete.ExecutionRecordID), nil
		if complete.Outcome == ndjson.Suspended {
			send = a.respond(at, gate)
		}
	}
	a.result.Turns = append(a.result.Turns, turn)
	if err := a.account(at, turn, &seen); err != nil || turn.Outcome != ndjson.Failed {
		return seen, err
	}
	return seen, a.judgeFailure(at, failure)
}

func (a *attempt) send(at int, step Step, turn *TurnResult) error {
	files, err := a.readFiles(step)
	if err != nil {
		return err
	}
	history, recordedHistory, err := a.readHistory(step)
	if err != nil {
		return err
	}
	options := api.TurnOptions{RevisionPolicy: policyOf(step.revision(a.Revision)), Attachments: files.attachments}
	if step.Turn != nil && step.Turn.Await || step.Fire != nil && step.Fire.Await {
		options.AsyncExecutionMode = "FORCE_AWAIT"
	}
	if a.checksDraft(step) {
		if err := a.checkDraftIsCurrent(); err != nil {
			return err
		}
	}
	if !a.hosted {
		options.Overrides = api.Overrides{Stubs: a.Tools, Contain: a.Contain, Replay: a.replayOf(at)}
	}
	if err := a.fitToTrial(&options); err != nil {
		return err
	}
	var started api.TurnStarted
	if given, _ := step.input(); step.Fire != nil {
		fire := api.SandboxFire{TriggerID: given.Trigger, SamplePayload: given.Payload, ParameterOverrides: given.Parameters, TurnOptions: options}
		started, err = client.Do(a.ctx, a.workspace, api.FireInSandbox, api.SandboxPayload[api.SandboxFire]{Session: a.sandbox.id, Body: fire})
	} else {
		said := api.SandboxTurn{ParticipantID: given.As, Text: given.Text, Parameters: given.Parameters, History: history, TurnOptions: options}
		if step.Run != nil {
			said.Parameters = api.Values{}
			maps.Copy(said.Parameters, given.Parameters)
			said.Files, said.ConvertText = files.parameters, a.Case != ""
		}
		started, err = a.sandbox.send(a.ctx, said)
	}
	if turn.ExecutionRecordID, turn.AgentRevision = started.ExecutionRecordID, started.AgentRevision; err == nil {
		written, _ := a.written.Steps[at].input()
		written.Attachments, written.History = files.refs, recordedHistory
		if step.Converse != nil {
			written.Text = step.Turn.Text
		}
		a.started = append(a.started, StartedStep{written, started})
	}
	return err
}

// account reads from a step's record what its frames do not say.
func (a *attempt) account(at int, turn TurnResult, seen *observed) error {
	if turn.ExecutionRecordID == "" {
		seen.costUnknown = true
		return nil
	}
	record, err := a.sandbox.record(a.ctx, turn.ExecutionRecordID)
	a.result.ModelSource, seen.cost, seen.costUnknown = cmp.Or(record.ModelSource, api.LiveModel), record.TotalCost, record.CostUnknown
	for _, effect := range record.Effects {
		switch effect.Kind {
		case api.LiveWrite:
			a.result.LiveWrites = append(a.result.LiveWrites, effect.Function)
		case api.HeldWrite:
			a.heldWrite = effect.Function
		case api.ContainedWrite:
			a.result.fail("contain", at+1, "%s may write and has no stub, so it was not called", effect.Function)
		case api.UnrecordedCall:
			a.result.fail("unrecorded_call", at+1, "neither a recording nor a stub has a result for this call of %s", effect.Function)
		}
	}
	a.compareWithRecording(at, seen)
	if err != nil {
		return err
	}
	if err := a.accountTrial(a.ctx, record); err != nil {
		return err
	}
	seen.results, err = a.resultsOf(at, turn.ExecutionRecordID)
	return err
}

// Reproducible reports whether a replay can fail for this reason too.
func Reproducible(reason string) bool {
	return api.AgentAtFault(reason) || reason == "provider_error" || reason == "answer_too_large" || reason == "rate_limited"
}

// judgeFailure tells a fault of the agent from one of its surroundings, which no expectation excuses.
func (a *attempt) judgeFailure(at int, failure ndjson.TurnFailed) error {
	expected := a.expects(at, ndjson.Failed)
	ofAgent := failure.Reason == "" || api.AgentAtFault(failure.Reason)
	if a.options.Trial != nil && !expected {
		ofAgent = !api.CouldNotRun(failure.Reason)
	}
	switch {
	case failure.Reason == "recording_exhausted" || ofAgent && !expected:
		a.result.fail("run_failed", at+1, "the run failed: %s", failure.Message)
	case !ofAgent && (!expected || failure.ExitCode != exitcode.Server):
		return exitcode.New(failure.ExitCode, failure.Reason, "%s", failure.Message).WithHint("%s", failure.Hint)
	}
	return nil
}
