package model

import "math"

// Cost is money in USD, by bucket. The buckets do not overlap, and add up to the total.
type Cost struct {
	InputCost      float64 `json:"inputCost"`
	OutputCost     float64 `json:"outputCost"`
	CachedCost     float64 `json:"cachedCost"`
	CacheWriteCost float64 `json:"cacheWriteCost"`
	ThinkingCost   float64 `json:"thinkingCost"`
	WebSearchCost  float64 `json:"webSearchCost"`
	TotalCost      float64 `json:"totalCost"`
	CostUnknown    bool    `json:"costUnknown,omitempty"` // Some usage has no known price, so the figures are a lower bound.
}

// Add returns the sum of both costs.
func (c Cost) Add(other Cost) Cost {
	return Cost{
		InputCost:      round(c.InputCost + other.InputCost),
		OutputCost:     round(c.OutputCost + other.OutputCost),
		CachedCost:     round(c.CachedCost + other.CachedCost),
		CacheWriteCost: round(c.CacheWriteCost + other.CacheWriteCost),
		ThinkingCost:   round(c.ThinkingCost + other.ThinkingCost),
		WebSearchCost:  round(c.WebSearchCost + other.WebSearchCost),
		TotalCost:      round(c.TotalCost + other.TotalCost),
		CostUnknown:    c.CostUnknown || other.CostUnknown,
	}
}

// round drops the noise of binary fractions, far below the price of one token.
func round(usd float64) float64 {
	const precision = 1e12
	return math.Round(usd*precision) / precision
}
