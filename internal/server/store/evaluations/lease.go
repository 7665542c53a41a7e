package evaluations

import (
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// MaxRescues keeps a sample that kills its server from killing one after another for ever.
const MaxRescues = 3

// Lease is the right to save an evaluation. It holds until another process claims that evaluation.
type Lease struct {
	Workspace, ID string
	epoch         int64
}

// Offer keeps a new evaluation with its plan, for any server to claim.
func (s Store) Offer(ctx context.Context, who api.Principal, e api.Evaluation, plan any) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		if err := insert(ctx, tx, who, e, true); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO evaluation_plans VALUES ($1, $2, $3)", who.Workspace, e.ID, db.JSON(plan))
		return err
	})
}

// Release offers an unfinished evaluation to the next server.
func (s Store) Release(ctx context.Context, lease Lease) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		_, err := tx.ExecContext(ctx, "UPDATE evaluations SET offered = TRUE, epoch = epoch + 1 WHERE workspace = $1 AND id = $2 AND epoch = $3",
			lease.Workspace, lease.ID, lease.epoch)
		return err
	})
}

// Claim takes the evaluations of every workspace that are offered, or have had no heartbeat for limit.
// Each goes to one caller. It returns the leases that it won, also when a later claim fails.
func (s Store) Claim(ctx context.Context, limit time.Duration) ([]Lease, error) {
	stale := s.DB.StaleBefore(limit)
	free, err := db.All(ctx, s.DB, func(row db.Row) (lease Lease, err error) {
		err = row.Scan(&lease.Workspace, &lease.ID, &lease.epoch)
		return lease, err
	}, `SELECT workspace, evaluation, (SELECT epoch FROM evaluations e WHERE e.workspace = p.workspace AND e.id = p.evaluation)
		FROM evaluation_plans p WHERE EXISTS (SELECT 1 FROM evaluations e
			WHERE e.workspace = p.workspace AND e.id = p.evaluation AND (offered OR alive_at < $1))`, stale)
	if err != nil {
		return nil, err
	}
	var won []Lease
	for _, lease := range free {
		taken, err := s.take(ctx, lease, stale)
		if err != nil {
			return won, err
		}
		if taken {
			lease.epoch++
			won = append(won, lease)
		}
	}
	return won, nil
}

// take ends a lease, unless its holder has woken or another server was first. It reports whether the evaluation is to go on.
func (s Store) take(ctx context.Context, old Lease, stale int64) (taken bool, err error) {
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		var status api.RunStatus
		err := tx.QueryRowContext(ctx, `UPDATE evaluations SET epoch = epoch + 1, offered = FALSE, alive_at = $4,
				rescues = CASE WHEN offered THEN rescues ELSE rescues + 1 END,
				status = CASE WHEN offered OR rescues < $6 THEN status ELSE $7 END
			WHERE workspace = $1 AND id = $2 AND epoch = $3 AND (offered OR alive_at < $5) RETURNING status`,
			old.Workspace, old.ID, old.epoch, db.Now(), stale, MaxRescues, api.Failed).Scan(&status)
		taken = status == api.InProgress
		if db.Missing(err) {
			return nil
		}
		if err != nil || taken {
			return err
		}
		return dropPlan(ctx, tx, old)
	})
	return taken, err
}

func dropPlan(ctx context.Context, tx db.Querier, lease Lease) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM evaluation_plans WHERE workspace = $1 AND evaluation = $2", lease.Workspace, lease.ID)
	return err
}

// Load reads a claimed evaluation's plan into plan, and returns its report and finished samples.
func (s Store) Load(ctx context.Context, lease Lease, plan any) (report api.Evaluation, finished []api.EvaluatedSample, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT report, plan FROM evaluations e
		JOIN evaluation_plans p ON p.workspace = e.workspace AND p.evaluation = e.id WHERE e.workspace = $1 AND e.id = $2`,
		lease.Workspace, lease.ID).Scan(db.JSON(&report), db.JSON(plan))
	if err != nil {
		return report, nil, err
	}
	finished, err = db.All(ctx, s.DB, scanSample,
		"SELECT result FROM evaluated_samples WHERE workspace = $1 AND evaluation = $2", lease.Workspace, lease.ID)
	return report, finished, err
}
