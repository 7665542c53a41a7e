package tools

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
)

type marketInput struct {
	Query  string `arg:"query" optional:"true" help:"Words that the name, description or command must all hold."`
	Author string `flag:"author" value:"KEY" help:"Only this author's listings: a public key in hex, or an npub."`
	RelayOption
	paging.Options
}

func marketCommand() command.Command {
	return command.Spec[marketInput, []market.Listing]{
		Path: "tools market", Summary: "List signed tool listings.", Effect: command.Read,
		Help: "It reads the Nostr relays of --relay or the config, verifies every event, and keeps each author's newest listing of a name. " +
			"Anyone can list any name, and installs counts keys, which cost nothing: judge by the author and by what it runs.",
		Examples: []command.Example{{Command: `fruxon tools market wiki --relay "$RELAY"`, Description: "See who lists a tool of that kind"}},
		Run:      browse, Text: printListings,
		IDs: command.Each(func(listing market.Listing) string { return listing.Name }),
	}
}

func browse(c *command.Call, in marketInput) ([]market.Listing, error) {
	author, err := optionalAuthor(in.Author)
	if err != nil {
		return nil, err
	}
	relays, err := in.open(c)
	if err != nil {
		return nil, err
	}
	found, err := searchMarket(c, relays, market.Query{Author: author, Words: in.Query})
	if err != nil {
		return nil, err
	}
	if !in.All && len(found.Listings) > in.Limit {
		c.Notice(command.Notice{Reason: "more_items", Message: fmt.Sprintf("These are %d of %d.", in.Limit, len(found.Listings)), Hint: "Raise --limit, or pass --all."})
		found.Listings = found.Listings[:in.Limit]
	}
	return in.withHints(found.Listings, declarer{}), nil
}

func optionalAuthor(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return nostr.ParseAuthor(text)
}

// withHints gives each installable listing the command that reviews it.
func (o RelayOption) withHints(listings []market.Listing, d declarer) []market.Listing {
	listings = append([]market.Listing{}, listings...)
	for i, listing := range listings {
		if listing.Installable {
			listings[i].Hint = listingLine(d, listing.Name, slices.Concat(option("author", listing.Author), option("relay", o.Relays...))...)
		}
	}
	return listings
}

// listingLine is installLine, which also does without an agent.
func listingLine(d declarer, name string, options ...string) string {
	if d.agent+d.file != "" {
		return d.installLine(name, options...)
	}
	return shellescape.QuoteCommand(append([]string{"fruxon", "tools", "install", name}, options...))
}

func printListings(p *render.Printer, listings []market.Listing) {
	if len(listings) == 0 {
		p.Line("The relays hold no such listing.")
	}
	for i, listing := range listings {
		if i > 0 {
			p.Line("")
		}
		p.Line("%s (%s, %s)", p.Bold(listing.Name), listing.Artifact, render.Count(listing.Installs, "install"))
		p.Fields("Author", listing.Author, "Listed", render.Time(listing.PublishedAt), "About", listing.Description, "Homepage", listing.Homepage,
			"Runs", listing.Runs, "Source", listing.Source, "Variables", strings.Join(listing.Env, ", "), "Headers", strings.Join(listing.Headers, ", "),
			"Not installable", listing.Reason, "Next", listing.Hint)
	}
}
