package keychain

import (
	"errors"
	"testing"

	"github.com/99designs/keyring"
)

// lockedRing answers as the library does for a locked Keychain.
type lockedRing struct {
	keyring.Keyring
	listing error
}

func (lockedRing) Get(string) (keyring.Item, error) { return keyring.Item{}, keyring.ErrKeyNotFound }
func (l lockedRing) Keys() ([]string, error)        { return []string{"stored"}, l.listing }

func TestALockedKeychainIsNotAMissingItem(t *testing.T) {
	refused := errors.New("user interaction is not allowed")
	for _, c := range []struct {
		key           string
		listing, want error
	}{{"stored", nil, errWithheld}, {"other", nil, keyring.ErrKeyNotFound}, {"other", refused, refused}} {
		if _, err := (macKeychain{lockedRing{listing: c.listing}}).Get(c.key); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.key, err, c.want)
		}
	}
}
