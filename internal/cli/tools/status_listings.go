package tools

import (
	"slices"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/tool/market"
)

// offerListings leaves a declared source as the next step: a listing only shares the name.
func offerListings(c *command.Call, given RelayOption, tools []DeclaredTool) error {
	const mostOffers = 5
	var names []string
	for _, tool := range tools {
		if tool.wantedBy != nil && !slices.Contains(names, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	if names == nil {
		return nil
	}
	relays, err := given.open(c)
	if err != nil {
		return err
	}
	found, err := searchMarket(c, relays, market.Query{Names: names})
	if err != nil {
		return err
	}
	for i := range tools {
		tool := &tools[i]
		listings := slices.DeleteFunc(slices.Clone(found.Listings), func(listing market.Listing) bool { return listing.Name != tool.Name || !listing.Installable })
		if tool.wantedBy == nil || len(listings) == 0 {
			continue
		}
		tool.Listings = given.withHints(listings[:min(len(listings), mostOffers)], *tool.wantedBy)
		tool.Message += " The market has " + render.Count(len(listings), "installable listing") + " of that name, which anyone can take."
		switch {
		case tool.Source != "":
		case len(listings) == 1:
			tool.Hint = tool.Listings[0].Hint
		default:
			tool.Hint = marketLine(tool.Name, given)
		}
	}
	return nil
}
