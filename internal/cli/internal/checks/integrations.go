package checks

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/tool/httpapi"
)

func listOf[T any](l *lookup, op api.Op[api.IntegrationPage, api.Page[T]], integration string) ([]T, error) {
	return paging.List(l.call, paging.Options{All: true}, op, func(page api.Paging) api.IntegrationPage {
		return api.IntegrationPage{Integration: integration, Paging: page}
	})
}

func (l *lookup) checkHostedTools(names []string) {
	for _, name := range names {
		if tools, err := listOf(l, api.ListIntegrationTools, name); l.fetched("The tools of "+name, err) {
			l.checkListed(name, command.Each(func(tool api.IntegrationTool) string { return tool.ID })(tools))
		}
	}
}

// checkSlotted warns of an integration that a run would lack for want of a config.
func (l *lookup) checkSlotted(state api.ToolState, at string) {
	unslotted := slices.ContainsFunc(state.Functions, func(function api.ToolFunction) bool {
		binding, offered := l.body.Definition.Binding(api.ToolKey{IntegrationID: state.Name, ID: function.Name})
		return offered && l.body.ConfigOf(binding) == ""
	})
	if !unslotted {
		return
	}
	// A tool of the machine's catalog is not found here, and needs no slot.
	if integration, err := command.Do(l.call, api.GetIntegration, api.IntegrationRef{Integration: state.Name}); err == nil && integration.Metadata().NeedsConfig() {
		cause := httpapi.NeedsConfig(state.Name)
		l.report.Warn("tool_unavailable", at, cause.Message, cause.Hint)
	}
}

func (l *lookup) checkIntegrationConfigs() {
	scopeOf := func(slot api.IntegrationSlot) string {
		if l.hosted {
			return slot.IntegrationID
		}
		return api.AllIntegrations
	}
	var configs []api.IntegrationConfig
	fetched := map[string]bool{}
	for _, slot := range l.body.IntegrationSlots {
		if _, asked := fetched[scopeOf(slot)]; asked || slot.IntegrationID == "" || slot.TenantConfigID == "" {
			continue
		}
		listed, err := listOf(l, api.ListIntegrationConfigs, scopeOf(slot))
		fetched[scopeOf(slot)] = l.fetched("The configs of "+slot.IntegrationID, err)
		for _, config := range listed {
			if l.hosted {
				config.IntegrationID = slot.IntegrationID
			}
			configs = append(configs, config)
		}
	}
	for i, slot := range l.body.IntegrationSlots {
		if fetched[scopeOf(slot)] && slot.TenantConfigID != "" {
			l.checkSlot(slot, configs, jsontext.Pointer("/integrationSlots", i)+"/tenantConfigId")
		}
	}
}

func (l *lookup) checkSlot(slot api.IntegrationSlot, configs []api.IntegrationConfig, at string) {
	named := slices.DeleteFunc(slices.Clone(configs), func(config api.IntegrationConfig) bool {
		return !config.AnswersTo(slot.TenantConfigID) || l.hosted && !strings.EqualFold(config.ID, slot.TenantConfigID)
	})
	list := "fruxon integrations configs list " + slot.IntegrationID + " shows those that fit."
	switch own := slices.IndexFunc(named, func(config api.IntegrationConfig) bool { return config.IntegrationID == slot.IntegrationID }); {
	case len(named) == 0:
		l.report.Fail("unknown_integration_config", at, fmt.Sprintf("The integration %s has no config %q.", slot.IntegrationID, slot.TenantConfigID), list)
	case own < 0:
		l.report.Fail("integration_config_mismatch", at, fmt.Sprintf("This config is for %s, not %s.", named[0].IntegrationID, slot.IntegrationID), list)
	case named[own].PublishedRevisionID == nil:
		l.report.Fail("unpublished_integration_config", at, "This config has never been published.", "Publish it in the hosted dashboard.")
	}
}
