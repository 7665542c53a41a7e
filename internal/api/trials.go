package api

import (
	"slices"

	"fruxon/internal/model"
)

// ReasonRunPaused is the failure of a trial whose run stopped for an answer that nobody was there to give.
const ReasonRunPaused = "run_paused"

// agentFaults are the reasons for which a run fails through the agent's own doing.
var agentFaults = []string{model.ReasonMaxToolLoops, model.ReasonOutputContract, model.ReasonOutputLimit, model.ReasonRejected}

// AgentAtFault tells a run that the agent made fail from one that its surroundings did.
func AgentAtFault(reason string) bool {
	return slices.Contains(agentFaults, reason)
}

// CouldNotRun reports whether a trial that ended for this reason says nothing of the agent, and so is neither a pass nor a failure.
func CouldNotRun(reason string) bool {
	switch reason {
	case "", ReasonRunPaused:
		return false
	case model.ReasonRejected:
		return true // A baseline whose provider takes no request would make any variant look better.
	}
	return !AgentAtFault(reason)
}
