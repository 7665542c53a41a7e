package runner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// framer turns journal entries into the events that announce them.
type framer struct {
	model    string
	turns    int
	warnings []string
	calls    map[string]engine.Function
}

func newFramer(body api.Body, journal []engine.Entry) *framer {
	f := &framer{model: modelName(body), calls: map[string]engine.Function{}}
	for _, entry := range journal {
		f.of(entry)
	}
	return f
}

func modelName(body api.Body) string {
	chosen := body.Definition.Provider
	return strings.TrimSuffix(chosen.ProviderID+"/"+chosen.Model, "/")
}

func turnID(number int) string { return fmt.Sprint("turn-", number) }

func (f *framer) of(entry engine.Entry) []api.EventData {
	switch {
	case entry.Turn != nil:
		turn := entry.Turn
		var events []api.EventData
		for _, warning := range turn.Warnings {
			if !slices.Contains(f.warnings, warning) {
				f.warnings, events = append(f.warnings, warning), append(events, api.StatusEvent{Status: "warning", Reason: "model_warning", Message: warning})
			}
		}
		step := f.modelStep(api.StepSucceeded, entry.At-turn.StartedAt)
		step.InputTokens, step.OutputTokens, step.TotalCost = turn.Usage.InputTokens, turn.Usage.OutputTokens, turn.Cost.TotalCost
		return append(events, step)
	case entry.Failure != nil:
		return []api.EventData{f.modelStep(failureStatus(entry.Failure.Error), entry.At-entry.Failure.StartedAt)}
	case entry.Intent != nil:
		intent := entry.Intent
		f.calls[intent.CallID] = intent.Function
		return []api.EventData{api.ToolCallEvent{ID: intent.CallID, ToolTrace: toolTrace(intent.Function), Arguments: intent.Arguments, StartTime: entry.At, MayWrite: intent.MayWrite}}
	case entry.Result != nil:
		result := entry.Result
		status, took := resultStatus(*result), entry.At-result.StartedAt
		var events []api.EventData
		if blocked := result.Blocked; blocked != nil {
			events = append(events, api.StatusEvent{Status: "blocked", Target: blocked.Target, Message: blocked.Text})
		}
		return append(events,
			api.ToolResultEvent{ID: result.CallID, Tool: toolTrace(f.calls[result.CallID]).Tool.ToolKey, Refused: result.Refused, Invalid: result.Invalid, Status: status, Result: resultValue(result.Output), EndTime: entry.At, DurationMs: took},
			api.StepEvent{ID: result.CallID, DisplayName: f.calls[result.CallID].Name, Type: "Tool", Status: status, Duration: took},
		)
	case entry.Repair != nil:
		return []api.EventData{api.StatusEvent{Status: "repairing", Reason: "output_contract", Message: "The reply was not accepted: " + entry.Repair.Problem}}
	}
	return nil
}

func (f *framer) modelStep(status string, took int64) api.StepEvent {
	f.turns++
	return api.StepEvent{ID: turnID(f.turns), DisplayName: f.model, Type: "LlmStep", Status: status, Duration: took}
}

func toolTrace(function engine.Function) api.ToolTrace {
	return api.ToolTrace{
		Tool:        api.TracedTool{ToolKey: api.ToolKey{IntegrationID: function.Tool, ID: function.Name}, Name: function.Name},
		DisplayName: function.DisplayName, ToolType: function.Type,
	}
}

func failureStatus(failure *exitcode.Error) string {
	if failure.Reason == exitcode.Cancelled().Reason {
		return api.StepCancelled
	}
	return api.StepFailed
}

func resultStatus(result engine.Result) string {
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

// count adds an entry to a run's tally.
func count(tally api.Tally, entry engine.Entry) api.Tally {
	if turn := entry.Turn; turn != nil {
		tally.Usage, tally.Cost = tally.Usage.Add(turn.Usage), tally.Cost.Add(turn.Cost)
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

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
