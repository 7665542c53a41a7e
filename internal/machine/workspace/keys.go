package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/natefinch/atomic"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
)

// PlainFile is the store of a machine that has no keychain.
const PlainFile keychain.Backend = "plain-file"

// storedKey holds the origin together with the key, so that no change to the
// settings can send the key elsewhere.
type storedKey struct {
	Origin string `json:"origin"`
	Token  string `json:"token"`
}

// StoreSource names a store as the source of a key.
func StoreSource(store keychain.Backend) Source {
	if store == keychain.EncryptedFile {
		return "encrypted-file"
	}
	return Source(store)
}

// KeyPath is where PlainFile keeps a key. Names may differ only by case, which not every file system keeps.
func KeyPath(home, name string) string {
	digest := sha256.Sum256([]byte(name))
	return filepath.Join(home, "keys", fmt.Sprintf("%x.json", digest[:16]))
}

func account(name string) string { return "workspace/" + name }

// SaveKey stores a workspace's key for the entry's address, and records the
// entry with the store that took it. The first workspace becomes the default.
func SaveKey(ctx context.Context, home, name, token string, entry Entry, makeDefault bool) (Config, error) {
	if err := MakeHome(home); err != nil {
		return Config{}, err
	}
	record, path := jsontext.Of(storedKey{Origin: origin(entry.BaseURL), Token: token}), KeyPath(home, name)
	secrets := keychain.Open(home)
	err := secrets.Set(ctx, account(name), string(record))
	entry.Store = secrets.Backend()
	if exitcode.HasReason(err, keychain.ReasonNoStore) {
		entry.Store, err = PlainFile, writeKeyFile(path, record)
	}
	if err != nil {
		return Config{}, err
	}
	config, err := UpdateConfig(ctx, home, func(config *Config) {
		if config.Workspaces == nil {
			config.Workspaces = map[string]Entry{}
		}
		config.Workspaces[name] = entry
		if makeDefault || config.DefaultWorkspace == "" {
			config.DefaultWorkspace = name
		}
	})
	if err == nil && entry.Store != PlainFile {
		err = removeKeyFile(path) // From a login before there was a keychain.
	}
	return config, err
}

// ForgetKey removes a workspace's key and entry, and the default if it was that.
// erased is false if the key is in a store that this environment does not reach.
func ForgetKey(ctx context.Context, home, name string, entry Entry) (erased bool, err error) {
	erased = true
	if entry.Store != PlainFile {
		secrets := keychain.Open(home)
		if err := secrets.Delete(ctx, account(name)); err != nil {
			return false, err
		}
		// An encrypted file is deleted even without its password.
		erased = secrets.Backend() == entry.Store || secrets.Backend() == keychain.None && entry.Store == keychain.EncryptedFile
	}
	if err := removeKeyFile(KeyPath(home, name)); err != nil {
		return false, err
	}
	_, err = UpdateConfig(ctx, home, func(config *Config) {
		delete(config.Workspaces, name)
		if config.DefaultWorkspace == name {
			config.DefaultWorkspace = ""
		}
	})
	return erased, err
}

// readKey gives out a key only for the origin that it was stored for.
func readKey(ctx context.Context, home string, target Target, store keychain.Backend) (string, error) {
	record, err := readRecord(ctx, home, target.Name, store)
	if err != nil {
		return "", err
	}
	login := "fruxon login --workspace " + shellescape.Quote(target.Name)
	var key storedKey
	if err := json.Unmarshal(record, &key); err != nil && store == PlainFile && record != nil {
		return "", exitcode.New(exitcode.Auth, "key_unreadable", "The key of the workspace %q, in %s, is damaged. Nothing was sent.", target.Name, KeyPath(home, target.Name)).
			WithHint("Run %s --token KEY.", login)
	} else if err != nil || key.Token == "" {
		return "", exitcode.New(exitcode.Auth, "key_lost", "The key of the workspace %q was put in the %s store, and cannot be found now. Nothing was sent.", target.Name, StoreSource(store)).
			WithHint("Set FRUXON_KEYRING as it was then, or run %s --token KEY.", login)
	}
	if !SameOrigin(key.Origin, target.BaseURL) {
		return "", exitcode.New(exitcode.Auth, "key_bound_elsewhere", "The key of the workspace %q is stored for %s, but the address from %s is %s. Nothing was sent.", target.Name, key.Origin, target.BaseURLSource, target.BaseURL).
			WithHint("Go back to the key's address, or run %s --base-url URL --token KEY with a key of the other server.", login)
	}
	return key.Token, nil
}

// readRecord returns nothing for a key that is not there.
func readRecord(ctx context.Context, home, name string, store keychain.Backend) ([]byte, error) {
	if store != PlainFile {
		record, _, err := keychain.Open(home).Get(ctx, account(name))
		return []byte(record), err
	}
	record, err := os.ReadFile(KeyPath(home, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, exitcode.New(exitcode.Auth, "key_unreadable", "Cannot read the key of the workspace %q: %w.", name, err).
			WithHint("Correct the file's owner and permissions.")
	}
	return record, nil
}

func writeKeyFile(path string, record []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		// A new file is 0600, but one that is replaced hands on its mode.
		if err = os.Chmod(path, 0o600); err == nil || errors.Is(err, fs.ErrNotExist) {
			err = atomic.WriteFile(path, bytes.NewReader(record))
		}
	}
	if err != nil {
		return Unwritable(filepath.Dir(path), err)
	}
	return nil
}

func removeKeyFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Unwritable(filepath.Dir(path), err)
	}
	return nil
}
