package market

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/market/nostr"
)

const (
	clockSkew      = 15 * time.Minute
	longestAuthors = 50 // Relays refuse long filters, so past this all receipts are read.
)

// Query selects listings. What is empty selects all.
type Query struct {
	Names  []string
	Author string
	Words  string // Each must be in the name, the description or what it runs.
}

// Fault is what went wrong at one relay.
type Fault struct {
	Relay   string `json:"relay"`
	Message string `json:"message"`
}

// Findings is what the relays hold, most installed first, and why there may be more.
type Findings struct {
	Listings  []Listing
	Failed    []Fault // Relays that gave nothing.
	Cut       []Fault // Relays that gave only some of their listings.
	Uncounted []Fault // Relays that did not give all their receipts.
	Dropped   int     // Events that were forged, malformed, too long or not asked for.
	Postdated int     // Listings that are passed over until their date.
}

// Search fails only if no relay gives anything.
func Search(ctx context.Context, relays nostr.Relays, query Query) (Findings, error) {
	filter := nostr.Filter{Kinds: []int{KindListing}, Names: query.Names}
	if query.Author != "" {
		filter.Authors = []string{query.Author}
	}
	var found Findings
	var events []nostr.Event
	var answering []string
	for _, answer := range relays.Fetch(ctx, filter) {
		found.Dropped += answer.Dropped
		switch {
		case answer.Err != nil && len(answer.Events) == 0:
			found.Failed = append(found.Failed, faultOf(answer))
			continue
		case answer.Err != nil:
			found.Cut = append(found.Cut, faultOf(answer))
		}
		events, answering = append(events, answer.Events...), append(answering, answer.Relay)
	}
	if len(answering) == 0 {
		return found, cmp.Or(ctx.Err(), error(exitcode.New(exitcode.Network, "relays_failed", "No relay answered. %s", Describe(found.Failed)).
			WithHint("Check the addresses and the network, or name another relay with --relay.").WithDetails(found.Failed).AsRetryable()))
	}
	current, postdated := newest(events, time.Now())
	found.Postdated = postdated
	for _, event := range current {
		// A second d tag must not put a listing under a name that is not its own.
		if listing := Read(event); listing.mentions(query.Words) && (len(query.Names) == 0 || slices.Contains(query.Names, listing.key)) {
			found.Listings = append(found.Listings, listing)
		}
	}
	relays.Addresses = answering
	found.count(ctx, relays)
	slices.SortFunc(found.Listings, func(a, b Listing) int {
		return cmp.Or(b.Installs-a.Installs, strings.Compare(a.key, b.key), strings.Compare(a.Author, b.Author))
	})
	return found, ctx.Err()
}

func faultOf(answer nostr.Answer) Fault { return Fault{answer.Relay, Plain(answer.Err.Error())} }

// Describe puts faults in sentences.
func Describe(faults []Fault) string {
	var sentences []string
	for _, fault := range faults {
		sentences = append(sentences, fault.Relay+": "+strings.TrimSuffix(fault.Message, ".")+".")
	}
	return strings.Join(sentences, " ")
}

// subject is what a listing is a version of, and what a receipt counts for.
type subject struct{ author, name string }

// newest passes over what is dated ahead, which would otherwise beat every correction.
func newest(events []nostr.Event, now time.Time) (current map[subject]nostr.Event, postdated int) {
	current = map[subject]nostr.Event{}
	ahead := map[string]bool{}
	for _, event := range events {
		about := subject{event.Author, event.Tag("d")}
		switch old, known := current[about]; {
		case about.name == "" || event.CreatedAt <= 0:
		case event.CreatedAt > now.Add(clockSkew).Unix():
			ahead[event.ID] = true
		case !known || event.Supersedes(old):
			current[about] = event
		}
	}
	return current, len(ahead)
}

func (l Listing) mentions(words string) bool {
	text := strings.ToLower(l.Name + " " + l.Description + " " + l.Runs + " " + l.Source)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}

func (f *Findings) count(ctx context.Context, relays nostr.Relays) {
	if len(f.Listings) == 0 {
		return
	}
	authors := map[string]bool{}
	for _, listing := range f.Listings {
		authors[listing.Author] = true
	}
	filter := nostr.Filter{Kinds: []int{KindReceipt}}
	if len(authors) <= longestAuthors {
		filter.Mentions = slices.Sorted(maps.Keys(authors))
	}
	signers := map[subject]map[string]bool{}
	for _, answer := range relays.Fetch(ctx, filter) {
		if f.Dropped += answer.Dropped; answer.Err != nil {
			f.Uncounted = append(f.Uncounted, faultOf(answer))
		}
		for _, receipt := range answer.Events {
			about := subjectOfReceipt(receipt)
			if signers[about] == nil {
				signers[about] = map[string]bool{}
			}
			signers[about][receipt.Author] = true
		}
	}
	for i, listing := range f.Listings {
		f.Listings[i].Installs = len(signers[listing.subject()])
	}
}

func (l Listing) subject() subject { return subject{l.Author, l.key} }

func subjectOfReceipt(receipt nostr.Event) subject {
	return subject{receipt.Tag("p"), receipt.Tag("skill")}
}
