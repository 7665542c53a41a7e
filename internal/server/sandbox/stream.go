package sandbox

import (
	"context"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
	"fruxon/internal/server/runner"
)

const summaryLength = 500

// StreamSandbox tells what the agent did to the world.
func (s Service) StreamSandbox(ctx context.Context, who api.Principal, ref api.SandboxStream, emit runner.Emit) error {
	session, err := s.sessions().Get(ctx, who, ref.Session)
	if err != nil {
		return err
	}
	if !ref.Replay {
		return s.streamLive(ctx, who, session, emit)
	}
	if session.Run == "" {
		return exitcode.New(exitcode.Conflict, "no_turn", "Nothing has been sent to this sandbox yet.").
			WithHint("Send a turn first, with fruxon agents sandbox turn %s --text TEXT. The stream replays it, so nothing is missed.",
				session.ID)
	}
	return s.sendTurnEvents(ctx, who, session, emit, func(*api.WaitingFor) error { return nil })
}

// sendTurnEvents sends the current turn, from its start or its last resumption. It
// calls beforeRest just before it tells of the turn's end or pause.
func (s Service) sendTurnEvents(ctx context.Context, who api.Principal, session sandbox, emit runner.Emit, beforeRest func(*api.WaitingFor) error) error {
	turn := api.RecordRef{Agent: session.Agent, Record: session.Run}
	t := framerOf(turn)
	return s.History.Follow(ctx, who, api.FollowRequest{RecordRef: turn}, func(event api.Event) error {
		if event.Name == "done" || event.Name == "error" {
			if err := beforeRest(decoded[api.RunResult](event).Trace.WaitingFor); err != nil {
				return err
			}
		}
		for _, frame := range t.framesOf(event) {
			if err := emit(api.Event{Name: frame.FrameType(), Data: ndjson.EncodeSandbox(frame)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// sandboxFramer turns a run's events into a sandbox's.
type sandboxFramer struct {
	ids ndjson.RunIDs
}

func framerOf(turn api.RecordRef) *sandboxFramer {
	return &sandboxFramer{ids: ndjson.RunIDs{ExecutionRecordID: turn.Record, RootExecutionRecordID: turn.Record, AgentID: turn.Agent}}
}

func decoded[T any](event api.Event) (data T) {
	_ = json.Unmarshal(event.Data, &data) // We stored it from this very type.
	return data
}

func (t *sandboxFramer) framesOf(event api.Event) []ndjson.Frame {
	switch event.Name {
	case "tool_call":
		call := decoded[api.ToolCallEvent](event)
		key := call.ToolTrace.Tool.ToolKey
		return []ndjson.Frame{ndjson.SandboxCall{
			ToolName: key.ID, IntegrationID: key.IntegrationID, ToolCallID: call.ID,
			ArgsSummary: plaintext.Excerpt(string(call.Arguments), summaryLength),
			Arguments:   call.Arguments, MayWrite: call.MayWrite, RunIDs: t.ids,
		}}
	case "tool_result":
		result := decoded[api.ToolResultEvent](event)
		outcome := strings.Replace(result.Status, api.StepSucceeded, "completed", 1)
		if result.Refused {
			outcome = "refused"
		}
		return []ndjson.Frame{ndjson.SandboxResult{
			ToolName: result.Tool.ID, IntegrationID: result.Tool.IntegrationID, ToolCallID: result.ID, Outcome: outcome,
			Invalid:       result.Invalid,
			ResultSummary: plaintext.Excerpt(jsontext.Text(result.Result), summaryLength), RunIDs: t.ids,
		}}
	case "status":
		return t.status(decoded[api.StatusEvent](event))
	case "error":
		failure := decoded[api.ErrorEvent](event)
		return []ndjson.Frame{
			ndjson.TurnFailed{Message: failure.Message, Reason: failure.Reason, ExitCode: failure.Code, Hint: failure.Hint},
			ndjson.TurnComplete{Outcome: ndjson.Failed, RunIDs: t.ids},
		}
	case "done":
		return t.done(decoded[api.RunResult](event))
	}
	return nil
}

func (t *sandboxFramer) status(status api.StatusEvent) []ndjson.Frame {
	switch status.Status {
	case "blocked":
		return []ndjson.Frame{ndjson.Blocked{Target: status.Target, Text: status.Message}}
	case "tool_missing":
		return []ndjson.Frame{ndjson.ToolMissing{Tool: status.Tool, Reason: status.Reason, Message: status.Message, Hint: status.Hint}}
	}
	return nil
}

func (t *sandboxFramer) done(result api.RunResult) []ndjson.Frame {
	total := result.Trace
	complete := ndjson.TurnComplete{
		Outcome: ndjson.Silent, AgentRevision: total.AgentRevision, TotalCost: total.TotalCost,
		CostUnknown: total.CostUnknown, ModelSource: total.ModelSource, Flaws: total.Flaws, RunIDs: t.ids,
	}
	if total.WaitingFor == nil && strings.TrimSpace(result.Response) == "" {
		return []ndjson.Frame{complete}
	}
	if total.WaitingFor == nil {
		complete.Outcome = ndjson.Replied
		return []ndjson.Frame{ndjson.Reply{Text: result.Response, At: result.EndTime}, complete}
	}
	gate := total.WaitingFor.Gate
	ids := ndjson.RunIDs{
		ExecutionRecordID: gate.ExecutionRecordID, RootExecutionRecordID: t.ids.RootExecutionRecordID, AgentID: gate.AgentID,
	}
	complete.Outcome = ndjson.Suspended
	if gate.Kind == api.ConsultGate {
		consult := ndjson.PendingConsult{
			Advisor: gate.Advisor, Question: gate.Question, OperationID: gate.ID, AdvisorIsAgent: gate.AdvisorAgent != "",
			RunIDs: ids,
		}
		return []ndjson.Frame{consult, complete}
	}
	approval := ndjson.PendingApproval{
		RequestID: gate.ID, Message: gate.OutboundMessage, ToolKey: gate.ToolKey, GateType: gate.GateType,
		Arguments: gate.ProposedParameters, RunIDs: ids,
	}
	return []ndjson.Frame{approval, complete}
}
