package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/server/store/db"
)

// defaultPatience is how long a gate waits if its body does not say.
const defaultPatience = 7 * 24 * time.Hour

// wait is why a call of ask cannot answer yet. Its JSON is a storage format.
type wait struct {
	Consult api.Consult     `json:"consult"`
	Subtask *api.WaitingFor `json:"subtask,omitempty"`
}

func toolKey(function engine.Function) string { return function.Tool + "__" + function.Name }

// waitingFor turns the loop's pause into a question for a person, unless it is another run's.
func (r *run) waitingFor(paused engine.Gate, secrets *masker) api.WaitingFor {
	var waited wait
	_ = json.Unmarshal(paused.Wait, &waited) // An approval has none.
	if waited.Subtask != nil {
		return *waited.Subtask
	}
	record, definition := r.lease.Record, r.body.Definition
	gate := api.Gate{
		ID: uuid.NewString(), Kind: api.ApprovalGate, GateType: "TOOL_CALL", Status: api.GatePending, AgentID: record.AgentID, AgentRevision: record.AgentRevision, Origin: record.Origin,
		SessionID: record.SessionID, ExecutionRecordID: record.ID, RequestedBy: r.who.User, Replayed: r.input.Overrides.Replay != nil, StepIdentifier: paused.CallID, ToolCallID: paused.CallID,
		ToolKey: toolKey(paused.Function), ProposedParameters: paused.Arguments, AuthorizedApprovers: []string{}, CreatedAt: db.Now(),
		OutboundMessage: fmt.Sprintf("%s wants to call %s with %s. %s", record.AgentID, toolKey(paused.Function), jsontext.Of(paused.Arguments), paused.Approval),
	}
	name, seconds := gate.ToolKey, int64(0)
	if paused.Wait != nil {
		gate.Kind, gate.GateType, gate.Consult, gate.OutboundMessage = api.ConsultGate, "CONSULT", waited.Consult, waited.Consult.Question
		name, seconds = gate.Advisor, definition.Network.ConsultExpiresInSeconds
	} else if binding, _ := definition.Binding(api.ToolKey{IntegrationID: paused.Function.Tool, ID: paused.Function.Name}); binding.HumanApproval != nil {
		gate.Slot, seconds = binding.HumanApproval.SlotName, binding.HumanApproval.ExpiresInSeconds
	}
	const century = 100 * 365 * 24 * 3600
	gate.ExpiresAt = gate.CreatedAt + cmp.Or(1000*min(max(seconds, 0), century), defaultPatience.Milliseconds())
	gate, _ = masked(secrets, gate) // A Gate decodes from its own JSON.
	return api.WaitingFor{Kind: gate.Kind, DisplayName: name, WaitingSince: gate.CreatedAt, ExpiresAt: gate.ExpiresAt, Gate: &gate}
}
