package pricing

import (
	"slices"
	"strings"
	"time"
)

// AnyModel is the key of the price for every model that has none of its own.
const AnyModel = "*"

// Prices holds a config's prices by model name, or by AnyModel.
type Prices map[string]Price

// Lookup finds a model's price.
func (p Prices) Lookup(model string) (Price, bool) {
	for _, name := range append(spellings(model), AnyModel) {
		if price, found := p[name]; found {
			return price, true
		}
	}
	return Price{}, false
}

// Lookup finds what the table says that a provider's model costs at a time.
func Lookup(provider, model string, at time.Time) (Price, bool) {
	day := at.UTC().Format(time.DateOnly)
	for _, name := range spellings(model) {
		for _, row := range slices.Backward(rowsOf(provider)) {
			if row.model == name && row.from <= day {
				return row.price(), true
			}
		}
	}
	return Price{}, false
}

// Models lists the names in a provider's part of the table.
func Models(provider string) []string {
	var names []string
	for _, row := range rowsOf(provider) {
		names = append(names, row.model)
	}
	return slices.Compact(names)
}

func rowsOf(provider string) []row {
	switch provider {
	case "anthropic":
		return anthropic
	case "deepseek":
		return deepSeek
	case "google":
		return google
	case "openai":
		return openAI
	}
	return nil
}

// spellings gives the names that mean this model, the most exact first. Only a
// whole date is dropped: any other suffix may name a model with another price.
func spellings(model string) []string {
	bare := strings.TrimPrefix(model, "models/") // Gemini lists its models so.
	names := []string{model, bare}
	for _, layout := range []string{"-2006-01-02", "-20060102"} {
		if cut := len(bare) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, bare[cut:]); err == nil {
				names = append(names, bare[:cut])
			}
		}
	}
	return names
}

func (r row) price() Price {
	price := Price{Rates: r.base.rates(), WebSearch: ifListed(r.search)}
	if r.above > 0 {
		price.LongContext = &LongContext{Above: r.above, Rates: r.long.rates()}
	}
	return price
}

func (l listed) rates() Rates {
	return Rates{Input: ifListed(l[0]), CachedInput: ifListed(l[1]), CacheWrite: ifListed(l[2]), Output: ifListed(l[3])}
}

func ifListed(rate float64) *float64 {
	if rate == 0 {
		return nil
	}
	return &rate
}
