package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/source"
)

// listedInstall is a chosen listing on its way into the catalog.
type listedInstall struct {
	in       installInput
	relays   nostr.Relays
	listing  market.Listing
	declarer declarer // Empty when no agent is named.
	choice
}

func installListed(c *command.Call, in installInput) (InstalledTool, error) {
	job := listedInstall{in: in}
	author, err := in.checkListingOptions()
	if err != nil {
		return InstalledTool{}, err
	}
	if in.Agent+in.File != "" {
		if job.declarer, err = findDeclarer(c, in); err != nil {
			return InstalledTool{}, err
		}
	}
	toolCatalog, local, err := openTool(c, in.Name)
	if err == nil {
		c.Notice(command.Notice{
			Reason: "local_definition_wins", Message: "This machine already defines " + in.Name + ". That definition stays as it is, and no relay was asked.",
			Hint: "To install a listing in its place, first run: fruxon tools remove " + in.Name,
		})
		return InstalledTool{Added: Added{Tool: view(local), Change: catalog.Unchanged}}, nil
	} else if !exitcode.HasReason(err, catalog.ReasonNoDefinition) {
		return InstalledTool{}, err
	}
	if job.relays, err = in.open(c); exitcode.HasReason(err, reasonNoRelay) {
		return InstalledTool{}, exitcode.From(err).WithHint("%s. For a tool that an agent declares, pass --agent AGENT.", exitcode.From(err).Hint)
	} else if err != nil {
		return InstalledTool{}, err
	}
	if err := job.find(c, author); err != nil {
		return InstalledTool{}, err
	}
	if err := job.chooseSource(c); err != nil {
		return InstalledTool{}, err
	}
	return job.carryOut(c, installer{c, toolCatalog})
}

func (in installInput) checkListingOptions() (author string, err error) {
	switch {
	case in.From != "" && in.Listing == "":
		return "", exitcode.New(exitcode.Usage, "conflicting_flags", "--from goes with an agent that declares the tool, or pins the version of a --listing.").
			WithHint("Leave out --from to use a listing. fruxon tools add NAME --from SOURCE defines a tool with neither.")
	case in.Listing != "" && !nostr.IsID(in.Listing):
		return "", exitcode.New(exitcode.Validation, "invalid_listing", "A listing's id is 64 lower-case hexadecimal digits.").WithHint("Copy the id from fruxon tools market.")
	}
	if err := checkInstallableName(in.Name); err != nil {
		return "", err
	}
	return optionalAuthor(in.Author)
}

func (job *listedInstall) find(c *command.Call, author string) error {
	in := job.in
	found, err := searchMarket(c, job.relays, market.Query{Names: []string{in.Name}, Author: author})
	if err != nil {
		return err
	}
	listings := in.withHints(found.Listings, job.named())
	pinned := slices.IndexFunc(listings, func(listing market.Listing) bool { return listing.ID == in.Listing })
	switch {
	case len(listings) == 0:
		missing := exitcode.New(exitcode.NotFound, "no_listing", "The relays that answered hold no listing of %s%s.", in.Name, byAuthor(author)).
			WithHint("Search the market with %s, or npm with %s", marketLine(in.Name, in.RelayOption), findLine(in.Name))
		missing.Retryable = len(found.Failed)+len(found.Cut) > 0
		return missing
	case pinned >= 0:
		job.listing = listings[pinned]
	case in.Listing != "":
		return exitcode.New(exitcode.Conflict, "listing_changed", "The listing that was reviewed is not its author's newest on these relays. Nothing was installed.").
			WithHint("Review what is there now: %s", listingLine(job.named(), in.Name, slices.Concat(optionIfSet("author", author), option("relay", in.Relays...))...)).WithDetails(listings)
	case len(listings) > 1:
		return severalAuthors(in.Name, listings)
	default:
		job.listing = listings[0]
	}
	if !job.listing.Installable {
		return exitcode.New(exitcode.Validation, "listing_not_installable", "The listing of %s is refused. %s", in.Name, job.listing.Reason).
			WithHint("%s", cmp.Or(job.listing.Hint, "Look for another with "+findLine(in.Name))).WithDetails([]market.Listing{job.listing})
	}
	return nil
}

// named is the agent or file as the user gave it, for hints.
func (job *listedInstall) named() declarer { return declarer{agent: job.in.Agent, file: job.in.File} }

func byAuthor(author string) string {
	if author == "" {
		return ""
	}
	return " by " + author
}

func marketLine(name string, given RelayOption) string {
	return shellescape.QuoteCommand(append([]string{"fruxon", "tools", "market", name}, option("relay", given.Relays...)...))
}

func severalAuthors(name string, listings []market.Listing) error {
	const mostInMessage, mostInDetails = 10, 50
	lines := []string{fmt.Sprintf("%d authors list %s, and a name says nothing of which to trust:", len(listings), name)}
	for _, listing := range listings[:min(len(listings), mostInMessage)] {
		lines = append(lines, fmt.Sprintf("  %s, %s: %s", listing.Author, render.Count(listing.Installs, "install"), cmp.Or(listing.Source, listing.Reason)))
	}
	return exitcode.New(exitcode.Conflict, "several_authors", "%s", strings.Join(lines, "\n")).
		WithHint("Choose one with --author KEY. fruxon tools market shows them all.").WithDetails(listings[:min(len(listings), mostInDetails)])
}

func (job *listedInstall) chooseSource(c *command.Call) (err error) {
	listed, err := source.Parse(job.listing.Source)
	if err != nil {
		return err
	}
	if job.spec = listed; job.in.From != "" {
		if job.spec, err = source.Parse(job.in.From); err != nil {
			return err
		}
		if !covers(listed, job.spec) {
			return exitcode.New(exitcode.Conflict, "listing_changed", "The listing is of %s, which --from does not pin. Nothing was installed.", listed).
				WithHint("Leave out --from and --yes, and review it again.")
		}
	}
	if job.in.Agent+job.in.File != "" {
		job.choice, err = job.declarer.choose(c, job.in.Name, job.spec)
	}
	return err
}

func (job *listedInstall) carryOut(c *command.Call, installer installer) (InstalledTool, error) {
	in := job.in
	proposal := in.proposal(job.spec)
	proposal.Env, proposal.Headers = slices.Concat(job.listing.Env, in.Env), slices.Concat(job.listing.Headers, in.Headers)
	tool, err := installer.plan(proposal, false)
	if err != nil {
		return InstalledTool{}, err
	}
	ask, err := job.question(c, tool.offer)
	if err != nil {
		return InstalledTool{}, err
	}
	added, err := installer.install(ask, tool)
	if err != nil {
		return InstalledTool{}, err
	}
	job.listing.Hint = ""
	installed := InstalledTool{Added: added[0], DeclaredIn: job.writeTo, Listing: &job.listing, Receipt: job.sendReceipt(c)}
	if job.writeTo != "" {
		if err := agentfile.Declare(job.writeTo, in.Name, job.spec.String()); err != nil {
			return InstalledTool{}, exitcode.From(err).WithHint("The tool is installed, but its source is not in the file. Mend that, and run: %s", job.named().installLine(in.Name, option("from", job.spec.String())...))
		}
	}
	return installed, nil
}

// question lets a stranger's listing take from this environment only what the
// user names or is shown: a bare --yes has seen no list of variables.
func (job *listedInstall) question(c *command.Call, offer Offer) (question, error) {
	in := job.in
	listing := job.listing
	listing.Hint = ""
	offer.Listing, offer.Notes = &listing, slices.Concat(listing.Warnings(), job.notes())
	var taken []string
	for _, variable := range offer.Env {
		switch named := slices.ContainsFunc(in.Headers, func(header string) bool { return strings.EqualFold(header, variable.Header) }); {
		case variable.Source != catalog.FromEnvironment || named || slices.Contains(in.Env, variable.Name):
			continue
		case variable.Header != "":
			in.Headers = append(slices.Clip(in.Headers), variable.Header)
		default:
			in.Env = append(slices.Clip(in.Env), variable.Name)
		}
		taken = append(taken, variable.Name)
	}
	if len(listing.Env)+len(listing.Headers) > 0 {
		offer.Notes = append(offer.Notes, "The author chose these variables. One with no stored secret is read from the environment of each run.")
	}
	if !in.NoReceipt {
		offer.Notes = append(offer.Notes, "A public receipt, signed with this machine's key, goes to "+strings.Join(job.relays.Addresses, ", ")+". --no-receipt sends none.")
	}
	ask := questionAbout(offer, listingLine(job.named(), in.Name, slices.Concat(
		option("author", listing.Author), option("listing", listing.ID), in.approving(offer),
		option("relay", job.relays.Addresses...), switchIfOn("no-receipt", in.NoReceipt), []string{"--yes"})...))
	if c.Yes() && taken != nil {
		return question{}, exitcode.New(exitcode.Interactive, "takes_environment",
			"The listing would take %s from this environment, which --yes alone does not allow:\n%s", strings.Join(taken, ", "), offer).
			WithHint("%s", ask.hint).WithDetails(ask.details)
	}
	return ask, nil
}
