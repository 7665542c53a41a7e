package runner

import (
	"context"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

const summaryLength = 500

// StreamSandbox tells what the agent did to the world.
func (r *Runner) StreamSandbox(ctx context.Context, who api.Principal, ref api.SandboxStream, emit Emit) error {
	session, err := r.sandboxes.Get(ctx, who, ref.Session)
	if err != nil {
		return err
	}
	if !ref.Replay {
		return r.streamLive(ctx, who, session, emit)
	}
	if session.Run == "" {
		return exitcode.New(exitcode.Conflict, "no_turn", "Nothing has been sent to this sandbox yet.").
			WithHint("Send a turn first, with fruxon agents sandbox turn %s --text TEXT. The stream replays it, so nothing is missed.", session.ID)
	}
	return r.tellTurn(ctx, who, session, emit, func(*api.WaitingFor) error { return nil })
}

// tellTurn tells the current turn, from its start or its last resumption. It
// calls resting just before it tells of the turn's end or pause.
func (r *Runner) tellTurn(ctx context.Context, who api.Principal, session sandbox, emit Emit, resting func(*api.WaitingFor) error) error {
	turn := api.RecordRef{Agent: session.Agent, Record: session.Run}
	if err := r.awaitSubtask(ctx, who, turn); err != nil {
		return err
	}
	t := &teller{ids: ndjson.RunIDs{ExecutionRecordID: turn.Record, RootExecutionRecordID: turn.Record, AgentID: turn.Agent}}
	return r.Runs.Follow(ctx, who, api.FollowRequest{RecordRef: turn}, func(event api.Event) error {
		if event.Name == "done" || event.Name == "error" {
			if err := resting(decoded[api.RunResult](event).Trace.WaitingFor); err != nil {
				return err
			}
		}
		for _, frame := range t.tell(event) {
			if err := emit(api.Event{Name: frame.FrameType(), Data: ndjson.EncodeSandbox(frame)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Follow emits a run's frames until it ends or pauses.
func (r *Runner) Follow(ctx context.Context, who api.Principal, request api.FollowRequest, emit Emit) error {
	if err := r.awaitSubtask(ctx, who, request.RecordRef); err != nil {
		return err
	}
	return r.Runs.Follow(ctx, who, request, emit)
}

// awaitSubtask waits while a run is paused on an advisor's run that has been set going again.
func (r *Runner) awaitSubtask(ctx context.Context, who api.Principal, ref api.RecordRef) error {
	record, err := r.Runs.Get(ctx, who, ref)
	if err != nil || record.WaitingFor == nil || record.WaitingFor.Subtask == nil {
		return err
	}
	subtask := api.FollowRequest{RecordRef: api.RecordRef(*record.WaitingFor.Subtask)}
	return r.Follow(ctx, who, subtask, func(api.Event) error { return nil })
}

// teller turns a run's events into a sandbox's.
type teller struct {
	ids ndjson.RunIDs
}

func decoded[T any](event api.Event) (data T) {
	_ = json.Unmarshal(event.Data, &data) // We stored it from this very type.
	return data
}

func (t *teller) tell(event api.Event) []ndjson.Frame {
	switch event.Name {
	case "tool_call":
		call := decoded[api.ToolCallEvent](event)
		key := call.ToolTrace.Tool.ToolKey
		return []ndjson.Frame{ndjson.SandboxCall{
			ToolName: key.ID, IntegrationID: key.IntegrationID, ToolCallID: call.ID, ArgsSummary: render.Excerpt(string(call.Arguments), summaryLength),
			Arguments: call.Arguments, MayWrite: call.MayWrite, RunIDs: t.ids,
		}}
	case "tool_result":
		result := decoded[api.ToolResultEvent](event)
		outcome := strings.Replace(result.Status, api.StepSucceeded, "completed", 1)
		if result.Refused {
			outcome = "refused"
		}
		return []ndjson.Frame{ndjson.SandboxResult{
			ToolName: result.Tool.ID, IntegrationID: result.Tool.IntegrationID, ToolCallID: result.ID, Outcome: outcome, Invalid: result.Invalid,
			ResultSummary: render.Excerpt(jsontext.Text(result.Result), summaryLength), RunIDs: t.ids,
		}}
	case "status":
		return t.status(decoded[api.StatusEvent](event))
	case "error":
		failure := decoded[api.ErrorEvent](event)
		return []ndjson.Frame{
			ndjson.TurnFailed{Message: failure.Message, Reason: failure.Reason, ExitCode: failure.Code, Hint: failure.Hint}, ndjson.TurnComplete{Outcome: ndjson.Failed, RunIDs: t.ids},
		}
	case "done":
		return t.done(decoded[api.RunResult](event))
	}
	return nil
}

func (t *teller) status(status api.StatusEvent) []ndjson.Frame {
	switch status.Status {
	case "blocked":
		return []ndjson.Frame{ndjson.Blocked{Target: status.Target, Text: status.Message}}
	case "tool_missing":
		return []ndjson.Frame{ndjson.ToolMissing{Tool: status.Tool, Reason: status.Reason, Message: status.Message, Hint: status.Hint}}
	}
	return nil
}

func (t *teller) done(result api.RunResult) []ndjson.Frame {
	total := result.Trace
	complete := ndjson.TurnComplete{Outcome: ndjson.Silent, AgentRevision: total.AgentRevision, TotalCost: total.TotalCost, CostUnknown: total.CostUnknown, ModelSource: total.ModelSource, RunIDs: t.ids}
	if total.WaitingFor == nil && strings.TrimSpace(result.Response) == "" {
		return []ndjson.Frame{complete}
	}
	if total.WaitingFor == nil {
		complete.Outcome = ndjson.Replied
		return []ndjson.Frame{ndjson.Reply{Text: result.Response, At: result.EndTime}, complete}
	}
	gate := total.WaitingFor.Gate
	ids := ndjson.RunIDs{ExecutionRecordID: gate.ExecutionRecordID, RootExecutionRecordID: t.ids.RootExecutionRecordID, AgentID: gate.AgentID}
	if complete.Outcome = ndjson.Suspended; gate.Kind == api.ConsultGate {
		return []ndjson.Frame{ndjson.PendingConsult{Advisor: gate.Advisor, Question: gate.Question, OperationID: gate.ID, AdvisorIsAgent: gate.AdvisorAgent != "", RunIDs: ids}, complete}
	}
	return []ndjson.Frame{ndjson.PendingApproval{RequestID: gate.ID, Message: gate.OutboundMessage, ToolKey: gate.ToolKey, GateType: gate.GateType, Arguments: gate.ProposedParameters, RunIDs: ids}, complete}
}
