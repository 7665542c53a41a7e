package keychain

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/99designs/keyring"
	"github.com/natefinch/atomic"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
)

const (
	itemSuffix   = ".jwe"
	lockPatience = 10 * time.Second
)

// fileStore keeps each secret in one encrypted file.
type fileStore struct {
	dir      string
	password string
	lacksCgo bool // It stands in for a Keychain that this build cannot reach.
}

// itemFile hashes the account, which may hold characters, or differ only by a
// case, that a file system does not keep.
func itemFile(account string) string {
	digest := sha256.Sum256([]byte(account))
	return hex.EncodeToString(digest[:]) + itemSuffix
}

func (s fileStore) get(_ context.Context, account string) (string, bool, error) {
	name := itemFile(account)
	if _, err := os.Stat(filepath.Join(s.dir, name)); errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	} else if err != nil {
		return "", false, s.inaccessible(err)
	}
	if s.password == "" {
		return "", false, exitcode.New(exitcode.Auth, ReasonUnavailable, "The encrypted secret store %s is locked.", s.dir).
			WithHint("Set %s to its password.", passwordVariable)
	}
	value, err := s.decrypt(name)
	var unreadable *fs.PathError
	switch {
	case errors.Is(err, keyring.ErrKeyNotFound):
		return "", false, nil
	case errors.As(err, &unreadable):
		return "", false, s.inaccessible(err)
	case err != nil:
		return "", false, s.undecryptable()
	}
	return value, true, nil
}

func (s fileStore) set(ctx context.Context, account, value string) error {
	if s.password == "" && s.lacksCgo {
		return exitcode.New(exitcode.Auth, ReasonNoStore, "There is nowhere to store a secret. %s", NoCgoMessage).WithHint("%s", NoCgoHint)
	}
	if s.password == "" {
		return exitcode.New(exitcode.Auth, ReasonNoStore, "There is nowhere to store a secret: no system keychain is in use, and the encrypted file store has no password.").
			WithHint("Set %s=file and %s, now and whenever the secret is needed.", backendVariable, passwordVariable)
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.checkPassword(); err != nil {
		return err
	}
	name := itemFile(account)
	sealed, err := s.encrypt(name, value)
	if err == nil {
		err = atomic.WriteFile(filepath.Join(s.dir, name), bytes.NewReader(sealed))
	}
	if err != nil {
		return s.inaccessible(err)
	}
	return nil
}

func (s fileStore) delete(_ context.Context, account string) error {
	if err := os.Remove(filepath.Join(s.dir, itemFile(account))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.inaccessible(err)
	}
	return nil
}

func (s fileStore) lock(ctx context.Context) (unlock func(), err error) {
	return filelock.Lock{
		Path: filepath.Join(s.dir, "lock"), Guards: "the secret store " + s.dir, Patience: lockPatience, Code: exitcode.Auth, Reason: ReasonUnavailable, Unusable: s.inaccessible,
	}.Take(ctx)
}

// checkPassword keeps a mistyped password from overwriting a good secret, or
// leaving a store that no one password opens.
func (s fileStore) checkPassword() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return s.inaccessible(err)
	}
	var refusal error
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), itemSuffix) {
			continue
		}
		if _, err := s.decrypt(entry.Name()); err == nil {
			return nil
		} else if !errors.Is(err, keyring.ErrKeyNotFound) {
			refusal = s.undecryptable()
		}
	}
	return refusal
}

func (s fileStore) decrypt(name string) (string, error) {
	ring, err := s.ring(s.dir)
	if err != nil {
		return "", err
	}
	item, err := ring.Get(name)
	return string(item.Data), err
}

// encrypt has the library write to a scratch folder, as it writes in place and
// a reader could otherwise see half a file.
func (s fileStore) encrypt(name, value string) ([]byte, error) {
	scratch, err := os.MkdirTemp(s.dir, "scratch")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	ring, err := s.ring(scratch)
	if err != nil {
		return nil, err
	}
	if err := ring.Set(keyring.Item{Key: name, Data: []byte(value)}); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(scratch, name))
}

func (s fileStore) ring(dir string) (keyring.Keyring, error) {
	return keyring.Open(keyring.Config{
		AllowedBackends:  []keyring.BackendType{keyring.FileBackend},
		FileDir:          dir,
		FilePasswordFunc: keyring.FixedStringPrompt(s.password),
	})
}

func (s fileStore) inaccessible(err error) error {
	return exitcode.New(exitcode.Auth, ReasonUnavailable, "Cannot use the encrypted secret store %s: %w", s.dir, err).
		WithHint("Check the folder's permissions and free space, or set FRUXON_HOME to another folder.")
}

func (s fileStore) undecryptable() error {
	return exitcode.New(exitcode.Auth, ReasonUnavailable, "The secret store %s does not decrypt: the password is wrong, or a file is damaged.", s.dir).
		WithHint("Correct %s. If it is lost, move that folder away and store the secrets again.", passwordVariable)
}
