package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

func (r *Report) checkServers(declarations []string) {
	seen := map[string]bool{}
	for i, declaration := range declarations {
		at, name := jsontext.Pointer("/definition/mcpServers", i), api.ServerName(declaration)
		switch {
		case name == "" || strings.ContainsAny(name, " \t\r\n"):
			r.Fail("invalid_tool_name", at, fmt.Sprintf("%q is not the name of a catalog tool.", name), "A body cannot hold a command. Define it with fruxon tools add NAME, and write NAME here.")
		case seen[name]:
			r.Fail("duplicate_tool", at, fmt.Sprintf("The tool %s is declared twice.", name), "Remove one.")
		}
		seen[name] = true
	}
}

func (r *Report) checkSlots(body indexedBody) {
	seen := map[string]bool{}
	for i, slot := range body.IntegrationSlots {
		at := jsontext.Pointer("/integrationSlots", i)
		switch {
		case len(slot.ID) != len(uuid.Nil.String()) || uuid.Validate(slot.ID) != nil:
			r.Fail("slot_id_not_guid", at+"/id", fmt.Sprintf("The slot id %q is not a GUID.", slot.ID), "Use any GUID, such as 11111111-1111-1111-1111-111111111111, here and wherever the slot is named.")
		case seen[slot.ID]:
			r.Fail("duplicate_slot", at+"/id", "Two slots have this id.", "Give each its own GUID.")
		}
		seen[slot.ID] = true
	}
	for _, integration := range slices.Sorted(maps.Keys(body.IntegrationBindings)) {
		at := jsontext.Pointer("/integrationBindings", integration)
		switch slot, found := body.integrationSlots[body.IntegrationBindings[integration]]; {
		case !found:
			r.Fail("binding_not_a_slot", at, "This binding names no slot.", "Set it to the id of an integrationSlots entry.")
		case slot.IntegrationID != integration:
			r.Fail("binding_key_mismatch", at, fmt.Sprintf("This slot belongs to %s, not to %s.", slot.IntegrationID, integration), "Make the key the slot's integrationId.")
		}
	}
}

func (r *Report) checkTools(body indexedBody) {
	seen := map[api.ToolKey]bool{}
	for i, tool := range body.Definition.Tools {
		at, key := jsontext.Pointer("/definition/tools", i), tool.ToolKey
		switch {
		case key.ID == "":
			r.Fail("missing_tool_key", at+"/toolKey", "This entry names no function.", `Add toolKey: {"integrationId": "TOOL", "id": "FUNCTION"}.`)
		case key.IntegrationID == "":
			r.Fail("builtin_in_tools", at, fmt.Sprintf("%s has no integrationId.", key.ID), "Name its tool in integrationId. A provider's own tool goes in provider.builtInTools.")
		case seen[key]:
			r.Fail("duplicate_tool", at, fmt.Sprintf("%s.%s is listed twice, so its policy is ambiguous.", key.IntegrationID, key.ID), "Merge the two entries.")
		default:
			r.checkToolSlot(body, tool, at+"/integrationConfigId")
		}
		seen[key] = true
		r.checkToolPolicy(body, tool, at)
		r.checkPolicyKey(body, tool, at+"/toolKey")
	}
}

// checkPolicyKey only warns, as two tools may have much the same name. A run, which knows them, refuses.
func (r *Report) checkPolicyKey(body indexedBody, tool api.ToolBinding, at string) {
	key := tool.ToolKey
	if function, prefixed := strings.CutPrefix(key.ID, key.IntegrationID+"__"); prefixed && tool.HasPolicy() {
		r.Warn("policy_unmatched", at+"/id", fmt.Sprintf("%s is the name that a model sees, and id is the function's own.", key.ID), "Did you mean "+function+"?")
	} else if tool.HasPolicy() && !body.servers[key.IntegrationID] && key.IntegrationID != api.BuiltInTools {
		if guess := r.Guess(key.IntegrationID, body.serverNames); guess != "" {
			r.Warn("policy_unmatched", at+"/integrationId", fmt.Sprintf("This policy is for %s, and not for the tool of much the same name in mcpServers.", key.IntegrationID), strings.TrimSpace(guess))
		}
	}
}

func (r *Report) checkToolSlot(body indexedBody, tool api.ToolBinding, at string) {
	integration := tool.ToolKey.IntegrationID
	if tool.IntegrationConfigID != "" {
		if slot, found := body.integrationSlots[tool.IntegrationConfigID]; !found {
			r.Fail("tool_config_not_a_slot", at, "integrationConfigId names no slot.", "Set it to the id of an integrationSlots entry, not to a config's id.")
		} else if slot.IntegrationID != integration {
			r.Fail("tool_config_unresolvable", at, fmt.Sprintf("This slot belongs to %s, not to %s.", slot.IntegrationID, integration), "Name a slot of the tool's own integration.")
		}
		return
	}
	slots := body.slotsOf[integration]
	if _, bound := body.IntegrationBindings[integration]; slots > 1 && !bound {
		r.Fail("tool_config_unresolvable", at, fmt.Sprintf("%s has %d slots, and this tool does not say which it uses.", integration, slots),
			"Set integrationConfigId, or add the integration to integrationBindings.")
	}
}

func (r *Report) checkToolPolicy(body indexedBody, tool api.ToolBinding, at string) {
	if approval := tool.HumanApproval; approval != nil {
		if tool.SafeToRepeat {
			r.Fail("invalid_value", at+"/safeToRepeat", "A call that needs approval is never repeated.", "Remove safeToRepeat or humanApproval.")
		}
		if approval.SlotName != "" && !body.slots[approval.SlotName] {
			r.Warn("approver_slot_undeclared", at+"/humanApproval/slotName", fmt.Sprintf("No slot is named %s.", approval.SlotName),
				fmt.Sprintf(`Add {"name": %q} to the top-level slots.`, approval.SlotName))
		}
	}
	for i, pinned := range tool.PinnedParameters {
		r.checkTemplate(body, pinned.Value, jsontext.Pointer(at+"/pinnedParameters", i)+"/value")
	}
	guard, _ := jsontext.Decode(tool.RepeatGuard)
	r.refuseIfOn(guard, at+"/repeatGuard")
	effect, _ := jsontext.Decode(tool.DurableEffect)
	r.refuseIfOn(effect, at+"/durableEffect")
}
