package nostr

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

const (
	pageSize   = 500
	mostEvents = 10_000
	// leastLikelyCap is how many events of one second suggest a cap that nothing else has shown.
	leastLikelyCap = 100
)

// Filter selects events. An empty list selects all.
type Filter struct {
	Kinds    []int    `json:"kinds"`
	Authors  []string `json:"authors,omitempty"`
	Names    []string `json:"#d,omitempty"`
	Mentions []string `json:"#p,omitempty"`
}

// Matches reports whether the filter selects the event.
func (f Filter) Matches(event Event) bool {
	tagged := func(name string, values []string) bool {
		return len(values) == 0 || slices.ContainsFunc(event.Tags, func(tag []string) bool { return len(tag) > 1 && tag[0] == name && slices.Contains(values, tag[1]) })
	}
	return slices.Contains(f.Kinds, event.Kind) && (len(f.Authors) == 0 || slices.Contains(f.Authors, event.Author)) && tagged("d", f.Names) && tagged("p", f.Mentions)
}

// Answer is what one relay holds.
type Answer struct {
	Relay   string
	Events  []Event // Genuine, and selected by the filter.
	Dropped int     // Forged, malformed, too long, or not asked for.
	Err     error   // Why there may be more than Events.
}

// Fetch returns an answer for each relay, in order.
func (r Relays) Fetch(ctx context.Context, filter Filter) []Answer {
	return askEach(r, func(address string) Answer {
		reading := reading{filter: filter, seen: map[[sha256.Size]byte]bool{}}
		err := exchange(ctx, address, r.Patience, reading.all)
		return Answer{Relay: address, Events: reading.events, Dropped: reading.dropped, Err: err}
	})
}

type reading struct {
	filter  Filter
	seen    map[[sha256.Size]byte]bool // By their bytes, as a forgery can copy an id.
	events  []Event
	dropped int
}

// page describes the answer to one request, forgeries included: they use up a relay's cap too.
type page struct {
	size, fresh    int
	oldest, newest int64
}

// all pages backwards in time, as a relay caps each answer and does not say so.
// Each request repeats the oldest second, which the cap may have split.
func (r *reading) all(ctx context.Context, link *connection) error {
	defer func() { r.dropped += link.oversized }()
	last, err := r.page(ctx, link, nil)
	if err != nil || last.size == 0 {
		return err
	}
	second, largest, crowd, limit := last.oldest, last.size, 0, leastLikelyCap
	var slack int64 // 1 for a relay that takes until to mean before.
	for stepped := false; second >= 0; {
		next, err := r.page(ctx, link, new(second+slack))
		switch {
		case err != nil:
			return err
		case slack == 0 && !stepped && (next.size == 0 || next.newest < second):
			slack = 1
			continue
		case next.size > 0 && next.oldest < second, stepped && (next.fresh > 0 || next.size > 0 && next.newest <= second):
			limit = min(limit, largest) // What is older had been held back.
			second, stepped = min(second, next.oldest), false
		case stepped || next.size < largest:
			second = -1
		default:
			crowd = max(crowd, next.size)
			second, stepped = second-1, true
		}
		largest = max(largest, next.size)
	}
	if crowd >= limit {
		return errors.New("it holds more events of one second than it gives at once")
	}
	return nil
}

func (r *reading) page(ctx context.Context, link *connection, until *int64) (page, error) {
	subscription := strconv.FormatInt(link.messages, 10)
	request := struct {
		Filter
		Until *int64 `json:"until,omitempty"`
		Limit int    `json:"limit"`
	}{r.filter, until, pageSize}
	got := page{oldest: math.MaxInt64 - 1}
	if err := link.send(ctx, "REQ", subscription, request); err != nil {
		return got, err
	}
	for {
		received, err := link.receive(ctx)
		switch label := received.text(0); {
		case err != nil:
			return got, err
		case received.text(1) != subscription:
		case label == "EOSE":
			_ = link.send(ctx, "CLOSE", subscription) // The page is whole, and a broken link fails the next.
			return got, nil
		case label == "CLOSED":
			return got, fmt.Errorf("it refused: %s", received.text(2))
		case label == "EVENT" && len(received) > 2:
			if len(r.seen) >= mostEvents {
				return got, errFlood
			}
			r.take(received[2], &got)
		}
	}
}

func (r *reading) take(raw json.RawMessage, got *page) {
	var event Event
	err := json.Unmarshal(raw, &event)
	if event.CreatedAt > 0 {
		got.size, got.oldest, got.newest = got.size+1, min(got.oldest, event.CreatedAt), max(got.newest, event.CreatedAt)
	}
	digest := sha256.Sum256(raw)
	if r.seen[digest] {
		return
	}
	r.seen[digest] = true
	got.fresh++
	if err == nil && r.filter.Matches(event) && event.Genuine() {
		r.events = append(r.events, event)
	} else {
		r.dropped++
	}
}
