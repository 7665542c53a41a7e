package lint

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/model/provider"
)

func (r *Report) checkProvider(chosen api.Provider, at string) {
	if reflect.ValueOf(chosen).IsZero() {
		r.Fail("missing_provider_config", at, "The definition has no provider.", `Add provider: {"providerId": "openai", "model": "NAME"}, or {"providerId": "scripted"} to run with no model.`)
		return
	}
	var ids []string
	for _, info := range provider.All() {
		ids = append(ids, info.ID)
	}
	choices := "Choose from: " + strings.Join(ids, ", ") + "."
	info, known := provider.Lookup(chosen.ProviderID)
	switch {
	case chosen.ProviderID == "":
		r.Fail("missing_provider_field", at+"/providerId", "The provider has no providerId.", choices)
	case !known:
		r.Warn(Unsupported, at+"/providerId", fmt.Sprintf("Our engine has no provider %q.", chosen.ProviderID), suggest.Sentence(chosen.ProviderID, ids)+choices)
	}
	if chosen.ProviderID == api.ScriptedProvider {
		r.checkScript(chosen, at)
	} else if strings.TrimSpace(chosen.Model) == "" {
		r.Fail("missing_provider_field", at+"/model", "The provider has no model.", "Set model to a name that the provider knows.")
	} else if len(chosen.Script) > 0 {
		r.Warn("script_unused", at+"/script", "Only the scripted provider plays a script.", "Remove script, or set providerId to scripted.")
	}
	for i, tool := range chosen.BuiltInTools {
		if known && !slices.Contains(info.BuiltInTools, tool.ToolKey.ID) {
			r.Warn(Unsupported, jsontext.Pointer(at+"/builtInTools", i), fmt.Sprintf("Our engine's %s provider has no built-in tool %q.", info.ID, tool.ToolKey.ID),
				`Remove it. With anthropic, web search is {"toolKey": {"integrationId": "", "id": "web_search"}}.`)
		}
	}
}

func (r *Report) checkScript(chosen api.Provider, providerAt string) {
	for i, turn := range chosen.Script {
		at := jsontext.Pointer(providerAt+"/script", i)
		if turn.Text == "" && len(turn.ToolCalls) == 0 {
			r.Fail("invalid_script", at, "This scripted turn is empty.", "Give it text or toolCalls.")
		}
		for j, call := range turn.ToolCalls {
			callAt := jsontext.Pointer(at+"/toolCalls", j)
			if call.Name == "" {
				r.Fail("invalid_script", callAt+"/name", "This call names no function.", "Set name to <tool>__<function>.")
			}
			if arguments, _ := jsontext.Decode(call.Arguments); arguments != nil && jsontext.Kind(arguments) != "object" {
				r.Fail("invalid_script", callAt+"/arguments", "The arguments are not an object.", "Write them as keys and values, without quotes around them.")
			}
		}
	}
}

// checkCapabilities names each hosted feature that the body switches on.
func (r *Report) checkCapabilities(body api.Body) {
	hosted, _ := jsontext.Decode(jsontext.Of(body.Definition.HostedCapabilities))
	settings := hosted.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		r.refuseIfOn(settings[name], "/definition/"+name)
	}
	r.checkDocuments(body)
}

func (r *Report) refuseIfOn(setting any, pointer string) {
	if switchedOn(setting) {
		name := pointer[strings.LastIndexByte(pointer, '/')+1:]
		r.Warn(Unsupported, pointer, "Our engine does not have "+name+".", "Remove it, or run the agent on a hosted workspace.")
	}
}

func switchedOn(setting any) bool {
	switch setting := setting.(type) {
	case nil:
		return false
	case bool:
		return setting
	case []any:
		return len(setting) > 0
	case map[string]any:
		if enabled, stated := setting["enabled"].(bool); stated {
			return enabled
		}
		return slices.ContainsFunc(slices.Collect(maps.Values(setting)), switchedOn)
	}
	return true
}
