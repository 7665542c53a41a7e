// Package evaluations stores evaluations and the results of their samples.
package evaluations

import (
	"context"
	"strconv"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const (
	// HeartbeatEvery is how often a running evaluation must be saved.
	HeartbeatEvery = 500 * time.Millisecond
	abandonedAfter = 30 * time.Second
)

// Store holds every workspace's.
type Store struct {
	DB *db.DB
	// Served says that this process claims what another server has left, so that a reader need not give it up.
	Served bool
}

// Create keeps a new evaluation that only this process will run.
func (s Store) Create(ctx context.Context, who api.Principal, e api.Evaluation) (Lease, error) {
	err := s.DB.Write(ctx, func(tx db.Querier) error { return insert(ctx, tx, who, e, false) })
	return Lease{Workspace: who.Workspace, ID: e.ID}, err
}

func insert(ctx context.Context, tx db.Querier, who api.Principal, e api.Evaluation, offered bool) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO evaluations (workspace, id, agent, status, report, started_at, alive_at, offered)
		VALUES ($1, $2, $3, $4, $5, $6, $6, $7)`, who.Workspace, e.ID, e.AgentID, e.Status, db.JSON(e), e.StartedAt, offered)
	return err
}

// Save renews the heartbeat and keeps the report, with any new samples. It fails once the evaluation has ended, or the lease has.
func (s Store) Save(ctx context.Context, lease Lease, e api.Evaluation, samples ...api.EvaluatedSample) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		held, err := db.Changed(ctx, tx, `UPDATE evaluations SET status = $1, report = $2, alive_at = $3,
				rescues = CASE WHEN $8 THEN 0 ELSE rescues END
			WHERE workspace = $4 AND id = $5 AND status = $6 AND epoch = $7`,
			e.Status, db.JSON(e), db.Now(), lease.Workspace, lease.ID, api.InProgress, lease.epoch, len(samples) > 0)
		if err != nil {
			return err
		}
		if !held {
			return abandoned()
		}
		for _, sample := range samples {
			_, err := tx.ExecContext(ctx, "INSERT INTO evaluated_samples VALUES ($1, $2, $3, $4, $5)",
				lease.Workspace, lease.ID, sample.SampleIndex, sample.Worse, db.JSON(sample))
			if err != nil {
				return err
			}
		}
		if e.Status == api.InProgress {
			return nil
		}
		return dropPlan(ctx, tx, lease)
	})
}

func abandoned() *exitcode.Error {
	return exitcode.New(exitcode.Server, "evaluation_abandoned", "The process that ran the evaluation stopped before its end.").WithHint("Start it again.")
}

func (s Store) failAbandoned(ctx context.Context, who api.Principal, agent string) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		_, err := tx.ExecContext(ctx, `UPDATE evaluations SET status = $1 WHERE workspace = $2 AND agent = $3 AND status = $4 AND alive_at < $5
			AND NOT ($6 AND id IN (SELECT evaluation FROM evaluation_plans WHERE workspace = $2))`,
			api.Failed, who.Workspace, agent, api.InProgress, db.Now()-abandonedAfter.Milliseconds(), s.Served)
		return err
	})
}

const selectEvaluation = "SELECT report, status, alive_at FROM evaluations"

func scan(row db.Row) (e api.Evaluation, err error) {
	var status api.RunStatus
	var alive int64
	if err = row.Scan(db.JSON(&e), &status, &alive); err == nil && status != e.Status {
		e.Status, e.Error, e.ErrorMessage, e.CompletedAt = status, abandoned(), abandoned().Message, &alive
	}
	return e, err
}

// Get returns one evaluation.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.EvaluationRef) (api.Evaluation, error) {
	if err := s.failAbandoned(ctx, who, ref.Agent); err != nil {
		return api.Evaluation{}, err
	}
	e, err := scan(s.DB.QueryRowContext(ctx, selectEvaluation+" WHERE workspace = $1 AND agent = $2 AND id = $3", who.Workspace, ref.Agent, ref.Evaluation))
	if db.Missing(err) {
		err = exitcode.New(exitcode.NotFound, "evaluation_not_found", "%s has no evaluation %q.", ref.Agent, ref.Evaluation).WithHint("Run fruxon agents evaluations list %s.", ref.Agent)
	}
	return e, err
}

// List returns an agent's evaluations, newest first.
func (s Store) List(ctx context.Context, who api.Principal, query api.EvaluationQuery) (api.Page[api.Evaluation], error) {
	if err := s.failAbandoned(ctx, who, query.Agent); err != nil {
		return api.Page[api.Evaluation]{}, err
	}
	before := db.ParseCursor(query.PageToken)
	found := []api.Evaluation{}
	// The candidate is inside the report, so batches are read until a page of them match.
	for more := true; more && len(found) <= query.Size(); {
		batch, err := db.All(ctx, s.DB, scan,
			selectEvaluation+" WHERE workspace = $1 AND agent = $2 AND (started_at, id) < ($3, $4) ORDER BY started_at DESC, id DESC LIMIT $5",
			who.Workspace, query.Agent, before.Time, before.ID, query.Size()+1)
		if err != nil {
			return api.Page[api.Evaluation]{}, err
		}
		for _, e := range batch {
			if before = (db.Cursor{Time: e.StartedAt, ID: e.ID}); query.Matches(e) && len(found) <= query.Size() {
				found = append(found, e)
			}
		}
		more = len(batch) > query.Size()
	}
	return api.NewPage(found, query.Paging, func(last api.Evaluation) string { return db.Cursor{Time: last.StartedAt, ID: last.ID}.Token() }), nil
}

// Samples returns the scored samples, in the dataset's order.
func (s Store) Samples(ctx context.Context, who api.Principal, query api.EvaluatedSampleQuery) (api.Page[api.EvaluatedSample], error) {
	if _, err := s.Get(ctx, who, query.EvaluationRef); err != nil {
		return api.Page[api.EvaluatedSample]{}, err
	}
	from, _ := strconv.ParseInt(query.PageToken, 10, 64) // With no token, the first page.
	found, err := db.All(ctx, s.DB, scanSample,
		"SELECT result FROM evaluated_samples WHERE workspace = $1 AND evaluation = $2 AND sample_index >= $3 AND (worse OR $4) ORDER BY sample_index LIMIT $5",
		who.Workspace, query.Evaluation, from, !query.Worse, query.Size()+1)
	return api.NewPage(found, query.Paging, func(last api.EvaluatedSample) string { return strconv.Itoa(last.SampleIndex + 1) }), err
}

func scanSample(row db.Row) (sample api.EvaluatedSample, err error) {
	err = row.Scan(db.JSON(&sample))
	return sample, err
}
