package pricing

import (
	"maps"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// maxRate is far above any real price, and keeps every sum finite.
const maxRate = 1e6

// Check refuses prices that would count usage wrongly.
func (p Prices) Check() error {
	for _, model := range slices.Sorted(maps.Keys(p)) {
		fault := p[model].fault()
		if model == "" || model != strings.TrimSpace(model) || model != AnyModel && strings.Contains(model, AnyModel) {
			fault = "is not for one model's name, or for * alone"
		}
		if fault != "" {
			return exitcode.New(exitcode.Validation, "invalid_price", "The price of %q %s.", model, fault).
				WithHint("Under a model's name or *, give input and output in USD per million tokens. 0 is free.")
		}
	}
	return nil
}

func (p Price) fault() string {
	rates, tiers := []*float64{p.WebSearch}, []Rates{p.Rates}
	if long := p.LongContext; long != nil {
		if long.Above <= 0 {
			return "needs longContext.above, a number of input tokens"
		}
		tiers = append(tiers, long.Rates)
	}
	for _, tier := range tiers {
		if tier.Input == nil || tier.Output == nil {
			return "needs both an input and an output rate"
		}
		rates = append(rates, tier.Input, tier.CachedInput, tier.CacheWrite, tier.Output)
	}
	for _, rate := range rates {
		if usable := rate == nil || *rate >= 0 && *rate <= maxRate; !usable {
			return "has a rate that is not between 0 and 1,000,000"
		}
	}
	return ""
}
