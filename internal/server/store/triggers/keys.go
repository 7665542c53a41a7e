package triggers

import (
	"context"
	"crypto/rand"
	"crypto/subtle"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// A key is random, so a fast hash is enough.
func newKey() (key, hash string) {
	key = "fxwh_" + rand.Text()
	return key, digest(key)
}

// RotateKey gives a webhook a new key. The old one stops working at once.
func (s Store) RotateKey(ctx context.Context, who api.Principal, ref api.TriggerRef) (api.Trigger, error) {
	found, err := s.Get(ctx, who, ref)
	if err != nil {
		return found, err
	}
	if found.Kind != api.WebhookTrigger {
		return found, exitcode.New(exitcode.Validation, "not_a_webhook", "The trigger %q has no key.", found.DisplayName).WithHint("Only a WEBHOOK trigger has one.")
	}
	var hash string
	found.WebhookKey, hash = newKey()
	_, err = s.DB.ExecContext(ctx, "UPDATE triggers SET key_hash = $3 WHERE workspace = $1 AND id = $2", who.Workspace, found.ID, hash)
	return found, err
}

// Unlock returns the webhook that a key opens. A wrong key and a wrong id fail alike.
func (s Store) Unlock(ctx context.Context, workspace, id, key string) (api.Trigger, error) {
	var stored string
	if parsed, err := uuid.Parse(id); err == nil {
		stored, err = db.Single[string](s.DB.QueryRowContext(ctx, "SELECT key_hash FROM triggers WHERE workspace = $1 AND id = $2", workspace, parsed.String()))
		if err != nil && !db.Missing(err) {
			return api.Trigger{}, err
		}
	}
	if subtle.ConstantTimeCompare([]byte(stored), []byte(digest(key))) != 1 {
		return api.Trigger{}, exitcode.New(exitcode.Auth, "invalid_webhook_key", "No webhook has this id and key.").WithHint("fruxon triggers update TRIGGER --rotate-key makes a new key.")
	}
	return s.Get(ctx, api.Principal{Workspace: workspace}, api.TriggerRef{Trigger: id})
}
