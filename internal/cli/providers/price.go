package providers

import (
	"maps"
	"strconv"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model/pricing"
)

// withPrices lays the values of --price over the prices of a file.
func withPrices(fromFile pricing.Prices, flags []string) (pricing.Prices, error) {
	prices, seen := pricing.Prices{}, map[string]bool{}
	maps.Copy(prices, fromFile)
	for _, flag := range flags {
		model, rates := pricing.AnyModel, flag
		// A model's name may hold colons, as in llama3:8b.
		if at := strings.LastIndexByte(flag, ':'); at >= 0 {
			model, rates = flag[:at], flag[at+1:]
		}
		price, parsed := parseRates(rates)
		if !parsed || seen[model] {
			return nil, exitcode.New(exitcode.Validation, "invalid_price", "--price %q is not a price, or repeats a model or a rate.", flag).
				WithHint("Write it like gpt-x:input=2,output=8, once for each model. cachedInput, cacheWrite and webSearch are optional.")
		}
		prices[model], seen[model] = price, true
	}
	return prices, prices.Check()
}

func parseRates(text string) (price pricing.Price, parsed bool) {
	fields := map[string]**float64{
		"input": &price.Input, "cachedInput": &price.CachedInput, "cacheWrite": &price.CacheWrite, "output": &price.Output, "webSearch": &price.WebSearch,
	}
	for pair := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(pair, "=")
		field := fields[strings.TrimSpace(name)]
		usd, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if field == nil || *field != nil || err != nil {
			return price, false
		}
		*field = &usd
	}
	return price, true
}
