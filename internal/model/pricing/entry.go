package pricing

import "slices"

// entry is one model of the table. It holds only constants, so the linker lays
// the table out and start-up does nothing.
type entry struct {
	model      string
	aliases    []string
	window     int64 // In tokens. Zero is unknown.
	deprecated bool
	prices     []row // Oldest first.
}

type row struct {
	base   listed
	above  int64 // A request with more input tokens than this is billed at long.
	long   listed
	search float64 // USD per web search.
	from   string  // The UTC day on which this row replaces the one above it.
}

// listed is USD per million tokens: input, cached input, cache write, output.
// Zero means that the vendor lists no such rate.
type listed [4]float64

func entriesOf(provider string) []entry {
	switch provider {
	case "anthropic":
		return anthropic
	case "deepseek":
		return deepSeek
	case "google":
		return google
	case "openai":
		return openAI
	case "openrouter":
		return openRouter
	}
	return nil
}

// find returns the zero entry for a model that the table lacks.
func find(provider, model string) entry {
	for _, name := range spellings(model) {
		for _, entry := range entriesOf(provider) {
			if entry.model == name || slices.Contains(entry.aliases, name) {
				return entry
			}
		}
	}
	return entry{}
}

func (r row) price() Price {
	price := Price{Rates: r.base.rates(), WebSearch: ifListed(r.search)}
	if r.above > 0 {
		price.LongContext = &LongContext{Above: r.above, Rates: r.long.rates()}
	}
	return price
}

// rates always gives an output rate, which for an embedding model is 0.
func (l listed) rates() Rates {
	return Rates{Input: &l[0], CachedInput: ifListed(l[1]), CacheWrite: ifListed(l[2]), Output: &l[3]}
}

func ifListed(rate float64) *float64 {
	if rate == 0 {
		return nil
	}
	return &rate
}
