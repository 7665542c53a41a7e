// Package frames turns a run's journal into the events that its readers see.
package frames

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// Framer turns journal entries into the events that announce them.
type Framer struct {
	masker      *redact.Masker
	shortenings int
	own         engine.Choice
	turns       int
	warnings    []string
	calls       map[string]engine.Function
}

// NewFramer returns a framer that goes on after the entries of journal.
func NewFramer(body api.Body, masker *redact.Masker, journal []engine.Entry) *Framer {
	f := &Framer{masker: masker, own: OwnModel(body), calls: map[string]engine.Function{}}
	for _, entry := range journal {
		f.Of(entry)
	}
	return f
}

// OwnModel is the model that a body names first, before any fallback.
func OwnModel(body api.Body) engine.Choice {
	return engine.Choice{Provider: body.Definition.Provider.ProviderID, Model: body.Definition.Provider.Model}
}

// AnsweredBy gives a turn's model. Older journals name none, as it was always the agent's own.
func AnsweredBy(turn *engine.Turn, own engine.Choice) engine.Choice {
	if turn.Model == "" && turn.Provider != api.ScriptedProvider {
		return own
	}
	return engine.Choice{Provider: turn.Provider, Model: turn.Model}
}

// TurnID is the id of a model turn's step. Turns count from 1.
func TurnID(number int) string { return fmt.Sprint("turn-", number) }

// Turns is how many model turns, failed ones too, it has told of.
func (f *Framer) Turns() int { return f.turns }

// Of returns the events of the next entry.
func (f *Framer) Of(entry engine.Entry) []api.EventData {
	switch {
	case entry.Turn != nil:
		turn := entry.Turn
		var events []api.EventData
		for _, warning := range turn.Warnings {
			if !slices.Contains(f.warnings, warning) {
				f.warnings = append(f.warnings, warning)
				events = append(events, api.StatusEvent{Status: "warning", Reason: "model_warning", Message: warning})
			}
		}
		step := f.modelStep(AnsweredBy(turn, f.own), api.StepSucceeded, entry.At-turn.StartedAt)
		step.InputTokens, step.OutputTokens, step.TotalCost = turn.Usage.InputTokens, turn.Usage.OutputTokens, turn.Cost.TotalCost
		return append(events, step)
	case entry.Failure != nil:
		return f.failure(*entry.Failure, entry.At)
	case entry.Shortening != nil:
		return f.shortening(*entry.Shortening, entry.At)
	case entry.Intent != nil:
		intent := entry.Intent
		f.calls[intent.CallID] = intent.Function
		return []api.EventData{api.ToolCallEvent{
			ID: intent.CallID, ToolTrace: ToolTrace(intent.Function), Arguments: intent.Arguments, StartTime: entry.At,
			MayWrite: intent.MayWrite,
		}}
	case entry.Result != nil:
		result := entry.Result
		status, took := ResultStatus(*result), entry.At-result.StartedAt
		var events []api.EventData
		if blocked := result.Blocked; blocked != nil {
			events = append(events, api.StatusEvent{Status: "blocked", Target: blocked.Target, Message: blocked.Text})
		}
		return append(events,
			api.ToolResultEvent{
				ID: result.CallID, Tool: ToolTrace(f.calls[result.CallID]).Tool.ToolKey, Refused: result.Refused,
				Invalid: result.Invalid, Status: status, Result: resultValue(Shown(result.Output, f.masker)),
				EndTime: entry.At, DurationMs: took,
			},
			api.StepEvent{ID: result.CallID, DisplayName: f.calls[result.CallID].Name, Type: "Tool", Status: status, Duration: took},
		)
	case entry.Repair != nil:
		return []api.EventData{api.StatusEvent{
			Status: "repairing", Reason: cmp.Or(string(entry.Repair.Flaw), "output_contract"),
			Message: "The reply was not accepted: " + entry.Repair.Problem,
		}}
	}
	return nil
}

func (f *Framer) failure(failure engine.Failure, at int64) []api.EventData {
	failed := *cmp.Or(failure.Of, &f.own)
	step := f.modelStep(failed, FailureStatus(failure.Error), at-failure.StartedAt)
	spent := failure.Spent
	step.InputTokens, step.OutputTokens, step.TotalCost = spent.Usage.InputTokens, spent.Usage.OutputTokens, spent.Cost.TotalCost
	events := []api.EventData{step}
	if failure.Fallback == nil {
		return events
	}
	message := fmt.Sprintf("%s takes over from %s. %s", failure.Fallback, failed, failure.Error.Message)
	events = append(events, api.StatusEvent{
		Status: "fallback", Reason: failure.Error.Reason, Model: failure.Fallback.String(), Message: message,
	})
	if failure.Streamed {
		events = append(events, TurnRestarted)
	}
	return events
}

func (f *Framer) modelStep(by engine.Choice, status string, took int64) api.StepEvent {
	f.turns++
	return api.StepEvent{ID: TurnID(f.turns), DisplayName: by.String(), Type: "LlmStep", Status: status, Duration: took}
}

// ToolTrace names a function as frames and traces show it.
func ToolTrace(function engine.Function) api.ToolTrace {
	return api.ToolTrace{
		Tool:        api.TracedTool{ToolKey: api.ToolKey{IntegrationID: function.Tool, ID: function.Name}, Name: function.Name},
		DisplayName: function.DisplayName, ToolType: function.Type,
	}
}

// FailureStatus is the status of a step that ended in this failure.
func FailureStatus(failure *exitcode.Error) string {
	if failure.Reason == exitcode.ReasonCancelled {
		return api.StepCancelled
	}
	return api.StepFailed
}

// ResultStatus is the status of a tool call's step.
func ResultStatus(result engine.Result) string {
	switch {
	case result.Cancelled, result.Refused:
		return api.StepCancelled
	case result.IsError:
		return api.StepFailed
	}
	return api.StepSucceeded
}

// resultValue prefers structure, but not to the words of a failure.
func resultValue(output engine.Output) json.RawMessage {
	if output.Structured != nil && !output.IsError {
		return output.Structured
	}
	return jsontext.Of(output.Text)
}

// Count adds an entry to a run's tally.
func Count(tally api.Tally, entry engine.Entry) api.Tally {
	spent := entry.Spent()
	tally.Usage, tally.Cost = tally.Usage.Add(spent.Usage), tally.Cost.Add(spent.Cost)
	if failure := entry.Failure; failure != nil && failure.Of != nil {
		tally.Model = failure.Of.String()
	}
	if turn := entry.Turn; turn != nil {
		tally.Model = engine.Choice{Provider: turn.Provider, Model: turn.Model}.String()
		if turn.Flaw != "" {
			tally.Flaws = appendNew(tally.Flaws, turn.Flaw)
		}
		if reported := turn.ReportedCost; reported != nil {
			sum := model.Cost{TotalCost: *reported}
			if tally.ProviderReportedCost != nil {
				sum = sum.Add(model.Cost{TotalCost: *tally.ProviderReportedCost})
			}
			tally.ProviderReportedCost = &sum.TotalCost
		}
	}
	if entry.Result != nil && entry.Result.IsError && !entry.Result.Refused {
		tally.ToolErrors++
	}
	if entry.Result != nil {
		for _, effect := range entry.Result.Effects {
			tally.Effects = append(tally.Effects, api.Effect(effect))
		}
	}
	return tally
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
