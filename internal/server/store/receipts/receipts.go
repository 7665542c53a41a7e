// Package receipts remembers the answers to writes, so that one that is sent
// again under the same key is not made again.
package receipts

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/lazy"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// lifetime is how long a key is remembered, from its claim and again from its answer.
const lifetime = 24 * time.Hour

// shownOnce finds a secret of which the database may hold no copy.
var shownOnce = lazy.Regexp(`(?i)"(token|webhook_?key|signing_?secret)"\s*:\s*"[^"]`)

// Store keeps receipts, apart for each API key.
type Store struct{ DB *db.DB }

type answer struct {
	Body    json.RawMessage `json:"body,omitempty"`
	Failure *exitcode.Error `json:"failure,omitempty"`
	// Unfinished is the run that went on after the failure.
	Unfinished *api.Unfinished `json:"unfinished,omitempty"`
}

// Keep stores the answer to a write.
type Keep func(json.RawMessage, error)

// Once calls write unless key has been used, and then gives the first answer.
func (s Store) Once(ctx context.Context, who api.Principal, key string, request []byte, write func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	keep, body, err := s.Claim(ctx, who, key, request)
	if keep != nil {
		// A caller that has gone will be back for the answer.
		body, err = write(context.WithoutCancel(ctx))
		keep(body, err)
	}
	return body, err
}

// Claim gives a Keep to the one request that may go ahead, and the first answer to any other.
// A claim is never taken over: its process may have died after making the change.
func (s Store) Claim(ctx context.Context, who api.Principal, key string, request []byte) (Keep, json.RawMessage, error) {
	ctx = context.WithoutCancel(ctx)
	id := sign(key, nil)
	earlier, err := s.claim(ctx, who, id, sign(key, request))
	switch {
	case db.DoubtOf(err) != nil:
		if earlier == nil {
			go s.freeIfClaimed(ctx, who, id, db.DoubtOf(err))
		}
		return nil, nil, db.Unavailable()
	case err != nil:
		return nil, nil, err
	case earlier != nil && earlier.Unfinished != nil:
		return nil, nil, earlier.Failure.WithCause(earlier.Unfinished)
	case earlier != nil && earlier.Failure != nil:
		return nil, nil, earlier.Failure
	case earlier != nil:
		return nil, earlier.Body, nil
	}
	return func(body json.RawMessage, err error) {
		switch {
		case api.UnfinishedOf(err) != nil:
			go s.keepUnfinished(ctx, who, id, err)
		case exitcode.HasReason(err, db.ReasonUnavailable) && exitcode.From(err).Retryable:
			s.free(ctx, who, id)
		default:
			s.store(ctx, who, id, keepable(body, err))
		}
	}, nil, nil
}

// claim returns no answer and no error to the one request that may go ahead.
func (s Store) claim(ctx context.Context, who api.Principal, id, fingerprint string) (earlier *answer, err error) {
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		earlier = nil
		if _, err := tx.ExecContext(ctx, "DELETE FROM receipts WHERE expires_at < $1", db.Now()); err != nil {
			return err
		}
		claimed, err := db.Changed(ctx, tx, "INSERT INTO receipts (workspace, key_id, id, fingerprint, expires_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
			who.Workspace, who.KeyID, id, fingerprint, db.Now()+lifetime.Milliseconds())
		if err != nil || claimed {
			return err
		}
		var first string
		err = tx.QueryRowContext(ctx, "SELECT fingerprint, answer FROM receipts WHERE workspace = $1 AND key_id = $2 AND id = $3", who.Workspace, who.KeyID, id).
			Scan(&first, db.JSON(&earlier))
		switch {
		case err != nil:
			return err
		case first != fingerprint:
			return exitcode.New(exitcode.Validation, "idempotency_key_reused", "This Idempotency-Key was used for another request.").WithHint("Give each write a key of its own.")
		case earlier == nil:
			return exitcode.New(exitcode.Conflict, "request_in_progress", "The first request with this Idempotency-Key has not ended.").
				WithHint("It is still running, or its server stopped.").AsRetryable()
		}
		return nil
	})
	return earlier, err
}

func keepable(body json.RawMessage, err error) answer {
	switch {
	case err != nil:
		return answer{Failure: exitcode.From(err)}
	case shownOnce().Match(body):
		return answer{Failure: exitcode.New(exitcode.Conflict, "already_done", "This was done, but its answer held a secret that is shown only once.").
			WithHint("Do not repeat it. Find what it made, and rotate that for a new secret.")}
	}
	return answer{Body: body}
}

// sign hashes under the key, which is not stored, so that no secret in a request can be guessed from its row.
func sign(key string, data []byte) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}
