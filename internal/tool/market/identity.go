package market

import (
	"context"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/tool/market/nostr"
)

const keyAccount = "market/signing-key"

// StoredKey reads this machine's signing key, and makes none.
func StoredKey(ctx context.Context, home string) (key nostr.Key, found bool, err error) {
	secret, found, err := keychain.Open(home).Get(ctx, keyAccount)
	if err != nil || !found {
		return key, false, err
	}
	if key, err = nostr.ParseKey(secret); err != nil {
		return key, false, exitcode.New(exitcode.Auth, keychain.ReasonUnavailable, "The signing key in the keychain is damaged: %w.", err).
			WithHint("Restore the account %s. It was not replaced, as a new key is a new author.", keychain.Open(home).SystemAccount(keyAccount))
	}
	return key, true, nil
}

// SigningKey makes the key on first use, under a lock, so that two first uses are one author.
func SigningKey(ctx context.Context, home string) (nostr.Key, error) {
	unlock, err := workspace.Lock(ctx, home, "signing-key")
	if err != nil {
		return nostr.Key{}, err
	}
	defer unlock()
	key, found, err := StoredKey(ctx, home)
	if err != nil || found {
		return key, err
	}
	if key, err = nostr.NewKey(); err != nil {
		return key, err
	}
	return key, keychain.Open(home).Set(ctx, keyAccount, key.Secret())
}
