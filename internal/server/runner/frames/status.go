package frames

import (
	"encoding/json"

	"fruxon/internal/api"
)

// Statuses that always say the same.
var (
	Resumed    = api.StatusEvent{Status: "resumed", Message: "The run goes on from where it had stopped."}
	NewSession = api.StatusEvent{
		Status: "warning", Reason: "new_session",
		Message: "No earlier run has this session id, so the agent starts with no history.",
	}
	TurnRestarted = api.StatusEvent{
		Status:  "model_restarted",
		Message: "The model's last turn was cut off, and starts again. Drop the text that it had streamed.",
	}
)

// EndInMidTurn reports whether readers of these frames hold text of a model turn that never ended well.
func EndInMidTurn(shown []api.Event) bool {
	midTurn := false
	for _, frame := range shown {
		var step api.StepEvent
		if frame.Name == step.EventName() && json.Unmarshal(frame.Data, &step) == nil && step.Status == api.StepSucceeded {
			midTurn = false
		}
		midTurn = midTurn || frame.Name == api.TextEvent{}.EventName()
	}
	return midTurn
}
