// Package keychain keeps secrets in the operating system's keychain or, where
// there is none, in encrypted files.
package keychain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"fruxon/internal/exitcode"
)

// Service names our items in the system's keychain. The official client's are
// under fruxon-cli.
const Service = "fruxon-secrets"

const (
	backendVariable  = "FRUXON_KEYRING"
	passwordVariable = "FRUXON_KEYRING_PASSWORD"
	timeoutVariable  = "FRUXON_KEYRING_TIMEOUT"
)

// The reasons of the keychain's exit 10.
const (
	// ReasonNoStore means that there is nowhere to put a secret.
	ReasonNoStore = "no_keychain"
	// ReasonUnavailable means that a store exists, but is locked, silent or damaged.
	ReasonUnavailable = "keychain_unavailable"
)

// What a Mac user is told when LacksCgo holds.
const (
	NoCgoMessage = "This fruxon was built without cgo, so it cannot use the macOS Keychain."
	NoCgoHint    = "Build it from source on this Mac with make install, or keep secrets in encrypted files: set " + backendVariable + "=file and " + passwordVariable + "."
)

// Backend names a kind of store.
type Backend string

const (
	SecretService     Backend = "secret-service"
	MacOSKeychain     Backend = "keychain"
	CredentialManager Backend = "wincred"
	EncryptedFile     Backend = "file"
	None              Backend = "none"
)

// Keychain holds the secrets of one state folder. It is safe for parallel use.
type Keychain struct {
	home   string
	system string // A GOOS.
	// noSystemStore is set once a session bus turns out to have no keychain on it.
	noSystemStore atomic.Bool
}

// Open does no I/O.
func Open(home string) *Keychain {
	return &Keychain{home: home, system: runtime.GOOS}
}

// store is one place where secrets are kept.
type store interface {
	get(ctx context.Context, account string) (value string, found bool, err error)
	set(ctx context.Context, account, value string) error
	delete(ctx context.Context, account string) error
}

// Get reads a secret. Where there is no store at all, nothing is found.
func (k *Keychain) Get(ctx context.Context, account string) (value string, found bool, err error) {
	err = k.withStore(func(s store) (err error) {
		value, found, err = s.get(ctx, account)
		return err
	})
	return value, found, err
}

// Set stores a secret, replacing any earlier value.
func (k *Keychain) Set(ctx context.Context, account, value string) error {
	return k.withStore(func(s store) error { return s.set(ctx, account, value) })
}

// Delete removes a secret. One that is not there is no error.
func (k *Keychain) Delete(ctx context.Context, account string) error {
	return k.withStore(func(s store) error { return s.delete(ctx, account) })
}

// SystemAccount is the name under Service that an account has in the system's keychain.
func (k *Keychain) SystemAccount(account string) string {
	home, _ := filepath.Abs(k.home) // If that fails, so does every use of the store.
	return systemStore{home: home}.key(account)
}

// Backend names the store in use. It dials nothing, so on Linux it takes a
// session bus to have a Secret Service until a call has shown otherwise.
func (k *Keychain) Backend() Backend {
	switch {
	case k.usesSystemStore():
		return systemBackend()
	case os.Getenv(passwordVariable) != "":
		return EncryptedFile
	}
	return None
}

func (k *Keychain) usesSystemStore() bool {
	return os.Getenv(backendVariable) == "" && !k.noSystemStore.Load() && systemBackend() != None
}

// withStore turns to the files only when the system has no keychain, never
// when it has one that fails: a secret must not end up split between the two.
func (k *Keychain) withStore(use func(store) error) error {
	if chosen := os.Getenv(backendVariable); chosen != "" && Backend(chosen) != EncryptedFile {
		return exitcode.New(exitcode.Validation, "invalid_environment", "%s is %q, which names no store.", backendVariable, chosen).
			WithHint("Set it to file, or unset it to use the system's keychain.")
	}
	home, err := filepath.Abs(k.home)
	if err != nil {
		return exitcode.New(exitcode.Auth, ReasonUnavailable, "Cannot locate the state folder %s: %w", k.home, err).
			WithHint("Set FRUXON_HOME to an absolute path.")
	}
	if k.usesSystemStore() {
		if err := use(systemStore{home: home}); !errors.Is(err, errNoSystemStore) {
			return err
		}
		k.noSystemStore.Store(true)
	}
	return use(fileStore{dir: filepath.Join(home, "secrets"), password: os.Getenv(passwordVariable), lacksCgo: k.LacksCgo()})
}

// LacksCgo reports whether the macOS Keychain is wanted, but is not in this build.
func (k *Keychain) LacksCgo() bool {
	return k.system == "darwin" && os.Getenv(backendVariable) == "" && !k.usesSystemStore()
}
