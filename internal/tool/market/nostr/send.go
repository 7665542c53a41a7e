package nostr

import (
	"context"
	"strings"
	"time"
)

// KindAuth is the event that proves a key to a relay.
const KindAuth = 22242

// Outcome is what became of an event at one relay.
type Outcome string

const (
	Accepted    Outcome = "accepted"
	Refused     Outcome = "refused"
	Unreachable Outcome = "unreachable"
	Unknown     Outcome = "unknown" // It was sent, and no answer came.
)

// Delivery is one relay's part in Send.
type Delivery struct {
	Relay   string
	Outcome Outcome
	Message string // Partly the relay's own words.
}

// Send offers a signed event to each relay. The key answers one that demands to know the sender.
func (r Relays) Send(ctx context.Context, event Event, key Key) []Delivery {
	return askEach(r, func(address string) Delivery {
		s := sending{Delivery: Delivery{Relay: address, Outcome: Unreachable}, event: event, key: key}
		if err := exchange(ctx, address, r.Patience, s.deliver); err != nil && s.Outcome != Refused {
			s.Message = err.Error()
		}
		return s.Delivery
	})
}

type sending struct {
	Delivery
	event     Event
	key       Key
	challenge string
	proof     string // The id of our answer to it.
	admitted  bool   // The relay has accepted that.
	settled   bool   // Our last offer came after that.
}

func (s *sending) deliver(ctx context.Context, link *connection) error {
	for err := s.offer(ctx, link); ; err = s.proceed(ctx, link) {
		if err != nil {
			return err
		}
		received, err := link.receive(ctx)
		if err != nil {
			return err
		}
		if s.hear(received) {
			return nil
		}
	}
}

func (s *sending) offer(ctx context.Context, link *connection) error {
	s.Outcome, s.settled = Unknown, s.admitted
	return link.send(ctx, "EVENT", s.event)
}

// hear reports whether the outcome is final.
func (s *sending) hear(received message) bool {
	if received.text(0) == "AUTH" {
		s.challenge = received.text(1)
	}
	if received.text(0) != "OK" || len(received) < 3 {
		return false
	}
	accepted, id, words := string(received[2]) == "true", received.text(1), received.text(3)
	switch {
	case s.proof != "" && id == s.proof:
		if s.admitted = accepted; !accepted && s.Outcome == Refused {
			s.Message = words
			return true
		}
	case id == s.event.ID && accepted:
		s.Outcome, s.Message = Accepted, words
		return true
	case id == s.event.ID, id == "" && !accepted: // Some relays name no event when they refuse one.
		s.Outcome, s.Message = Refused, words
		// Before auth-required was specified, relays said restricted.
		mayProve := strings.HasPrefix(words, "auth-required:") || strings.HasPrefix(words, "restricted:") && s.challenge != "" && s.proof == ""
		return !mayProve || s.settled
	}
	return false
}

// proceed offers the event again straight after the proof, which not every
// relay acknowledges, and once more if the acknowledgement comes late.
func (s *sending) proceed(ctx context.Context, link *connection) error {
	switch {
	case s.Outcome != Refused || s.challenge == "":
		return nil
	case s.admitted:
		return s.offer(ctx, link)
	case s.proof != "":
		return nil
	}
	proof, err := s.key.Sign(Event{Kind: KindAuth, CreatedAt: time.Now().Unix(), Tags: [][]string{{"relay", s.Relay}, {"challenge", s.challenge}}})
	if err != nil {
		return err
	}
	s.proof = proof.ID
	if err := link.send(ctx, "AUTH", proof); err != nil {
		return err
	}
	return s.offer(ctx, link)
}
