package nostr_test

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/market/nostr/relaytest"
)

var notes = nostr.Filter{Kinds: []int{1}}

func signed(t *testing.T, at int64, content string) (nostr.Event, nostr.Key) {
	key, _ := nostr.ParseKey(strings.Repeat("1a", 32))
	event, err := key.Sign(nostr.Event{Kind: 1, CreatedAt: at, Content: content})
	if err != nil {
		t.Fatal(err)
	}
	return event, key
}

func only(address string) nostr.Relays {
	return nostr.Relays{Addresses: []string{address}, Patience: time.Minute}
}

func TestPagingGetsAllOrSaysSo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		relay := (&relaytest.Relay{Cap: 2 + random.IntN(4), Fault: []relaytest.Fault{"", relaytest.Exclusive}[round%2]}).Start(t.Cleanup)
		oldest, _ := signed(t, 1, "")
		relay.Hold(oldest)
		count, crowd, perSecond := 1+random.IntN(12), 0, map[int64]int{}
		for i := range count {
			event, _ := signed(t, 10+random.Int64N(6), strconv.Itoa(i))
			relay.Hold(event)
			perSecond[event.CreatedAt]++
			crowd = max(crowd, perSecond[event.CreatedAt])
		}
		answer := only(relay.URL).Fetch(t.Context(), notes)[0]
		if whole := len(answer.Events) == count+1; !whole && answer.Err == nil || crowd < relay.Cap && (!whole || answer.Err != nil) {
			t.Errorf("round %d, cap %d, %v: got %d of %d, %v", round, relay.Cap, perSecond, len(answer.Events), count+1, answer.Err)
		}
	}
}

func TestBadEventsHideNoGoodOne(t *testing.T) {
	good, key := signed(t, 5, "good")
	long, _ := signed(t, 6, strings.Repeat("x", 1<<20))
	unasked, _ := key.Sign(nostr.Event{Kind: 2, CreatedAt: 5})
	twin := good
	twin.Content = "forged under the same id"
	relay := (&relaytest.Relay{Fault: relaytest.Careless}).Start(t.Cleanup)
	relay.Hold(long, twin, unasked, good)
	answer := only(relay.URL).Fetch(t.Context(), notes)[0]
	if len(answer.Events) != 1 || answer.Events[0].Content != "good" || answer.Dropped < 3 || answer.Err != nil {
		t.Errorf("got %d events, %d dropped, %v", len(answer.Events), answer.Dropped, answer.Err)
	}
}

func TestAnAnswerWithNoEndIsKeptAsCut(t *testing.T) {
	event, _ := signed(t, 5, "")
	relay := (&relaytest.Relay{Fault: relaytest.Endless}).Start(t.Cleanup)
	relay.Hold(event)
	answer := nostr.Relays{Addresses: []string{relay.URL}, Patience: 2 * time.Second}.Fetch(t.Context(), notes)[0]
	if len(answer.Events) != 1 || answer.Err == nil {
		t.Errorf("got %+v", answer)
	}
}

func TestAFloodEndsBeforeTheTimeLimit(t *testing.T) {
	relay := (&relaytest.Relay{Fault: relaytest.Flooding}).Start(t.Cleanup)
	if err := only(relay.URL).Fetch(t.Context(), notes)[0].Err; err == nil || !strings.HasPrefix(err.Error(), "it sent more than") {
		t.Errorf("got %.80v", err)
	}
}

func TestSend(t *testing.T) {
	event, key := signed(t, 5, "")
	for fault, want := range map[relaytest.Fault]string{
		"": "accepted EVENT", relaytest.ReadOnly: "refused EVENT",
		relaytest.Gated: "accepted EVENT AUTH EVENT", relaytest.LateAdmit: "accepted EVENT AUTH EVENT EVENT",
	} {
		relay := (&relaytest.Relay{Fault: fault}).Start(t.Cleanup)
		delivery := only(relay.URL).Send(t.Context(), event, key)[0]
		if _, heard := relay.Record(); string(delivery.Outcome)+" "+strings.Join(heard, " ") != want {
			t.Errorf("%s: got %+v after %v, want %s", fault, delivery, heard, want)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	event, key := signed(t, 5, "")
	target := new(relaytest.Relay).Start(t.Cleanup)
	front := httptest.NewServer(http.RedirectHandler(target.URL, http.StatusTemporaryRedirect))
	defer front.Close()
	delivery := only("ws"+strings.TrimPrefix(front.URL, "http")).Send(t.Context(), event, key)[0]
	if _, heard := target.Record(); delivery.Outcome != nostr.Unreachable || !strings.Contains(delivery.Message, "307") || len(heard) > 0 {
		t.Errorf("got %+v, and the target heard %v", delivery, heard)
	}
}
