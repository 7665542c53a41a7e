package providers

import (
	"cmp"
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/pricing"
	"fruxon/internal/model/provider"
)

// List returns every provider, with the names in the price table. It asks no provider.
func (s Store) List(ctx context.Context, who api.Principal, _ api.Paging) (api.Page[api.ProviderEntry], error) {
	var page api.Page[api.ProviderEntry]
	for _, info := range provider.All() {
		entry := s.entry(ctx, who, info)
		for _, id := range pricing.Models(info.ID, time.Now()) {
			entry.Models = append(entry.Models, api.ProviderModel{ID: id})
		}
		page.Items = append(page.Items, entry)
	}
	return page, nil
}

// Get returns a provider with the models that it lists and their prices. With
// no key to ask it with, they are the table's.
func (s Store) Get(ctx context.Context, who api.Principal, query api.ProviderQuery) (api.ProviderEntry, error) {
	target, err := s.resolve(ctx, who, api.ProviderConfigRef(query))
	if err != nil {
		return api.ProviderEntry{}, err
	}
	info := target.info
	endpoint, err := s.endpoint(ctx, who, info, target.config)
	if err != nil {
		return api.ProviderEntry{}, err
	}
	entry, ids := s.entry(ctx, who, info), pricing.Models(info.ID, time.Now())
	if endpoint.APIKey != "" || info.KeyOptional || info.ID == openAI && plain(endpoint.BaseURL) != info.DefaultBaseURL {
		entry.ModelsSource = api.FromProvider
		if ids, err = provider.ListModels(ctx, info.ID, endpoint); err != nil {
			return api.ProviderEntry{}, target.explain(err)
		}
	}
	for _, id := range ids {
		// Another server may use a retired name for a model of its own.
		if target.own && !pricing.Suits(info.ID, id, time.Now()) {
			continue
		}
		price, source := target.price(id)
		window, _ := pricing.Window(info.ID, id)
		entry.Models = append(entry.Models, api.ProviderModel{ID: id, Price: price, PriceSource: source, ContextWindow: window})
	}
	return entry, nil
}

func (s Store) entry(ctx context.Context, who api.Principal, info provider.Info) api.ProviderEntry {
	entry := api.ProviderEntry{Provider: api.ProviderIdentity{ID: info.ID, Name: info.Name}, Models: []api.ProviderModel{}, ModelsSource: api.FromTable}
	if info.ID != provider.Scripted {
		usual := info.EndpointFromEnv(s.Getenv)
		usable := usual.APIKey != "" && s.mayRead(ctx, who, info.KeyVariable) == nil
		entry.Address, entry.KeyVariable, entry.KeySet = cmp.Or(plain(usual.BaseURL), "invalid"), info.KeyVariable, &usable
		entry.ConfigMetadata = jsontext.Of(api.ConfigMetadata{ParametersMetadata: []api.ConfigParameter{{Name: api.KeyParameter, Secret: true}}})
	}
	return entry
}
