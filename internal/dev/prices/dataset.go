package main

import (
	"fmt"
	"slices"
	"strings"
)

// dataSet is genai-prices, as export.py prints it.
type dataSet struct {
	Version string             `json:"version"`
	Licence string             `json:"licence"`
	Models  map[string][]model `json:"models"` // By provider.
}

type model struct {
	ID         string   `json:"id"`
	Match      clause   `json:"match"`
	Window     int64    `json:"context_window"`
	Deprecated bool     `json:"deprecated"`
	Prices     []period `json:"prices"`
}

// clause is a rule for the names that mean a model.
type clause struct {
	Equals     string   `json:"equals"`
	StartsWith string   `json:"starts_with"`
	Or         []clause `json:"or_"`
}

// names lists what the rule spells out. A prefix stands only for itself, as a
// longer name may be a model with another price.
func (c clause) names() []string {
	var names []string
	for _, name := range []string{c.Equals, c.StartsWith} {
		if name != "" && !strings.HasSuffix(name, "-") && !strings.HasSuffix(name, "@") {
			names = append(names, name)
		}
	}
	for _, other := range c.Or {
		names = append(names, other.names()...)
	}
	return names
}

// period is a price that holds always, from a day on, or at some hours of each day.
type period struct {
	When struct {
		Day  string `json:"start_date"`
		Hour string `json:"start_time"`
	} `json:"constraint"`
	Rates struct {
		Input      rate `json:"input_mtok"`
		Cached     rate `json:"cache_read_mtok"`
		CacheWrite rate `json:"cache_write_mtok"`
		Output     rate `json:"output_mtok"`
		Searches   rate `json:"web_searches_kcount"`
	} `json:"prices"`
}

type rate struct {
	Base  float64 `json:"base"`
	Tiers []struct {
		Start int64   `json:"start"`
		Price float64 `json:"price"`
	} `json:"tiers"`
}

// row is the row of package pricing.
type row struct {
	base, long [4]float64
	above      int64
	search     float64
	from       string
}

func (p period) row() (row, error) {
	made := row{search: p.Rates.Searches.Base / 1000, from: p.When.Day}
	for i, rate := range []rate{p.Rates.Input, p.Rates.Cached, p.Rates.CacheWrite, p.Rates.Output} {
		made.base[i], made.long[i] = rate.Base, rate.Base
		for _, tier := range rate.Tiers {
			if made.above != 0 && made.above != tier.Start {
				return row{}, fmt.Errorf("it has tiers at %d and %d tokens, and the table holds one", made.above, tier.Start)
			}
			made.above, made.long[i] = tier.Start, tier.Price
		}
	}
	return made, nil
}

// rows gives a model's prices, oldest first. A price that changes with the hour is taken at
// its peak, so that a cost is never understated. A model that is not billed by the token has none.
func (m model) rows() ([]row, error) {
	var dated, hourly []row
	for _, period := range m.Prices {
		made, err := period.row()
		switch {
		case err != nil:
			return nil, err
		case period.When.Hour != "":
			hourly = append(hourly, made)
		case made.base[0] > 0:
			dated = append(dated, made)
		}
	}
	for i := range dated {
		for _, peak := range hourly {
			if peak.base[0] > dated[i].base[0] {
				peak.from = dated[i].from
				dated[i] = peak
			}
		}
	}
	slices.SortStableFunc(dated, func(a, b row) int { return strings.Compare(a.from, b.from) })
	return slices.CompactFunc(dated, func(a, b row) bool {
		a.from = b.from
		return a == b
	}), nil
}
