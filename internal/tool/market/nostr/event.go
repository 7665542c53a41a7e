// Package nostr signs, checks, sends and fetches Nostr events (NIP-01 and
// NIP-42). It trusts no relay: each has its own limits, and every event that it
// returns has been verified here.
package nostr

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/btcsuite/btcd/btcec/v2/schnorr"
)

// Event is the protocol's one kind of record.
type Event struct {
	ID        string     `json:"id"`
	Author    string     `json:"pubkey"`
	CreatedAt int64      `json:"created_at"` // Unix seconds, by the author's word.
	Kind      int        `json:"kind"`
	Tags      [][]string `json:"tags"`
	Content   string     `json:"content"`
	Signature string     `json:"sig"`
}

// Tag is the value of the first tag of that name, or "".
func (e Event) Tag(name string) string {
	for _, tag := range e.Tags {
		if len(tag) > 1 && tag[0] == name {
			return tag[1]
		}
	}
	return ""
}

// Supersedes orders an author's versions of one thing: the later wins, and then the lower id.
func (e Event) Supersedes(other Event) bool {
	return e.CreatedAt > other.CreatedAt || e.CreatedAt == other.CreatedAt && e.ID < other.ID
}

// Genuine reports whether the id is that of the event's fields, and the author signed it.
func (e Event) Genuine() bool {
	id, author, signature := lowerHex(e.ID, 32), lowerHex(e.Author, 32), lowerHex(e.Signature, 64)
	if id == nil || author == nil || signature == nil || !slices.Equal(id, e.digest()) {
		return false
	}
	key, err := schnorr.ParsePubKey(author)
	if err != nil {
		return false
	}
	parsed, err := schnorr.ParseSignature(signature)
	return err == nil && parsed.Verify(id, key)
}

// lowerHex is nil for any other spelling, or one key could pass for many.
func lowerHex(text string, size int) []byte {
	decoded, err := hex.DecodeString(text)
	if err != nil || len(decoded) != size || text != strings.ToLower(text) {
		return nil
	}
	return decoded
}

// IsID reports whether text has the form of an event's id.
func IsID(text string) bool { return lowerHex(text, 32) != nil }

func (e Event) digest() []byte {
	digest := sha256.Sum256(e.canonical())
	return digest[:]
}

// canonical is what the id is a hash of. encoding/json would escape U+2028 and U+2029.
func (e Event) canonical() []byte {
	text := fmt.Appendf(nil, `[0,"%s",%d,%d,[`, e.Author, e.CreatedAt, e.Kind)
	for i, tag := range e.Tags {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, '[')
		for j, value := range tag {
			if j > 0 {
				text = append(text, ',')
			}
			text = appendQuoted(text, value)
		}
		text = append(text, ']')
	}
	return append(appendQuoted(append(text, "],"...), e.Content), ']')
}

// appendQuoted writes the control characters that NIP-01 does not list as
// JSON.stringify does, since a raw one is not JSON and the network follows that.
func appendQuoted(text []byte, value string) []byte {
	const escaped, letters = "\n\"\\\r\t\b\f", `n"\rtbf`
	text = append(text, '"')
	for _, b := range []byte(value) {
		switch at := strings.IndexByte(escaped, b); {
		case at >= 0:
			text = append(text, '\\', letters[at])
		case b < ' ':
			text = fmt.Appendf(text, `\u%04x`, b)
		default:
			text = append(text, b)
		}
	}
	return append(text, '"')
}
