package keychain

import (
	"errors"
	"slices"
	"time"

	"github.com/99designs/keyring"
)

// dialogTimeLimit lets a person type a password into the Keychain's dialog, which ends with the helper.
// It stays under the two minutes after which drivers stop a command.
const dialogTimeLimit = 100 * time.Second

var errWithheld = errors.New("it has the item, but is locked, or access to it was denied")

// macKeychain works round keyring 1.2.2, whose Get calls every failure on macOS a missing item.
type macKeychain struct{ keyring.Keyring }

// Get believes that only if the item is not listed either. A listing reads no secret, so it needs no permission.
func (m macKeychain) Get(key string) (keyring.Item, error) {
	item, err := m.Keyring.Get(key)
	if !errors.Is(err, keyring.ErrKeyNotFound) {
		return item, err
	}
	keys, err := m.Keys()
	switch {
	case err != nil:
		return item, err
	case slices.Contains(keys, key):
		return item, errWithheld
	}
	return item, keyring.ErrKeyNotFound
}
