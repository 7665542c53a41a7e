package pricing

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

func day(t *testing.T, date string) time.Time {
	t.Helper()
	at, err := time.Parse(time.DateOnly, date)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestWorkedFigures(t *testing.T) {
	for name, test := range map[string]struct {
		provider, model string
		usage           model.Usage
		want            model.Cost
	}{
		// 3,000 × $3, 6,000 × $0.30, 1,000 × $3.75, 1,500 and 500 × $15, and 2 × $0.01.
		"every bucket": {"anthropic", "claude-sonnet-4-6",
			model.Usage{InputTokens: 10_000, CachedTokens: 6000, CacheWriteTokens: 1000, OutputTokens: 2000, ThinkingTokens: 500, WebSearchCalls: 2},
			model.Cost{InputCost: 0.009, CachedCost: 0.0018, CacheWriteCost: 0.00375, OutputCost: 0.0225, ThinkingCost: 0.0075, WebSearchCost: 0.02, TotalCost: 0.06455}},
		"at a tier's edge": {"google", "gemini-3.1-pro-preview",
			model.Usage{InputTokens: 200_000, OutputTokens: 1000}, model.Cost{InputCost: 0.4, OutputCost: 0.012, TotalCost: 0.412}},
		// 100,001 × $4, 100,000 × $0.40 and 1,000 × $18: cached tokens count towards the tier.
		"one token past it": {"google", "gemini-3.1-pro-preview",
			model.Usage{InputTokens: 200_001, CachedTokens: 100_000, OutputTokens: 1000}, model.Cost{InputCost: 0.400004, CachedCost: 0.04, OutputCost: 0.018, TotalCost: 0.458004}},
		"a cache write with no rate is input": {"deepseek", "deepseek-v4-pro",
			model.Usage{InputTokens: 1000, CacheWriteTokens: 1000}, model.Cost{CacheWriteCost: 0.00132, TotalCost: 0.00132}},
		"a search with no price": {"deepseek", "deepseek-flash",
			model.Usage{InputTokens: 1000, WebSearchCalls: 1}, model.Cost{InputCost: 0.0003, TotalCost: 0.0003, CostUnknown: true}},
		"parts larger than their whole": {"openai", "gpt-5.2",
			model.Usage{InputTokens: 1000, CachedTokens: 5000, CacheWriteTokens: 7, OutputTokens: 100, ThinkingTokens: 900}, model.Cost{CachedCost: 0.000175, ThinkingCost: 0.0014, TotalCost: 0.001575}},
		"a server that counts nothing": {"openai", "gpt-5.2", model.Usage{}, model.Cost{CostUnknown: true}},
	} {
		price, found := Lookup(test.provider, test.model, day(t, Date))
		if !found {
			t.Fatalf("%s: no price", name)
		}
		if got := price.Cost(test.usage); got != test.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, test.want)
		}
	}
}

func TestOnlyADateIsDroppedFromAName(t *testing.T) {
	for _, test := range []struct {
		provider, model string
		input           float64 // 0 for no price.
	}{
		{"openai", "gpt-5.4-2026-03-05", 2.5}, {"openai", "gpt-5.4-mini-2026-03-17", 0.75}, {"anthropic", "claude-haiku-4-5-20251001", 1},
		{"openai", "gpt-4o-2024-08-06", 2.5}, {"openai", "gpt-4o-2024-05-13", 5}, {"google", "models/gemini-3.5-flash", 1.5},
		{"openai", "gpt-5.5-mini", 0}, {"openai", "gpt-5.5-mini-2026-04-23", 0}, {"openai", "gpt-5.5-99999999", 0}, {"openai", "gpt-5.5-2026-04-23-pro", 0},
		{"anthropic", "claude-opus-5-6", 4}, {"anthropic", "claude-opus-4-5-fast", 0}, {"openrouter", "openai/gpt-5.5", 0},
		{"anthropic", "claude-opus-5-9", 0}, {"anthropic", "gpt-5.5", 0}, {"ollama", "gpt-5.5", 0}, {"openai", "", 0},
	} {
		price, found := Lookup(test.provider, test.model, day(t, Date))
		if found != (test.input != 0) || or(price.Input, 0) != test.input {
			t.Errorf("%s %s: input %v, found %v", test.provider, test.model, or(price.Input, 0), found)
		}
	}
}

func TestAnAnnouncedPriceBeginsOnItsDay(t *testing.T) {
	change := day(t, "2027-01-01")
	before, _ := Lookup("google", "gemini-3.8-flash", change.Add(-time.Second))
	after, _ := Lookup("google", "gemini-3.8-flash", change)
	if *before.Input != 0.75 || *after.Input != 1.5 {
		t.Errorf("got %v, then %v", *before.Input, *after.Input)
	}
}

func TestAConfigsMostExactPriceWins(t *testing.T) {
	flat := func(usd float64) Price { return Price{Rates: Rates{Input: &usd, Output: &usd}} }
	prices := Prices{"m": flat(1), "m-20260101": flat(2), AnyModel: flat(3)}
	for name, want := range map[string]float64{"m": 1, "m-20260101": 2, "m-20260202": 1, "m-mini": 3} {
		if price, _ := prices.Lookup(name); *price.Input != want {
			t.Errorf("%s costs %v, want %v", name, *price.Input, want)
		}
	}
	if got := flat(0).Cost(model.Usage{}); got != (model.Cost{}) {
		t.Errorf("a free model cost %+v", got)
	}
}

func TestCheckRefusesWhatWouldCountWrongly(t *testing.T) {
	whole := Rates{Input: new(1.0), Output: new(2.0)}
	for name, prices := range map[string]Prices{
		"no output":          {"m": {Rates: Rates{Input: new(1.0)}}},
		"negative":           {"m": {Rates: whole, WebSearch: new(-1.0)}},
		"not a number":       {"m": {Rates: Rates{Input: new(math.NaN()), Output: new(2.0)}}},
		"infinite":           {"m": {Rates: Rates{Input: new(1.0), Output: new(math.Inf(1))}}},
		"a tier with no end": {"m": {Rates: whole, LongContext: &LongContext{Rates: whole}}},
		"an empty tier":      {"m": {Rates: whole, LongContext: &LongContext{Above: 5}}},
		"a pattern":          {"gpt-*": {Rates: whole}},
		"no name":            {"": {Rates: whole}},
	} {
		if err := prices.Check(); !exitcode.HasReason(err, "invalid_price") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBucketsAddUpToTheTotal(t *testing.T) {
	price, _ := Lookup("anthropic", "claude-haiku-5-5", day(t, Date))
	rapid.Check(t, func(t *rapid.T) {
		count := func() int64 { return rapid.Int64Range(-10, 2_000_000).Draw(t, "count") }
		usage := model.Usage{InputTokens: count(), CachedTokens: count(), CacheWriteTokens: count(), OutputTokens: count(), ThinkingTokens: count(), WebSearchCalls: count() % 9}
		usd := float64(rapid.IntRange(0, 5_000_000).Draw(t, "microdollars")) / 1e6
		reported := Reported(usd, usage)
		if reported.TotalCost != usd || reported.CostUnknown {
			t.Fatalf("%v became %+v", usd, reported)
		}
		for _, cost := range []model.Cost{price.Cost(usage), reported} {
			var sum float64
			for _, bucket := range []float64{cost.InputCost, cost.CachedCost, cost.CacheWriteCost, cost.OutputCost, cost.ThinkingCost, cost.WebSearchCost} {
				if sum += bucket; math.Signbit(bucket) {
					t.Fatalf("a bucket of %+v is negative", cost)
				}
			}
			if math.Abs(sum-cost.TotalCost) > 1e-12 {
				t.Fatalf("the buckets of %+v add up to %v", cost, sum)
			}
		}
	})
}
