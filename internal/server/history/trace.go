package history

import (
	"cmp"
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
)

// Trace tells a run's journal as steps.
func (s Service) Trace(ctx context.Context, who api.Principal, query api.TraceQuery) (api.TraceReport, error) {
	record, err := s.Stores.Runs.Get(ctx, who, query.RecordRef)
	if err != nil {
		return api.TraceReport{}, err
	}
	run, err := s.reader(who).Run(ctx, record.ID)
	if err != nil {
		return api.TraceReport{}, err
	}
	journal, err := s.reader(who).Journal(ctx, record.ID)
	if err != nil {
		return api.TraceReport{}, err
	}
	t := &tracer{own: frames.OwnModel(run.Body), masker: run.Masker(), files: run.ShownAttachments(), steps: []api.Step{}}
	for _, entry := range journal {
		t.add(entry)
	}
	t.close(record)
	if query.ShowIO {
		if err := s.showIO(ctx, who, run, engine.Earlier{ID: record.ID, Entries: journal}, t.steps); err != nil {
			return api.TraceReport{}, err
		}
	}
	if err := s.nestAdvisors(ctx, who, record.ID, t.steps, query.ShowIO); err != nil {
		return api.TraceReport{}, err
	}
	report := api.TraceReport{Status: record.Status, Error: record.Error, WaitingFor: record.WaitingFor,
		Trace: api.Trace{Traces: t.steps, TraceHead: api.TraceHead{
			AgentExecutionRecordID: record.ID, AgentID: record.AgentID, AgentRevision: record.AgentRevision, StartTime: record.StartTime,
		}}}
	if record.EndTime != nil {
		report.Trace.EndTime = *record.EndTime
	}
	if report.Notes, err = s.notes(ctx, who, record.ID); err != nil {
		return report, err
	}
	return redact.Value(run.Masker(), report), nil
}

func (s Service) notes(ctx context.Context, who api.Principal, run string) ([]api.StatusEvent, error) {
	events, err := s.Stores.Runs.Frames(ctx, who.Workspace, run, 0)
	var notes []api.StatusEvent
	for _, frame := range events {
		var status api.StatusEvent
		if frame.Name == status.EventName() && json.Unmarshal(frame.Data, &status) == nil && status.Message != "" {
			notes = append(notes, status)
		}
	}
	return notes, err
}

// tracer turns journal entries into steps: one for each model turn, with its calls under it.
type tracer struct {
	own    engine.Choice
	masker *redact.Masker
	prompt *engine.Prompt // Until a step has shown it.
	files  []api.AttachmentRef
	steps  []api.Step
	turn   int // The step whose calls are being made.
	asked  int // How many steps are a model's.
}

func (t *tracer) add(entry engine.Entry) {
	switch {
	case entry.Prompt != nil:
		t.prompt = entry.Prompt
	case entry.Turn != nil:
		turn := entry.Turn
		step := t.modelStep(frames.AnsweredBy(turn, t.own), turn.StartedAt, entry.At, turn.Attempts, turn.Text+turn.WrittenCall)
		step.LLMStepTrace.Flaw = turn.Flaw
		step.LLMStepTrace.Usage, step.LLMStepTrace.Cost, step.LLMStepTrace.Thinking = turn.Usage, turn.Cost, turn.Thinking
		t.turn = len(t.steps) - 1
	case entry.Failure != nil:
		failure := entry.Failure
		step := t.modelStep(*cmp.Or(failure.Of, &t.own), failure.StartedAt, entry.At, failure.Attempts, failure.Text)
		fail(step, failure.Error.Message, frames.FailureStatus(failure.Error))
		step.LLMStepTrace.Usage, step.LLMStepTrace.Cost = failure.Spent.Usage, failure.Spent.Cost
		if failure.Fallback != nil {
			step.LLMStepTrace.FallbackTo = failure.Fallback.String()
		}
	case entry.Shortening != nil:
		t.contextStep(*entry.Shortening, entry.At)
	case entry.Repair != nil && entry.Repair.Flaw != "":
		fail(&t.steps[t.turn], entry.Repair.Flaw.Sentence(), api.StepFailed)
	case entry.Repair != nil:
		fail(&t.steps[t.turn], "The reply broke the output contract: "+entry.Repair.Problem, api.StepFailed)
	case entry.Intent != nil:
		t.open(entry.Intent.CallID, entry.Intent.Function, entry.Intent.Arguments, entry.At).Status = api.TraceInProgress
	case entry.Gate != nil:
		t.open(entry.Gate.CallID, entry.Gate.Function, entry.Gate.Arguments, entry.At).Status = api.TraceWaiting
	case entry.Decision != nil:
		t.call(entry.Decision.CallID).HITLTrace = jsontext.Of(entry.Decision)
	case entry.Result != nil:
		result, step := *entry.Result, t.call(entry.Result.CallID)
		result.Output = frames.Shown(result.Output, t.masker)
		step.Status, step.EndTime, step.Duration = api.TraceSuccess, entry.At, entry.At-result.StartedAt
		if result.IsError {
			fail(step, result.Text, frames.ResultStatus(result))
		} else {
			step.Result = &api.Value{StrValue: result.Text, JSONValue: result.Structured}
		}
	}
}

func (t *tracer) modelStep(by engine.Choice, start, end int64, attempts int, text string) *api.Step {
	details := &api.ModelTrace{ProviderID: by.Provider, Model: by.Model, Attempts: attempts}
	if t.prompt != nil && t.prompt.Memory != nil {
		details.Memories = t.prompt.Memory.Text
	}
	if t.prompt != nil {
		details.Attachments = t.files
		details.SystemInstructions, details.UserMessage, t.prompt = jsontext.Of(t.prompt.System), t.prompt.User, nil
	}
	t.asked++
	t.steps = append(t.steps, api.Step{
		ID: frames.TurnID(t.asked), DisplayName: by.String(), Type: api.ModelStep, Status: api.TraceSuccess,
		StartTime: start, EndTime: end, Duration: end - start, Result: &api.Value{StrValue: text}, LLMStepTrace: details,
	})
	return &t.steps[len(t.steps)-1]
}

func (t *tracer) contextStep(s engine.Shortening, end int64) {
	t.steps = append(t.steps, api.Step{
		ID: frames.ContextID(len(t.steps) - t.asked + 1), DisplayName: string(s.Kind), Type: api.ContextStep, Status: api.TraceSuccess,
		StartTime: s.StartedAt, EndTime: end, Duration: end - s.StartedAt, Result: &api.Value{StrValue: s.Sentence()},
		ContextTrace: &api.ContextTrace{
			Kind: string(s.Kind), TokensBefore: s.Before, TokensAfter: s.After, Note: s.Note, Usage: s.Spent.Usage, Cost: s.Spent.Cost,
		},
	})
}

// open returns a call's step, which it adds if this is the first that is heard of it.
func (t *tracer) open(id string, function engine.Function, arguments json.RawMessage, at int64) *api.Step {
	if t.call(id) == nil {
		called := frames.ToolTrace(function)
		called.Parameters = arguments
		step := api.Step{ID: id, DisplayName: function.Name, Type: api.ToolStep, StartTime: at, ToolTrace: &called}
		t.steps[t.turn].Steps = append(t.steps[t.turn].Steps, step)
	}
	return t.call(id)
}

// nestAdvisors puts the steps of each agent that was consulted under the call that asked it.
func (s Service) nestAdvisors(ctx context.Context, who api.Principal, run string, turns []api.Step, showIO bool) error {
	for _, turn := range turns {
		for i, call := range turn.Steps {
			if call.ToolTrace.ToolType != api.BuiltInType {
				continue
			}
			child, err := s.Stores.Runs.Read(ctx, s.Stores.DB, who.Workspace, saved.AdvisorRunID(run, call.ID))
			if db.Missing(err) {
				continue
			} else if err != nil {
				return err
			}
			advisor := api.RecordRef{Agent: child.Record.AgentID, Record: child.Record.ID}
			nested, err := s.Trace(ctx, who, api.TraceQuery{RecordRef: advisor, ShowIO: showIO})
			if err != nil {
				return err
			}
			qualify(nested.Trace.Traces, call.ID)
			turn.Steps[i].Steps = nested.Trace.Traces
			turn.Steps[i].Subtask = &api.RecordKey{Agent: child.Record.AgentID, Record: child.Record.ID}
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
	switch record.Reason {
	case model.ReasonOutputContract, model.ReasonMaxToolLoops, model.ReasonOutputLimit, string(model.CallAsText), model.ReasonRejected:
		fail(&t.steps[len(t.steps)-1], record.Error.Message, api.StepFailed)
	}
}

func fail(step *api.Step, message, status string) {
	step.Status, step.Error = api.TraceError, jsontext.Of(message)
	if status == api.StepCancelled {
		step.Status = api.TraceCancelled
	}
}
