// Package relaytest is a small Nostr relay for tests, with the faults of real ones.
package relaytest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/tool/market/nostr"
)

// Fault is a way in which a relay departs from the plain one.
type Fault string

const (
	Silent    Fault = "silent"     // It answers nothing.
	Flooding  Fault = "flooding"   // It answers with notices, for ever.
	Refusing  Fault = "refusing"   // It takes no event and no request.
	ReadOnly  Fault = "read-only"  // It takes no event.
	Gated     Fault = "gated"      // It takes events only after NIP-42.
	Careless  Fault = "careless"   // It ignores filters.
	Exclusive Fault = "exclusive"  // It takes until to mean before.
	Endless   Fault = "endless"    // It never says that the stored events are over.
	WrongOK   Fault = "wrong-ok"   // It accepts another event than the one sent.
	LateAdmit Fault = "late-admit" // As Gated, but it checks a proof only after the next event.
)

// Relay keeps its events in memory.
type Relay struct {
	Fault Fault
	Cap   int // The most events in one answer, if not 0.
	URL   string

	mutex  sync.Mutex
	events []nostr.Event
	heard  []string
}

// Start serves on loopback until the test ends.
func (r *Relay) Start(cleanup func(func())) *Relay {
	server := httptest.NewServer(r)
	cleanup(server.Close)
	r.URL = "ws" + strings.TrimPrefix(server.URL, "http")
	return r
}

// Hold stores events unchecked.
func (r *Relay) Hold(events ...nostr.Event) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.events = append(r.events, events...)
}

// Record returns the events held, and the label of each message that clients sent.
func (r *Relay) Record() (events []nostr.Event, heard []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return append([]nostr.Event{}, r.events...), append([]string{}, r.heard...)
}

type client struct {
	*Relay
	say      func(parts ...any) bool
	proof    nostr.Event
	admitted bool
}

func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	socket, err := websocket.Accept(w, request, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	ctx := context.Background()
	c := client{Relay: r, say: func(parts ...any) bool { return socket.Write(ctx, websocket.MessageText, jsontext.Of(parts)) == nil }}
	for {
		var parts []json.RawMessage
		if _, data, err := socket.Read(ctx); err != nil || json.Unmarshal(data, &parts) != nil || len(parts) < 2 {
			return
		}
		c.answer(jsontext.Text(parts[0]), parts[1], parts[len(parts)-1])
	}
}

func (c *client) answer(label string, first, last json.RawMessage) {
	c.mutex.Lock()
	c.heard = append(c.heard, label)
	c.mutex.Unlock()
	var event nostr.Event
	switch {
	case c.Fault == Silent:
	case c.Fault == Flooding:
		for c.say("NOTICE", strings.Repeat("more ", 2000)) {
		}
	case label == "REQ":
		c.list(first, last)
	case json.Unmarshal(first, &event) != nil:
	case label == "EVENT":
		c.take(event)
	case label == "AUTH":
		if c.proof = event; c.Fault != LateAdmit {
			c.admit()
		}
	}
}

func (c *client) admit() {
	c.admitted = c.proof.Genuine() && c.proof.Kind == nostr.KindAuth && c.proof.Tag("challenge") == "prove it" && c.proof.Tag("relay") == c.URL
	c.say("OK", c.proof.ID, c.admitted, "")
}

func (c *client) take(event nostr.Event) {
	held, _ := c.Record()
	switch {
	case c.Fault == Refusing || c.Fault == ReadOnly || !event.Genuine():
		c.say("OK", event.ID, false, "blocked: \x1b[2Jnot here")
	case c.Fault == WrongOK:
		c.say("OK", strings.Repeat("0", 64), true, "")
	case (c.Fault == Gated || c.Fault == LateAdmit) && !c.admitted:
		c.say("OK", event.ID, false, "auth-required: members only")
		if c.proof.ID == "" {
			c.say("AUTH", "prove it")
		} else {
			c.admit()
		}
	case slices.ContainsFunc(held, func(other nostr.Event) bool { return other.ID == event.ID }):
		c.say("OK", event.ID, true, "duplicate: held already")
	default:
		c.Hold(event)
		c.say("OK", event.ID, true, "")
	}
}

func (c *client) list(subscription, request json.RawMessage) {
	var filter struct {
		nostr.Filter
		Until *int64
		Limit int
	}
	if c.Fault == Refusing || json.Unmarshal(request, &filter) != nil {
		c.say("CLOSED", subscription, "restricted: members only")
		return
	}
	events, _ := c.Record()
	events = slices.DeleteFunc(events, func(event nostr.Event) bool {
		late := filter.Until != nil && (event.CreatedAt > *filter.Until || c.Fault == Exclusive && event.CreatedAt == *filter.Until)
		return c.Fault != Careless && (late || !filter.Matches(event))
	})
	slices.SortStableFunc(events, func(a, b nostr.Event) int { return cmp.Compare(b.CreatedAt, a.CreatedAt) })
	for _, event := range events[:min(len(events), cmp.Or(c.Cap, filter.Limit))] {
		c.say("EVENT", subscription, event)
	}
	if c.Fault != Endless {
		c.say("EOSE", subscription)
	}
}
