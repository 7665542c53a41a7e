// Package pricing turns token counts into dollars.
package pricing

import (
	"cmp"
	"slices"

	"fruxon/internal/model"
)

// Rates are USD per million tokens.
type Rates struct {
	Input       *float64 `json:"input"`                 // USD per million tokens. 0 is free.
	CachedInput *float64 `json:"cachedInput,omitempty"` // Left out, the input rate applies.
	CacheWrite  *float64 `json:"cacheWrite,omitempty"`  // Left out, the input rate applies.
	Output      *float64 `json:"output"`                // USD per million tokens, thinking included.
}

// Price is what one model costs.
type Price struct {
	Rates
	WebSearch   *float64     `json:"webSearch,omitempty"` // USD per search. Left out, a turn that searches has an unknown cost.
	LongContext *LongContext `json:"longContext,omitempty"`
}

// LongContext replaces the rates for the whole of a large request.
type LongContext struct {
	Above int64 `json:"above"` // It applies to a request with more input tokens than this.
	Rates
}

// Cost prices one model turn. The price must be from the table, or have passed Prices.Check.
func (p Price) Cost(usage model.Usage) model.Cost {
	rates := p.Rates
	if long := p.LongContext; long != nil && usage.InputTokens > long.Above {
		rates = long.Rates
	}
	input, output := *rates.Input, *rates.Output
	cost := charge(usage, input, or(rates.CachedInput, input), or(rates.CacheWrite, input), output)
	if usage.WebSearchCalls > 0 {
		cost.WebSearchCost = float64(usage.WebSearchCalls) * or(p.WebSearch, 0)
		cost.CostUnknown = p.WebSearch == nil
	}
	// Every request has input, so a count of none means that the server did not count.
	if usage.InputTokens <= 0 && input+output > 0 {
		cost.CostUnknown = true
	}
	return totalled(cost)
}

// Reported is the cost of a turn whose provider named only a total. The buckets
// share it by their numbers of tokens.
func Reported(usd float64, usage model.Usage) model.Cost {
	if usd < 0 {
		return model.Cost{CostUnknown: true}
	}
	var cost model.Cost
	if tokens := max(usage.InputTokens, 0) + max(usage.OutputTokens, 0); tokens > 0 {
		rate := usd / float64(tokens) * million
		cost = totalled(charge(usage, rate, rate, rate, rate))
	}
	// The largest bucket takes what rounding left over, which keeps the total as it was reported.
	buckets := []*float64{&cost.InputCost, &cost.CachedCost, &cost.CacheWriteCost, &cost.OutputCost, &cost.ThinkingCost}
	*slices.MaxFunc(buckets, func(a, b *float64) int { return cmp.Compare(*a, *b) }) += usd - cost.TotalCost
	return totalled(cost)
}

const million = 1e6

// charge splits usage into buckets that do not overlap. A part is cut down to
// its whole, as a server's counts need not agree with each other.
func charge(usage model.Usage, input, cachedInput, cacheWrite, output float64) model.Cost {
	within := func(part, whole int64) int64 { return max(min(part, whole), 0) }
	usd := func(tokens int64, rate float64) float64 { return float64(max(tokens, 0)) * rate / million }
	cached := within(usage.CachedTokens, usage.InputTokens)
	written := within(usage.CacheWriteTokens, usage.InputTokens-cached)
	thinking := within(usage.ThinkingTokens, usage.OutputTokens)
	return model.Cost{
		InputCost: usd(usage.InputTokens-cached-written, input), CachedCost: usd(cached, cachedInput), CacheWriteCost: usd(written, cacheWrite),
		OutputCost: usd(usage.OutputTokens-thinking, output), ThinkingCost: usd(thinking, output),
	}
}

// totalled rounds the buckets, through Add, before it sums them.
func totalled(cost model.Cost) model.Cost {
	cost.TotalCost = 0
	c := cost.Add(model.Cost{})
	return c.Add(model.Cost{TotalCost: c.InputCost + c.CachedCost + c.CacheWriteCost + c.OutputCost + c.ThinkingCost + c.WebSearchCost})
}

func or(rate *float64, otherwise float64) float64 {
	if rate == nil {
		return otherwise
	}
	return *rate
}
