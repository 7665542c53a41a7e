package api

import (
	"cmp"

	"fruxon/internal/base/jsontext"

	"fruxon/internal/model"
)

// Fallback is a model that takes over a turn when the one before it is rate-limited, failing or out of reach.
type Fallback struct {
	ProviderID     string `json:"providerId"`
	Model          string `json:"model,omitempty"`          // Required, except by scripted.
	TenantConfigID string `json:"tenantConfigId,omitempty"` // A provider config. Left out, the provider's usual environment variables apply.
	model.Settings
}

// WithFallbacks lists the agent's model, then each fallback. A fallback inherits the built-in
// tools and the general settings that it leaves out, each only if takes says that it can have it.
func (p Provider) WithFallbacks(takes func(providerID, modelName string, settings model.Settings, builtInTools ...string) bool) []Provider {
	all := []Provider{p}
	for _, fallback := range p.Fallbacks {
		next := Provider{ProviderID: fallback.ProviderID, Model: fallback.Model, TenantConfigID: fallback.TenantConfigID, Settings: fallback.Settings}
		for _, inherit := range []func(*model.Settings){
			func(own *model.Settings) { own.MaxTokens = cmp.Or(own.MaxTokens, p.MaxTokens) },
			func(own *model.Settings) { own.PromptCaching = cmp.Or(own.PromptCaching, p.PromptCaching) },
			func(own *model.Settings) { own.ReasoningEffort = cmp.Or(own.ReasoningEffort, p.ReasoningEffort) },
			func(own *model.Settings) { own.Temperature = cmp.Or(own.Temperature, p.Temperature) },
		} {
			tried := next.Settings
			inherit(&tried)
			if takes(next.ProviderID, next.Model, tried) {
				next.Settings = tried
			}
		}
		for _, tool := range p.BuiltInTools {
			if takes(next.ProviderID, next.Model, next.Settings, tool.ToolKey.ID) {
				next.BuiltInTools = append(next.BuiltInTools, tool)
			}
		}
		all = append(all, next)
	}
	return all
}

// ProviderPointer is where a body has the model of this rank: 0 for its own, and 1 for its first fallback.
func ProviderPointer(rank int) string {
	if rank == 0 {
		return "/definition/provider"
	}
	return jsontext.Pointer("/definition/provider/fallbacks", rank-1)
}
