package runner

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
)

// waitingFor turns the loop's pause into a question for a person, unless it is another run's.
func (r *Run) waitingFor(paused engine.Gate) api.WaitingFor {
	var wait saved.Wait
	_ = json.Unmarshal(paused.Wait, &wait) // An approval has none.
	if wait.Subtask != nil {
		return *wait.Subtask
	}
	record, definition, masker := r.Record(), r.Body.Definition, r.Masker()
	function, arguments := paused.Function.Key(), masker.JSON(paused.Arguments)
	gate := api.Gate{
		ID: uuid.NewString(), Kind: api.ApprovalGate, GateType: "TOOL_CALL", Status: api.GatePending, CreatedAt: db.Now(),
		AgentID: record.AgentID, AgentRevision: record.AgentRevision, Origin: record.Origin, SessionID: record.SessionID,
		ExecutionRecordID: record.ID, RequestedBy: r.Who.User, UserID: record.UserID, Replayed: !r.world.Traits().ReachesTools,
		StepIdentifier: paused.CallID, ToolCallID: paused.CallID, ToolKey: function, ProposedParameters: arguments,
		AuthorizedApprovers: []string{},
		OutboundMessage:     fmt.Sprintf("%s wants to call %s with %s. %s", record.AgentID, function, jsontext.Of(arguments), paused.Approval),
	}
	if !gate.Replayed && !r.runner.Background { // A server's folder is its operator's affair.
		gate.Folder = r.toolFolder()
	}
	name, seconds := function, int64(0)
	binding, _ := definition.Binding(api.ToolKey{IntegrationID: paused.Function.Tool, ID: paused.Function.Name})
	if paused.Wait != nil {
		gate.Kind, gate.GateType, gate.Consult = api.ConsultGate, "CONSULT", wait.Consult
		gate.Question = masker.Text(gate.Question)
		gate.OutboundMessage = gate.Question
		name, seconds = gate.Advisor, definition.Network.ConsultExpiresInSeconds
	} else if approval := binding.HumanApproval; approval != nil {
		gate.Slot, seconds = approval.SlotName, approval.ExpiresInSeconds
	}
	gate.ExpiresAt = gate.CreatedAt + patience(seconds).Milliseconds()
	return api.WaitingFor{Kind: gate.Kind, DisplayName: name, WaitingSince: gate.CreatedAt, ExpiresAt: gate.ExpiresAt, Gate: &gate}
}

// patience is how long a gate waits, which is a week if its body does not say.
func patience(seconds int64) time.Duration {
	const week, century = 7 * 24 * time.Hour, 100 * 365 * 24 * 3600
	if seconds <= 0 {
		return week
	}
	return time.Duration(min(seconds, century)) * time.Second
}
