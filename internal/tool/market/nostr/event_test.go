package nostr

import (
	"slices"
	"strings"
	"testing"
)

func TestCanonicalForm(t *testing.T) {
	event := Event{Author: "ab", CreatedAt: 7, Kind: 1, Tags: [][]string{{"d", "<&>"}, {}}, Content: "\n\"\\\r\t\b\f/\x00\x1b\x7f\u2028é🙂"}
	want := `[0,"ab",7,1,[["d","<&>"],[]],"\n\"\\\r\t\b\f/\u0000\u001b` + "\x7f\u2028é🙂\"]"
	if got := string(event.canonical()); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyChangeBreaksAnEvent(t *testing.T) {
	key, _ := ParseKey(strings.Repeat("1a", 32))
	other, _ := ParseKey(strings.Repeat("2b", 32))
	signed, err := key.Sign(Event{Kind: 1, CreatedAt: 7, Content: "a"})
	if err != nil || !signed.Genuine() {
		t.Fatalf("%+v is not genuine: %v", signed, err)
	}
	for name, change := range map[string]func(*Event){
		"content":        func(e *Event) { e.Content = "b" },
		"tags":           func(e *Event) { e.Tags = [][]string{{"d"}} },
		"time":           func(e *Event) { e.CreatedAt++ },
		"kind":           func(e *Event) { e.Kind++ },
		"author":         func(e *Event) { e.Author = other.Author() },
		"no signature":   func(e *Event) { e.Signature = "" },
		"capital id":     func(e *Event) { e.ID = strings.ToUpper(e.ID) },
		"a right new id": func(e *Event) { *e, _ = key.Sign(Event{Content: "b"}); e.Signature = signed.Signature },
	} {
		event := signed
		if change(&event); event.Genuine() {
			t.Errorf("%s: still genuine", name)
		}
	}
}

func TestParseKeyRefusesWhatIsNoKey(t *testing.T) {
	for _, secret := range []string{"", "abc", strings.Repeat("0", 64), strings.Repeat("f", 64)} {
		if _, err := ParseKey(secret); err == nil {
			t.Errorf("%q was taken", secret)
		}
	}
}

func TestParseAuthor(t *testing.T) {
	// The example of NIP-19.
	const npub, key = "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg", "7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e"
	for _, text := range []string{npub, "nostr:" + npub, strings.ToUpper(npub), key, " " + strings.ToUpper(key) + "\n"} {
		if got, err := ParseAuthor(text); got != key {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{key[:8], npub[:62], strings.Replace(npub, "0e", "e0", 1), "nsec" + npub[4:], npub[:61] + "é"} {
		if _, err := ParseAuthor(text); err == nil || strings.Contains(err.Error(), text) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestParseAddresses(t *testing.T) {
	got, err := ParseAddresses("WSS://Relay.Example.com/, ws://[::1]:7/a,", "wss://relay.example.com")
	if want := []string{"wss://relay.example.com", "ws://[::1]:7/a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{"relay.example.com", "https://a.example", "ws://a.example", "ws://localhost.example", "wss://", "wss://u:p@a.example", "wss://a.example?k=1", "wss://a.example/a b"} {
		if _, err := ParseAddresses(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
