package keys

import (
	"cmp"
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// usePrecision keeps a busy key from costing a write for each request.
const usePrecision = time.Minute

// Authenticate says whose secret this is. Nothing is cached, so a revocation holds at once on every replica.
func (s Store) Authenticate(ctx context.Context, token string) (api.Principal, error) {
	var workspace string
	key, err := scanKey(s.DB.QueryRowContext(ctx, "SELECT "+columns+", workspace FROM api_keys WHERE secret_hash = $1", digest(token)), &workspace)
	switch {
	case db.Missing(err):
		return api.Principal{}, refusal("unknown_key", "This server does not know the key.")
	case err != nil:
		return api.Principal{}, err
	case key.RevokedAt != nil:
		return api.Principal{}, refusal("key_revoked", "The key has been revoked.")
	case expired(key):
		return api.Principal{}, refusal("key_expired", "The key has expired.")
	}
	if stale := db.Now() - usePrecision.Milliseconds(); key.LastUsedAt == nil || *key.LastUsedAt < stale {
		// The time of last use is not worth failing a request for.
		_ = s.DB.Write(ctx, func(tx db.Querier) error {
			_, err := tx.ExecContext(ctx, "UPDATE api_keys SET last_used_at = $1 WHERE workspace = $2 AND id = $3 AND last_used_at < $4", db.Now(), workspace, key.ID, stale)
			return err
		})
	}
	return api.Principal{
		Workspace: workspace, KeyID: key.ID, User: key.User, Scopes: key.Scopes, Admin: key.Preset == api.AdminPreset, SelfOnly: key.SelfOnly,
	}, nil
}

func refusal(reason, message string) error {
	return exitcode.New(exitcode.Auth, reason, "%s", message).WithHint("Ask an admin for a new key, then run `fruxon login`.")
}

// Current returns the caller's own key.
func (s Store) Current(ctx context.Context, who api.Principal, _ api.None) (api.Key, error) {
	return s.get(ctx, who.Workspace, who.KeyID)
}

// Identify says who the caller is. The owner of a state folder has no key.
func (s Store) Identify(ctx context.Context, who api.Principal, _ api.None) (api.Identity, error) {
	identity := api.Identity{AuthenticationSource: "LOCAL", TenantID: cmp.Or(who.Name, who.Workspace), UserID: who.User}
	if who.KeyID == "" {
		identity.Scopes, _ = api.PresetScopes(api.AdminPreset)
		return identity, nil
	}
	key, err := s.get(ctx, who.Workspace, who.KeyID)
	identity.AuthenticationSource, identity.TokenName, identity.Scopes, identity.TokenExpiresAt = "TOKEN", key.Name, key.Scopes, key.ExpiresAt
	return identity, err
}

// Started reports whether the caller's user started a run.
func (s Store) Started(ctx context.Context, who api.Principal, run api.RecordRef) (bool, error) {
	count, err := db.Single[int](s.DB.QueryRowContext(ctx, "SELECT COUNT(*) FROM runs WHERE workspace = $1 AND id = $2 AND started_by = $3", who.Workspace, run.Record, who.User))
	return count > 0, err
}
