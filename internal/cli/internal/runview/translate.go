package runview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/ndjson"
)

// translate returns an event's frame, nil for one that has none, or the run's failure.
func translate(agent string, event api.Event) (ndjson.Frame, error) {
	switch event.Name {
	case "text":
		return decode(event, func(e api.TextEvent) ndjson.Frame { return ndjson.Text{Delta: e.Chunk} })
	case "status":
		return decode(event, func(e api.StatusEvent) ndjson.Frame {
			return ndjson.Status{
				Status: e.Status, Reason: e.Reason, Message: e.Message, Hint: e.Hint, Tool: e.Tool, Model: e.Model,
				RecordID: e.ExecutionRecordID, SessionID: e.SessionID,
			}
		})
	case "tool_call":
		return decode(event, toolCall)
	case "tool_result":
		return decode(event, func(e api.ToolResultEvent) ndjson.Frame {
			return ndjson.ToolResult{ID: e.ID, Status: api.StepStatus(e.Status), Result: e.Result, EndTimeMs: e.EndTime, DurationMs: e.DurationMs, Refused: e.Refused}
		})
	case "step_trace":
		return decode(event, func(e api.StepEvent) ndjson.Frame {
			return ndjson.StepTrace{
				ID: e.ID, Name: e.DisplayName, StepType: e.Type, Status: api.StepStatus(e.Status), DurationMs: e.Duration,
				InputTokens: e.InputTokens, OutputTokens: e.OutputTokens, TotalCost: e.TotalCost,
			}
		})
	case "usage":
		return decode(event, func(e api.UsageEvent) ndjson.Frame { return ndjson.Usage(e) })
	case "done":
		return decode(event, func(e api.RunResult) ndjson.Frame { return done(agent, e) })
	case "error":
		return nil, api.FailureOf(event)
	}
	return nil, nil
}

func toolCall(e api.ToolCallEvent) ndjson.Frame {
	trace := e.ToolTrace
	if e.Arguments == nil {
		e.Arguments = json.RawMessage("{}")
	}
	name := cmp.Or(trace.Tool.ID, trace.Tool.Name)
	return ndjson.ToolCall{
		ID: e.ID, Name: name, DisplayName: cmp.Or(trace.DisplayName, name), IntegrationID: trace.Tool.IntegrationID,
		ToolType: trace.ToolType, Arguments: e.Arguments, StartTimeMs: e.StartTime,
	}
}

func done(agent string, result api.RunResult) ndjson.Done {
	frame := ndjson.Done{Agent: agent, RecordID: result.ExecutionRecordID, SessionID: result.SessionID}
	if result.Status == api.RunDetached {
		frame.Status = "detached"
		return frame
	}
	if strings.HasPrefix(strings.ToLower(result.Status), "waiting") {
		frame.Status, frame.HumanApprovalRequestID = ndjson.WaitingForHuman, result.HumanApprovalRequestID
		if waiting := result.Trace.WaitingFor; waiting != nil && waiting.Gate != nil {
			gate := waiting.Gate
			next := "fruxon agents approvals respond %s %s --approve|--reject"
			if gate.Kind == api.ConsultGate {
				next = "fruxon agents consults answer %s %s --text TEXT"
			}
			frame.WaitingFor = &ndjson.Waiting{Kind: strings.ToLower(string(gate.Kind)), ID: gate.ID, Agent: gate.AgentID, Message: gate.OutboundMessage, Next: fmt.Sprintf(next, gate.AgentID, gate.ID)}
		}
		return frame
	}
	total := result.Trace
	frame.Outcome = &ndjson.Outcome{
		DurationMs: total.Duration, AgentRevision: total.AgentRevision, TotalCost: total.TotalCost, InputCost: total.InputCost, OutputCost: total.OutputCost,
		CachedCost: total.CachedCost, ThinkingCost: total.ThinkingCost, CacheWriteTokens: total.CacheWriteTokens, CacheWriteCost: total.CacheWriteCost,
		WebSearchCalls: total.WebSearchCalls, WebSearchCost: total.WebSearchCost, ProviderReportedCost: total.ProviderReportedCost, CostUnknown: total.CostUnknown,
		ModelSource: cmp.Or(total.ModelSource, api.LiveModel), ToolErrors: total.ToolErrors, MissingTools: append([]string{}, total.MissingTools...),
		BodySource: total.BodySource, Truncated: total.Truncated, Model: total.Model, Flaws: total.Flaws, Output: result.Output, Response: &result.Response,
	}
	return frame
}
