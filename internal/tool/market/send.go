package market

import (
	"context"
	"slices"
	"time"

	"fruxon/internal/tool/market/nostr"
)

// held is the outcome at a relay that already serves the event, and so is not sent it.
const held nostr.Outcome = "held"

// Delivery is what became of an event at one relay.
type Delivery struct {
	Relay   string        `json:"relay"`
	Outcome nostr.Outcome `json:"outcome" jsonschema:"enum=accepted,enum=held,enum=refused,enum=unreachable,enum=unknown"`
	Message string        `json:"message,omitempty"`
}

// Deliveries has one for each relay.
type Deliveries []Delivery

// Any reports whether some relay had this outcome.
func (all Deliveries) Any(outcome nostr.Outcome) bool {
	return slices.ContainsFunc(all, func(d Delivery) bool { return d.Outcome == outcome })
}

// Faults lists the relays that are not known to have the event.
func (all Deliveries) Faults() (faults []Fault) {
	for _, d := range all {
		if d.Outcome != nostr.Accepted && d.Outcome != held {
			faults = append(faults, Fault{d.Relay, string(d.Outcome) + ": " + d.Message})
		}
	}
	return faults
}

// Publish signs and sends a draft. If the author's newest listing says the same
// already, that one is sent instead, to the relays that lack it.
func Publish(ctx context.Context, relays nostr.Relays, key nostr.Key, draft Draft) (nostr.Event, Deliveries, error) {
	event := nostr.Event{Kind: KindListing, CreatedAt: time.Now().Unix(), Tags: draft.Tags, Content: draft.Content}
	about := subject{key.Author(), event.Tag("d")}
	answers := relays.Fetch(ctx, nostr.Filter{Kinds: []int{KindListing}, Authors: []string{about.author}, Names: []string{about.name}})
	var earlier []nostr.Event
	for _, answer := range answers {
		earlier = append(earlier, answer.Events...)
	}
	current, _ := newest(earlier, time.Now())
	if last := current[about]; last.Content == event.Content {
		event = last
	} else {
		// A correction must win, also within the same second or from a slower clock.
		event.CreatedAt = max(event.CreatedAt, last.CreatedAt+1)
		var err error
		if event, err = key.Sign(event); err != nil {
			return event, nil, err
		}
	}
	return event, spread(ctx, relays, key, event, answers), nil
}

// SendReceipt tells the relays of an install. A key needs only one receipt for
// an author's name, so an earlier one is reused.
func SendReceipt(ctx context.Context, relays nostr.Relays, key nostr.Key, listing Listing) (Deliveries, error) {
	answers := relays.Fetch(ctx, nostr.Filter{Kinds: []int{KindReceipt}, Authors: []string{key.Author()}, Mentions: []string{listing.Author}})
	for _, answer := range answers {
		for _, earlier := range answer.Events {
			if subjectOfReceipt(earlier) == listing.subject() {
				return spread(ctx, relays, key, earlier, answers), nil
			}
		}
	}
	receipt, err := key.Sign(nostr.Event{
		Kind: KindReceipt, CreatedAt: time.Now().Unix(), Tags: [][]string{{"skill", listing.key}, {"p", listing.Author}, {"e", listing.ID}},
	})
	if err != nil {
		return nil, err
	}
	return spread(ctx, relays, key, receipt, answers), nil
}

// spread sends an event to each relay whose answer lacks it.
func spread(ctx context.Context, relays nostr.Relays, key nostr.Key, event nostr.Event, answers []nostr.Answer) Deliveries {
	var all Deliveries
	relays.Addresses = nil
	for _, answer := range answers {
		all = append(all, Delivery{Relay: answer.Relay, Outcome: held})
		if !slices.ContainsFunc(answer.Events, func(other nostr.Event) bool { return other.ID == event.ID }) {
			relays.Addresses = append(relays.Addresses, answer.Relay)
		}
	}
	for _, sent := range relays.Send(ctx, event, key) {
		all[slices.IndexFunc(all, func(d Delivery) bool { return d.Relay == sent.Relay })] = Delivery{sent.Relay, sent.Outcome, Plain(sent.Message)}
	}
	return all
}
