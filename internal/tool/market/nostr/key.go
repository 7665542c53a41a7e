package nostr

import (
	"encoding/hex"
	"errors"
	"strings"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"

	"fruxon/internal/exitcode"
)

// Key signs events.
type Key struct{ private *btcec.PrivateKey }

// NewKey makes a random key.
func NewKey() (Key, error) {
	private, err := btcec.NewPrivateKey()
	return Key{private}, err
}

// ParseKey reads what Secret wrote.
func ParseKey(secret string) (Key, error) {
	decoded := lowerHex(strings.ToLower(strings.TrimSpace(secret)), 32)
	var scalar btcec.ModNScalar
	if decoded == nil || scalar.SetByteSlice(decoded) || scalar.IsZero() {
		return Key{}, errors.New("it is not a private key in 64 hexadecimal digits")
	}
	return Key{btcec.PrivKeyFromScalar(&scalar)}, nil
}

// Secret is the private key, in hexadecimal.
func (k Key) Secret() string { return hex.EncodeToString(k.private.Serialize()) }

// Author is the public key, as events carry it.
func (k Key) Author() string { return hex.EncodeToString(schnorr.SerializePubKey(k.private.PubKey())) }

// Sign fills in the event's author, id and signature.
func (k Key) Sign(event Event) (Event, error) {
	if event.Tags == nil {
		event.Tags = [][]string{}
	}
	event.Author = k.Author()
	id := event.digest()
	signature, err := schnorr.Sign(k.private, id)
	if err != nil {
		return Event{}, err
	}
	event.ID, event.Signature = hex.EncodeToString(id), hex.EncodeToString(signature.Serialize())
	return event, nil
}

// ParseAuthor reads a public key in hexadecimal or as an npub, and returns it
// in hexadecimal. Its errors never repeat the text, which may be a private key.
func ParseAuthor(text string) (string, error) {
	text = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "nostr:")
	if lowerHex(text, 32) != nil {
		return text, nil
	}
	if key := decodeNpub(text); key != nil {
		return hex.EncodeToString(key), nil
	}
	problem := "An author is a whole public key: 64 hexadecimal digits, or an npub with a right checksum."
	if strings.HasPrefix(text, "nsec1") {
		problem = "That is a private key. It was not sent anywhere."
	}
	return "", exitcode.New(exitcode.Validation, "invalid_author", "%s", problem).WithHint("Copy the author from fruxon tools market.")
}

// decodeNpub reads NIP-19's bech32 form of a public key, or returns nil.
func decodeNpub(text string) []byte {
	const prefix, alphabet, keyGroups, checkGroups = "npub", "qpzry9x8gf2tvdw0s3jn54khce6mua7l", 52, 6
	data, found := strings.CutPrefix(text, prefix+"1")
	if !found || len(data) != keyGroups+checkGroups {
		return nil
	}
	checksum := 1
	feed := func(group int) {
		top := checksum >> 25
		checksum = checksum&0x1ffffff<<5 ^ group
		for bit, generator := range [...]int{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			checksum ^= top >> bit & 1 * generator
		}
	}
	for _, letter := range prefix {
		feed(int(letter >> 5))
	}
	feed(0)
	for _, letter := range prefix {
		feed(int(letter & 31))
	}
	var key []byte
	pending, bits := 0, 0
	for i := range len(data) {
		group := strings.IndexByte(alphabet, data[i])
		if group < 0 {
			return nil
		}
		if feed(group); i >= keyGroups {
			continue
		}
		if pending, bits = pending<<5|group, bits+5; bits >= 8 {
			bits -= 8
			key, pending = append(key, byte(pending>>bits)), pending&(1<<bits-1)
		}
	}
	if checksum != 1 || pending != 0 {
		return nil
	}
	return key
}
