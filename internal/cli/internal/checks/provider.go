package checks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/pricing"
	"fruxon/internal/model/provider"
)

func (l *lookup) checkProviders() {
	for rank, chosen := range l.body.Definition.Provider.WithFallbacks(provider.Takes) {
		l.at = api.ProviderPointer(rank)
		l.checkProvider(chosen, l.at)
	}
}

func (l *lookup) checkProvider(chosen api.Provider, atProvider string) {
	if _, known := provider.Lookup(chosen.ProviderID); chosen.ProviderID == "" || chosen.ProviderID == provider.Scripted || !known && !l.hosted {
		return
	}
	if !l.checkConfig(chosen, atProvider+"/tenantConfigId") {
		return
	}
	query := api.ProviderQuery{Provider: chosen.ProviderID}
	if !l.hosted {
		query.Config = chosen.TenantConfigID
	}
	entry, err := command.Do(l.call, api.GetProvider, query)
	if exitcode.HasReason(err, model.ReasonAuth) {
		l.report.Warn("provider_auth", atProvider, err.Error(), exitcode.From(err).Hint)
		return
	}
	if exitcode.HasReason(err, model.ReasonModelRequired) {
		l.report.Warn("model_unchecked", atProvider+"/model", err.Error(), exitcode.From(err).Hint)
		return
	}
	if !l.fetched("The models", err) {
		return
	}
	if entry.ModelsSource == api.FromTable {
		info, _ := provider.Lookup(chosen.ProviderID)
		l.report.Warn("provider_auth", atProvider, fmt.Sprintf("There is no key for %s, so its models were not checked, and it could not be called.", info.Name),
			fmt.Sprintf("Set %s, or name a provider config that has a key.", info.KeyVariable))
		return
	}
	names := command.Each(func(m api.ProviderModel) string { return strings.TrimPrefix(m.ID, "models/") })(entry.Models)
	// Providers list a name with its date or tag, and also answer to it without, or with a variant's suffix.
	wanted, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(chosen.Model, "models/"), "-latest"), ":")
	answers := func(name string) bool {
		rest, begins := strings.CutPrefix(name, wanted)
		return begins && (rest == "" || rest == "-latest" || rest[0] == ':' || strings.HasPrefix(rest, "-20"))
	}
	switch {
	case chosen.Model == "" || len(names) == 0 || slices.ContainsFunc(names, answers):
	case !l.hosted && !pricing.Suits(chosen.ProviderID, chosen.Model, time.Now()):
		// The list leaves such a model out, even while its provider still serves it.
		l.report.Warn("model_unsuitable", atProvider+"/model", fmt.Sprintf("%s is retired, or is not made for conversation.", chosen.Model),
			"fruxon llm-providers models "+chosen.ProviderID+" shows the current ones.")
	default:
		l.report.Fail("unknown_model", atProvider+"/model", fmt.Sprintf("%s lists no model %q.", chosen.ProviderID, chosen.Model),
			suggest.Sentence(chosen.Model, names)+"fruxon llm-providers models "+chosen.ProviderID+" shows those that it has.")
	}
}

// checkConfig reports whether the config that the body names, if any, can be used.
func (l *lookup) checkConfig(chosen api.Provider, at string) (usable bool) {
	if chosen.TenantConfigID == "" {
		return true
	}
	scope := api.AllProviders
	if l.hosted {
		scope = chosen.ProviderID
	}
	configs, err := paging.List(l.call, paging.Options{All: true}, api.ListProviderConfigs, func(page api.Paging) api.ProviderPage {
		return api.ProviderPage{Provider: scope, Paging: page}
	})
	if !l.fetched("The provider configs", err) {
		return false
	}
	found := slices.IndexFunc(configs, func(config api.ProviderConfig) bool {
		return strings.EqualFold(config.ID, chosen.TenantConfigID) || !l.hosted && config.DisplayName == chosen.TenantConfigID
	})
	switch {
	case found < 0:
		l.report.Fail("unknown_llm_config", at, fmt.Sprintf("There is no provider config %q.", chosen.TenantConfigID), "fruxon llm-providers configs list shows them.")
	case configs[found].ProviderID != chosen.ProviderID:
		l.report.Fail("llm_config_provider_mismatch", at, fmt.Sprintf("This config is for %s, not %s.", configs[found].ProviderID, chosen.ProviderID), "Change providerId, or name another config.")
	case configs[found].PublishedRevisionID == nil:
		l.report.Fail("unpublished_llm_config", at, "This config has never been published.", "Publish it in the hosted dashboard.")
	default:
		return true
	}
	return false
}
