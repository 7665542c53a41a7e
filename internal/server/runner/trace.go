package runner

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/server/store/db"
)

// Trace tells a run's journal as steps.
func (r *Runner) Trace(ctx context.Context, who api.Principal, ref api.RecordRef) (api.TraceReport, error) {
	record, err := r.Runs.Get(ctx, who, ref)
	if err != nil {
		return api.TraceReport{}, err
	}
	given, body, err := r.inputOf(ctx, who, record.ID)
	if err != nil {
		return api.TraceReport{}, err
	}
	journal, err := r.journal(ctx, who, record.ID)
	if err != nil {
		return api.TraceReport{}, err
	}
	t := &tracer{provider: body.Definition.Provider, name: modelName(body), steps: []api.Step{}}
	for _, entry := range journal {
		t.add(entry)
	}
	t.close(record)
	if err := r.nestAdvisors(ctx, who, record.ID, t.steps); err != nil {
		return api.TraceReport{}, err
	}
	report := api.TraceReport{Status: record.Status, Error: record.Error, WaitingFor: record.WaitingFor, Trace: api.Trace{Traces: t.steps, TraceHead: api.TraceHead{
		AgentExecutionRecordID: record.ID, AgentID: record.AgentID, AgentRevision: record.AgentRevision, StartTime: record.StartTime,
	}}}
	if record.EndTime != nil {
		report.Trace.EndTime = *record.EndTime
	}
	if report.Notes, err = r.notes(ctx, who, record.ID); err != nil {
		return report, err
	}
	return masked(newMasker(body, given.Parameters), report)
}

func (r *Runner) notes(ctx context.Context, who api.Principal, run string) ([]api.StatusEvent, error) {
	frames, err := r.Runs.Frames(ctx, who.Workspace, run, 0)
	var notes []api.StatusEvent
	for _, frame := range frames {
		var status api.StatusEvent
		if frame.Name == status.EventName() && json.Unmarshal(frame.Data, &status) == nil && status.Message != "" {
			notes = append(notes, status)
		}
	}
	return notes, err
}

type tracer struct {
	provider api.Provider
	name     string
	prompt   *engine.Prompt // Until a step has shown it.
	steps    []api.Step
	turn     int // The step whose calls are being made.
}

func (t *tracer) add(entry engine.Entry) {
	switch {
	case entry.Prompt != nil:
		t.prompt = entry.Prompt
	case entry.Turn != nil:
		turn := entry.Turn
		step := t.modelStep(turn.StartedAt, entry.At, turn.Attempts, turn.Text)
		step.LLMStepTrace.Usage, step.LLMStepTrace.Cost, step.LLMStepTrace.Thinking = turn.Usage, turn.Cost, turn.Thinking
		t.turn = len(t.steps) - 1
	case entry.Failure != nil:
		failure := entry.Failure
		fail(t.modelStep(failure.StartedAt, entry.At, failure.Attempts, failure.Text), failure.Error.Message, failureStatus(failure.Error))
	case entry.Repair != nil:
		fail(&t.steps[t.turn], "The reply broke the output contract: "+entry.Repair.Problem, api.StepFailed)
	case entry.Intent != nil:
		t.open(entry.Intent.CallID, entry.Intent.Function, entry.Intent.Arguments, entry.At).Status = api.TraceInProgress
	case entry.Gate != nil:
		t.open(entry.Gate.CallID, entry.Gate.Function, entry.Gate.Arguments, entry.At).Status = api.TraceWaiting
	case entry.Decision != nil:
		t.call(entry.Decision.CallID).HITLTrace = jsontext.Of(entry.Decision)
	case entry.Result != nil:
		result, step := entry.Result, t.call(entry.Result.CallID)
		step.Status, step.EndTime, step.Duration = api.TraceSuccess, entry.At, entry.At-result.StartedAt
		if result.IsError {
			fail(step, result.Text, resultStatus(*result))
		} else {
			step.Result = &api.Value{StrValue: result.Text, JSONValue: result.Structured}
		}
	}
}

func (t *tracer) modelStep(start, end int64, attempts int, text string) *api.Step {
	details := &api.ModelTrace{ProviderID: t.provider.ProviderID, Model: t.provider.Model, Attempts: attempts}
	if t.prompt != nil {
		details.SystemInstructions, details.UserMessage, t.prompt = jsontext.Of(t.prompt.System), t.prompt.User, nil
	}
	t.steps = append(t.steps, api.Step{
		ID: turnID(len(t.steps) + 1), DisplayName: t.name, Type: api.ModelStep, Status: api.TraceSuccess,
		StartTime: start, EndTime: end, Duration: end - start, Result: &api.Value{StrValue: text}, LLMStepTrace: details,
	})
	return &t.steps[len(t.steps)-1]
}

// open returns a call's step, which it adds if this is the first that is heard of it.
func (t *tracer) open(id string, function engine.Function, arguments json.RawMessage, at int64) *api.Step {
	if t.call(id) == nil {
		called := toolTrace(function)
		called.Parameters = arguments
		t.steps[t.turn].Steps = append(t.steps[t.turn].Steps, api.Step{ID: id, DisplayName: function.Name, Type: api.ToolStep, StartTime: at, ToolTrace: &called})
	}
	return t.call(id)
}

// nestAdvisors puts the steps of each agent that was consulted under the call that asked it.
func (r *Runner) nestAdvisors(ctx context.Context, who api.Principal, run string, turns []api.Step) error {
	for _, turn := range turns {
		for i, call := range turn.Steps {
			if call.ToolTrace.ToolType != builtInType {
				continue
			}
			child, err := r.Runs.Read(ctx, r.Runs.DB, who.Workspace, subtaskID(run, call.ID))
			if db.Missing(err) {
				continue
			} else if err != nil {
				return err
			}
			nested, err := r.Trace(ctx, who, api.RecordRef{Agent: child.Record.AgentID, Record: child.Record.ID})
			if err != nil {
				return err
			}
			qualify(nested.Trace.Traces, call.ID)
			turn.Steps[i].Steps, turn.Steps[i].Subtask = nested.Trace.Traces, &api.RecordKey{Agent: child.Record.AgentID, Record: child.Record.ID}
		}
	}
	return nil
}

// qualify keeps an advisor's step ids apart from those of the run that asked it.
func qualify(steps []api.Step, call string) {
	for i := range steps {
		steps[i].ID = call + "/" + steps[i].ID
		qualify(steps[i].Steps, call)
	}
}

func (t *tracer) call(id string) *api.Step {
	calls := t.steps[t.turn].Steps
	for i := range calls {
		if calls[i].ID == id {
			return &calls[i]
		}
	}
	return nil
}

// close shows on the last turn what the run's end means for it.
func (t *tracer) close(record api.Record) {
	if len(t.steps) == 0 || record.Error == nil {
		return
	}
	turn := &t.steps[t.turn]
	for i := range turn.Steps {
		switch turn.Steps[i].Status {
		case api.TraceInProgress:
			fail(&turn.Steps[i], engine.CutOff, api.StepFailed)
		case api.TraceWaiting:
			fail(&turn.Steps[i], record.Error.Message, api.StepCancelled)
		}
	}
	switch last := &t.steps[len(t.steps)-1]; record.Reason {
	case "output_contract", "max_tool_loops", "output_limit", "provider_rejected":
		fail(last, record.Error.Message, api.StepFailed)
	}
}

func fail(step *api.Step, message, status string) {
	if step.Status, step.Error = api.TraceError, jsontext.Of(message); status == api.StepCancelled {
		step.Status = api.TraceCancelled
	}
}
