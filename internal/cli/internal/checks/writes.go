package checks

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/render"
)

// checkGatedWrites warns where a gate on one function may be got round through another of its tool.
func (l *lookup) checkGatedWrites(state api.ToolState, at string) {
	definition := l.body.Definition
	var gated, open []string
	for _, function := range state.Functions {
		binding, offered := definition.Binding(api.ToolKey{IntegrationID: state.Name, ID: function.Name})
		switch {
		case !offered || function.ReadOnly:
		case binding.HumanApproval != nil:
			gated = append(gated, function.Name)
		default:
			open = append(open, function.Name)
		}
	}
	if gated == nil || open == nil || definition.ApprovesWritesOf(state.Name) {
		return
	}
	list := func(names []string) string { return render.Excerpt(strings.Join(names, ", "), 500) }
	l.report.Warn("writes_partly_gated", at,
		fmt.Sprintf("The body gates %s of the tool %s, and not these, which may write too: %s.", list(gated), state.Name, list(open)),
		fmt.Sprintf("To gate all its writes, set definition.approveWrites: [%s].", state.Name))
}
