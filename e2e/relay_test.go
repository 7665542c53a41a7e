//go:build unix

package e2e

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
	"fruxon/internal/tool/market/nostr/relaytest"
)

// relayMain is the program testrelay: it prints its address, and serves until its input ends.
func relayMain() {
	fmt.Println(new(relaytest.Relay).Start(func(func()) {}).URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startRelay(ts *testscript.TestScript, s *script, args []string) {
	relay := &relaytest.Relay{}
	for _, trait := range args[1:] {
		if limit, err := strconv.Atoi(trait); err == nil {
			relay.Cap = limit
		} else {
			relay.Fault = relaytest.Fault(trait)
		}
	}
	if s.relays == nil {
		s.relays = map[string]*relaytest.Relay{}
	}
	s.relays[args[0]] = relay.Start(ts.Defer)
	ts.Setenv(args[0], relay.URL)
}

// heldEvent is a line of a file for the verb hold. Signers are names, whose public keys become variables.
type heldEvent struct {
	By      string
	At      int64
	Listing json.RawMessage
	D       string // The listing's tag, if not its name.
	Receipt string // AUTHOR/NAME.
	Forged  string // A signer whose name is put on it afterwards.
}

func holdEvents(ts *testscript.TestScript, s *script, args []string) {
	keyOf := func(name string) nostr.Key {
		key, err := nostr.ParseKey(fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
		ts.Check(err)
		ts.Setenv(name, key.Author())
		return key
	}
	for line := range strings.Lines(ts.ReadFile(args[1])) {
		var held heldEvent
		ts.Check(json.Unmarshal([]byte(line), &held))
		event := nostr.Event{Kind: market.KindListing, CreatedAt: cmp.Or(held.At, 1000)}
		if author, name, isReceipt := strings.Cut(held.Receipt, "/"); isReceipt {
			event.Kind, event.Tags = market.KindReceipt, [][]string{{"skill", name}, {"p", keyOf(author).Author()}}
		} else {
			var content struct{ Name string }
			_ = json.Unmarshal(held.Listing, &content) // It may be broken on purpose.
			event.Content, event.Tags = string(held.Listing), [][]string{{"d", cmp.Or(held.D, content.Name)}}
		}
		event, err := keyOf(held.By).Sign(event)
		ts.Check(err)
		if held.Forged != "" {
			event.Author = keyOf(held.Forged).Author()
		}
		s.relays[args[0]].Hold(event)
	}
}

func showRelay(ts *testscript.TestScript, s *script, args []string) {
	events, heard := s.relays[args[0]].Record()
	s.streams = false
	fmt.Fprintf(ts.Stdout(), `{"events":%s,"heard":%s}`+"\n", jsontext.Of(events), jsontext.Of(heard))
}
