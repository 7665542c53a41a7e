package lint

import (
	"fruxon/internal/api"
	"fruxon/internal/model/provider"
)

// checkRefusedSettings only warns: a body does not say its address, and a gateway may take what the vendor refuses.
func (r *Report) checkRefusedSettings(chosen api.Provider, at string) {
	for _, refusal := range provider.RefusedSettings(chosen.ProviderID, chosen.Model, chosen.Settings) {
		r.Warn("refused_setting", at+"/"+refusal.Field, refusal.Problem, refusal.Hint)
	}
}
