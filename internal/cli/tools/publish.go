package tools

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
)

type publishInput struct {
	Name        string `arg:"name" help:"A tool that this machine defines."`
	Description string `flag:"description" value:"TEXT" help:"What the listing says of it, instead of the tool's own description."`
	Homepage    string `flag:"homepage" value:"URL" help:"An https page about it."`
	NotSecret   bool   `flag:"not-secret" help:"Allow text that only looks like a secret, and an address with a query. A known secret is never allowed."`
	RelayOption
}

// Disclosure is all that a yes would make public, but for the time and the signature.
type Disclosure struct {
	Kind        int        `json:"kind"`
	Tags        [][]string `json:"tags"`
	Content     string     `json:"content"`
	Author      *string    `json:"author"` // Null until the first yes makes the key.
	Relays      []string   `json:"relays"`
	Installable bool       `json:"installable"` // By fruxon tools install.
	Notes       []string   `json:"notes,omitempty"`
}

// Published is the signed listing, and what each relay did with it.
type Published struct {
	Name        string            `json:"name"`
	Author      string            `json:"author"`
	ID          string            `json:"id"`
	Installable bool              `json:"installable"` // By fruxon tools install.
	Relays      []market.Delivery `json:"relays"`
	Event       nostr.Event       `json:"event"`
}

func publishCommand() command.Command {
	return command.Spec[publishInput, Published]{
		Path: "tools publish", Summary: "Sign a tool's listing and send it.", Effect: command.Write,
		Help: "It shows all that would become public, and asks. A listing cannot be taken back, only followed by a newer one. " +
			"Others can install it only if the tool is an https address, or a package (tools add --from) with no arguments. " +
			"It carries the names of variables and headers, never a value. The signing key is made on first use, and kept in the keychain.",
		Guard:    &command.Guard{When: "the tool can be listed", Bypass: "--yes"},
		Examples: []command.Example{{Command: `fruxon tools publish wiki --description "Searches the wiki" --relay "$RELAY" --yes`, Description: "List a tool"}},
		Run:      publish, Text: printPublished,
		IDs: func(published Published) []string { return []string{published.ID} },
	}
}

func publish(c *command.Call, in publishInput) (Published, error) {
	toolCatalog, tool, err := openTool(c, in.Name)
	if err != nil {
		return Published{}, err
	}
	if tool.File != nil {
		return Published{}, exitcode.New(exitcode.Validation, "invalid_tool", "The tool %s is a file of this project, which a listing cannot carry.", in.Name).
			WithHint("Share the project, or publish the tool as a package.")
	}
	relays, err := in.open(c)
	if err != nil {
		return Published{}, err
	}
	home, err := c.Home()
	if err != nil {
		return Published{}, err
	}
	secrets, err := toolCatalog.KnownSecrets(c.Ctx, market.IsCredential)
	if err != nil {
		return Published{}, err
	}
	key, found, err := market.StoredKey(c.Ctx, home)
	if err != nil {
		return Published{}, err
	}
	var author *string
	if found {
		author, secrets = new(key.Author()), append(secrets, catalog.Secret{Name: "the signing key", Value: key.Secret()})
	}
	draft, err := market.Submission{Tool: tool, Description: cmp.Or(in.Description, tool.Description), Homepage: in.Homepage, Secrets: secrets, NotSecret: in.NotSecret}.Draft()
	if err != nil {
		return Published{}, err
	}
	disclosure := Disclosure{
		Kind: market.KindListing, Tags: draft.Tags, Content: draft.Content, Author: author, Relays: relays.Addresses,
		Installable: draft.Refusal == "", Notes: publishNotes(c, toolCatalog, tool, draft),
	}
	if err := c.ConfirmOr(disclosure.String(), "To publish this, run: "+in.line(relays), []Disclosure{disclosure}); err != nil {
		return Published{}, err
	}
	if key, err = market.SigningKey(c.Ctx, home); err != nil {
		return Published{}, err
	}
	event, deliveries, err := market.Publish(c.Ctx, relays, key, draft)
	if err != nil {
		return Published{}, err
	}
	if len(deliveries.Faults()) == len(deliveries) {
		return Published{}, cmp.Or(c.Ctx.Err(), notPublished(deliveries))
	}
	noteFaults(c, "relay_failed", "The listing is public, but not on every relay.", deliveries.Faults())
	return Published{Name: tool.Name, Author: event.Author, ID: event.ID, Installable: disclosure.Installable, Relays: deliveries, Event: event}, nil
}

// publishNotes says where the listing falls short of the definition. With --yes nobody sees the question, so they are notices.
func publishNotes(c *command.Call, toolCatalog *catalog.Catalog, tool catalog.Definition, draft market.Draft) (notes []string) {
	note := func(applies bool, reason, text string) {
		if !applies {
			return
		}
		if notes = append(notes, text); c.Yes() {
			c.Notice(command.Notice{Reason: reason, Message: text})
		}
	}
	note(draft.Refusal != "", "listing_not_installable", "fruxon tools install will refuse this listing. "+draft.Refusal)
	note(packagesOf(toolCatalog).RanInstallScripts(tool), "install_scripts_not_listed",
		"A listing cannot ask for install scripts, so say in the description that it needs --install-scripts.")
	note(len(tool.ReadOnly) > 0, "overrules_not_listed", "The functions marked with --read-only or --writes are not part of a listing.")
	return notes
}

func (d Disclosure) String() string {
	lines := []string{
		"This becomes public, with the time and a signature, and cannot be taken back:",
		"  author: " + *cmp.Or(d.Author, new("a new key, made when you approve")),
		"  relays: " + strings.Join(d.Relays, ", "),
		"  tags: " + string(jsontext.Of(d.Tags)),
		"  content: " + d.Content,
	}
	for _, note := range d.Notes {
		lines = append(lines, "  note: "+note)
	}
	return strings.Join(lines, "\n")
}

func (in publishInput) line(relays nostr.Relays) string {
	return shellescape.QuoteCommand(slices.Concat([]string{"fruxon", "tools", "publish", in.Name},
		optionIfSet("description", in.Description), optionIfSet("homepage", in.Homepage), switchIfOn("not-secret", in.NotSecret),
		option("relay", relays.Addresses...), []string{"--yes"}))
}

func optionIfSet(name, value string) []string {
	if value == "" {
		return nil
	}
	return option(name, value)
}

func switchIfOn(name string, on bool) []string {
	if !on {
		return nil
	}
	return []string{"--" + name}
}

func notPublished(deliveries market.Deliveries) error {
	faults := market.Describe(deliveries.Faults())
	switch {
	case deliveries.Any(nostr.Unknown):
		return exitcode.New(exitcode.Network, "publish_unconfirmed", "No relay confirmed the listing, but it was sent and may be public. %s", faults).
			WithHint("Run this again: a relay that serves the listing is not sent another.").WithDetails(deliveries).AsRetryable()
	case deliveries.Any(nostr.Refused):
		return exitcode.New(exitcode.Server, "listing_refused", "No relay took the listing. %s", faults).
			WithHint("Meet the relay's terms, or name another with --relay.").WithDetails(deliveries)
	}
	return exitcode.New(exitcode.Network, "relays_failed", "No relay was reached, and nothing was sent. %s", faults).
		WithHint("Check the addresses and the network, or name another relay with --relay.").WithDetails(deliveries).AsRetryable()
}

func printPublished(p *render.Printer, published Published) {
	p.Fields("Listing", published.Name, "Author", published.Author, "Id", published.ID)
	p.Table([]string{"relay", "outcome", "message"}, command.Each(func(d market.Delivery) render.Row {
		return render.Row{d.Relay, string(d.Outcome), d.Message}
	})(published.Relays))
}
