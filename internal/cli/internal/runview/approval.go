package runview

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

// DescribeCall is what a person reads before any question about an approval. The arguments are never shortened.
func DescribeCall(gate api.Gate) string {
	return fmt.Sprintf("%s asks to call %s with:\n  %s", gate.AgentID, gate.ToolKey, jsontext.Of(gate.ProposedParameters))
}
