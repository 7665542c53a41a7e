package access

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// MayReadState keeps a key that can only run agents from calling their tools with arguments of its own.
// One that can write agents could do as much with a draft.
func (d Door) MayReadState(ctx context.Context, who api.Principal, agent string) error {
	if !who.Admin && !who.Can(api.WriteAgents) {
		return exitcode.New(exitcode.Auth, "not_allowed_to_call", "A state check calls a tool directly, which needs the scope %s.", api.WriteAgents).
			WithHint("Use a key that has it, or replay the scenario's recording.")
	}
	return d.MayRun(ctx, who, agent)
}
