package receipts

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// surely makes a change to a receipt, now or when the database is back, so that no outage leaves a claim standing.
// Should it fail in another way, the claim stands, and the caller still gets the answer.
func (s Store) surely(ctx context.Context, statement string, args ...any) {
	_, err := s.DB.ExecContext(ctx, statement, args...)
	if !exitcode.HasReason(err, db.ReasonUnavailable) {
		return
	}
	go func() {
		if doubt := db.DoubtOf(err); doubt != nil {
			if landed, err := doubt.Landed(ctx); landed || err != nil {
				return
			}
		}
		_, _ = s.DB.ExecContext(db.Outlasting(ctx), statement, args...)
	}()
}

// free lets the next request with this key go ahead.
func (s Store) free(ctx context.Context, who api.Principal, id string) {
	s.surely(ctx, "DELETE FROM receipts WHERE workspace = $1 AND key_id = $2 AND id = $3", who.Workspace, who.KeyID, id)
}

// freeIfClaimed takes back a claim whose commit was not answered, as its request has gone no further.
func (s Store) freeIfClaimed(ctx context.Context, who api.Principal, id string, claim *db.Doubt) {
	if landed, _ := claim.Landed(ctx); landed { // It fails only when this process stops.
		s.free(ctx, who, id)
	}
}

// keepUnfinished has a repeat follow the run that an outage took from its caller, if that was ever recorded.
func (s Store) keepUnfinished(ctx context.Context, who api.Principal, id string, failure error) {
	run := api.UnfinishedOf(failure)
	if start := db.DoubtOf(run); start != nil {
		if landed, err := start.Landed(ctx); err == nil && !landed {
			s.free(ctx, who, id)
			return
		}
	}
	kept := *exitcode.From(failure)
	kept.Retryable = false // The key is spent: no repeat may start the run again.
	s.store(ctx, who, id, answer{Failure: &kept, Unfinished: run})
}

func (s Store) store(ctx context.Context, who api.Principal, id string, kept answer) {
	s.surely(ctx, "UPDATE receipts SET answer = $4, expires_at = $5 WHERE workspace = $1 AND key_id = $2 AND id = $3",
		who.Workspace, who.KeyID, id, db.JSON(kept), db.Now()+lifetime.Milliseconds())
}
