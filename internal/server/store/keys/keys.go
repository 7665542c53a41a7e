// Package keys stores who may call a workspace, and the logins that wait for a key.
package keys

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const (
	secretPrefix = "fx_pat_"
	maxNameBytes = 200
	maxDays      = 36500
	day          = 24 * time.Hour
	columns      = "content, revoked_at, last_used_at"
)

// Store holds every workspace's keys.
type Store struct{ DB *db.DB }

// digest needs no salt or stretching, as every secret is long and random.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func scanKey(row db.Row, more ...any) (key api.Key, err error) {
	var revoked, used int64
	err = row.Scan(append([]any{db.JSON(&key), &revoked, &used}, more...)...)
	if revoked != 0 {
		key.RevokedAt = &revoked
	}
	if used != 0 {
		key.LastUsedAt = &used
	}
	return key, err
}

func expired(key api.Key) bool { return key.ExpiresAt != nil && *key.ExpiresAt <= db.Now() }

// validUser leaves out commas and spaces, which part the users of an allowlist.
func validUser(user string) bool {
	return user != "" && len(user) <= maxNameBytes && !strings.ContainsFunc(user, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@+", r)
	})
}

// describe checks a request for a key, and returns the key that it would make.
func describe(who api.Principal, wanted api.NewKey) (api.Key, error) {
	key := api.Key{ID: uuid.NewString(), Name: wanted.Name, Type: "USER", Preset: wanted.Preset, User: cmp.Or(wanted.User, who.User), CreatedBy: who.User, CreatedAt: db.Now()}
	switch days := wanted.ExpirationDays; {
	case !who.Admin:
		return key, exitcode.New(exitcode.Auth, "missing_scope", "Only an admin makes keys.").WithHint("Ask an admin for one.")
	case strings.TrimSpace(key.Name) == "" || len(key.Name) > maxNameBytes:
		return key, exitcode.New(exitcode.Validation, "invalid_key_name", "A key needs a name of 1 to %d bytes.", maxNameBytes).WithHint("Name it after what will use it.")
	case !validUser(key.User):
		return key, exitcode.New(exitcode.Validation, "invalid_user", "%q is not a valid user.", key.User).WithHint("Use letters, digits and . _ - @ + only.")
	case wanted.SelfOnly && (wanted.Preset == api.AdminPreset || slices.Contains(wanted.Scopes, api.ManageKeys)):
		return key, exitcode.New(exitcode.Validation, "invalid_self_only", "An admin key cannot be self-only, as it can make other keys.").
			WithHint("Choose the preset runner.")
	case days != nil && (*days < 1 || *days > maxDays):
		return key, exitcode.New(exitcode.Validation, "invalid_expiry", "A key lasts from 1 to %d days.", maxDays).WithHint("Leave the days out for a key that never expires.")
	case days != nil:
		end := key.CreatedAt + int64(*days)*day.Milliseconds()
		key.ExpiresAt = &end
	}
	var err error
	key.SelfOnly = wanted.SelfOnly
	key.Scopes, err = expand(wanted.Preset, wanted.Scopes)
	return key, err
}

func mint(ctx context.Context, tx db.Querier, workspace string, key api.Key) (api.MintedKey, error) {
	token := secretPrefix + rand.Text() + rand.Text()
	key.KeyPrefix = token[:len(secretPrefix)+6]
	_, err := tx.ExecContext(ctx, "INSERT INTO api_keys VALUES ($1, $2, $3, $4, $5, 0, 0)", workspace, key.ID, digest(token), db.JSON(key), key.CreatedAt)
	return api.MintedKey{Key: key, Token: token}, err
}

// Bootstrap makes an admin key, for whoever can open the database.
func (s Store) Bootstrap(ctx context.Context, workspace, user string) (api.MintedKey, error) {
	return s.Create(ctx, api.Principal{Workspace: workspace, User: user, Admin: true}, api.KeyPayload{Body: api.NewKey{Name: "bootstrap", Preset: api.AdminPreset}})
}

// Create makes a key.
func (s Store) Create(ctx context.Context, who api.Principal, request api.KeyPayload) (minted api.MintedKey, err error) {
	key, err := describe(who, request.Body)
	if err != nil {
		return minted, err
	}
	err = s.DB.WriteDurably(ctx, func(tx db.Querier) (err error) {
		minted, err = mint(ctx, tx, who.Workspace, key)
		return err
	})
	return minted, err
}

// List returns a workspace's keys, revoked ones too, oldest first.
func (s Store) List(ctx context.Context, who api.Principal, _ api.None) ([]api.Key, error) {
	found, err := db.All(ctx, s.DB, func(row db.Row) (api.Key, error) { return scanKey(row) },
		"SELECT "+columns+" FROM api_keys WHERE workspace = $1 ORDER BY created_at, id", who.Workspace)
	return append([]api.Key{}, found...), err
}

func (s Store) get(ctx context.Context, workspace, id string) (api.Key, error) {
	key, err := scanKey(s.DB.QueryRowContext(ctx, "SELECT "+columns+" FROM api_keys WHERE workspace = $1 AND id = $2", workspace, id))
	if db.Missing(err) {
		err = exitcode.New(exitcode.NotFound, "key_not_found", "There is no key %q.", id).WithHint("Run `fruxon keys list` for the ids.")
	}
	return key, err
}

func revoke(ctx context.Context, tx db.Querier, workspace, id string) (bool, error) {
	return db.Changed(ctx, tx, "UPDATE api_keys SET revoked_at = $1 WHERE workspace = $2 AND id = $3 AND revoked_at = 0", db.Now(), workspace, id)
}

// Rotate revokes a key and makes its successor, in one step.
func (s Store) Rotate(ctx context.Context, who api.Principal, request api.KeyRotation) (minted api.MintedKey, err error) {
	old, err := s.get(ctx, who.Workspace, request.Key)
	if err != nil {
		return minted, err
	}
	key, err := describe(who, inherit(request.Body, old))
	if err != nil {
		return minted, err
	}
	err = s.DB.WriteDurably(ctx, func(tx db.Querier) error {
		revoked, err := revoke(ctx, tx, who.Workspace, old.ID)
		if err != nil {
			return err
		}
		if !revoked {
			return exitcode.New(exitcode.Conflict, "key_revoked", "The key %s has been revoked or rotated already.", old.ID).WithHint("Run `fruxon keys create` for a new one.")
		}
		minted, err = mint(ctx, tx, who.Workspace, key)
		return err
	})
	return minted, err
}

func inherit(wanted api.NewKey, old api.Key) api.NewKey {
	wanted.Name, wanted.User = cmp.Or(wanted.Name, old.Name), cmp.Or(wanted.User, old.User)
	wanted.SelfOnly = wanted.SelfOnly || old.SelfOnly
	if wanted.Preset == "" && len(wanted.Scopes) == 0 {
		wanted.Preset, wanted.Scopes = old.Preset, slices.Clone(old.Scopes)
	}
	if wanted.ExpirationDays == nil && old.ExpiresAt != nil {
		days := int((*old.ExpiresAt - old.CreatedAt) / day.Milliseconds())
		wanted.ExpirationDays = &days
	}
	return wanted
}

// Delete revokes a key for good. Its row stays, to show who held it.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.KeyRef) (api.None, error) {
	if _, err := s.get(ctx, who.Workspace, ref.Key); err != nil {
		return api.None{}, err
	}
	return api.None{}, s.DB.WriteDurably(ctx, func(tx db.Querier) error {
		_, err := revoke(ctx, tx, who.Workspace, ref.Key)
		return err
	})
}
