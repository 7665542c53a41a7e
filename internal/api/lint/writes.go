package lint

import (
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
)

const approveWritesPointer = "/definition/approveWrites"

// ResemblesApproveWrites reports whether a key is that one, perhaps misspelt.
func ResemblesApproveWrites(key string) bool {
	return len(key) > len("approve") && suggest.Closest(key, []string{"approveWrites"}) != ""
}

func (r *Report) checkApproveWrites(definition api.Definition) {
	_, named, valid := definition.WriteApprovals()
	if !valid {
		r.Fail(wrongType, approveWritesPointer, "approveWrites is neither true, false nor a list of tools.",
			"Write true, or [TOOL], without quotes.")
		return
	}
	declared := append(definition.ToolNames(), api.BuiltInTools)
	for i, name := range named {
		if !slices.Contains(declared, name) {
			r.Fail("policy_unmatched", jsontext.Pointer(approveWritesPointer, i),
				fmt.Sprintf("approveWrites names %q, which is none of the agent's tools.", name),
				r.Guess(name, declared)+"Name a whole tool. One function is gated by humanApproval, in definition.tools.")
		}
	}
	for i, tool := range definition.Tools {
		if tool.SafeToRepeat && tool.HumanApproval == nil && definition.ApprovesWritesOf(tool.ToolKey.IntegrationID) {
			r.Warn("safe_to_repeat_ignored", jsontext.Pointer("/definition/tools", i)+"/safeToRepeat",
				"approveWrites still gates this function, and a call that needs approval is never repeated.", "Remove safeToRepeat.")
		}
	}
}
