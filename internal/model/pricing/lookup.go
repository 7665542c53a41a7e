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
	for _, row := range slices.Backward(find(provider, model).prices) {
		if row.from <= day {
			return row.price(), true
		}
	}
	return Price{}, false
}

// spellings gives the names that mean this model, the most exact first. Only a
// whole date is dropped: any other suffix may name a model with another price.
func spellings(model string) []string {
	bare := strings.TrimPrefix(model, "models/") // Gemini lists its models so.
	names := slices.Compact([]string{model, bare})
	for _, layout := range []string{"-2006-01-02", "-20060102"} {
		if cut := len(bare) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, bare[cut:]); err == nil {
				names = append(names, bare[:cut])
			}
		}
	}
	return names
}
