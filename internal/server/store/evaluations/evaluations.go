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
	HeartbeatEvery = time.Second
	abandonedAfter = 30 * time.Second
)

// Store holds every workspace's.
type Store struct{ DB *db.DB }

// Create keeps a new evaluation.
func (s Store) Create(ctx context.Context, who api.Principal, e api.Evaluation) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		_, err := tx.ExecContext(ctx, "INSERT INTO evaluations (workspace, id, agent, status, report, started_at, alive_at) VALUES ($1, $2, $3, $4, $5, $6, $6)",
			who.Workspace, e.ID, e.AgentID, e.Status, db.JSON(e), e.StartedAt)
		return err
	})
}

// Save renews the heartbeat and keeps the report, with any new samples. An ended evaluation stays as it is.
func (s Store) Save(ctx context.Context, who api.Principal, e api.Evaluation, samples ...api.EvaluatedSample) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		open, err := db.Changed(ctx, tx, "UPDATE evaluations SET status = $1, report = $2, alive_at = $3 WHERE workspace = $4 AND id = $5 AND status = $6",
			e.Status, db.JSON(e), db.Now(), who.Workspace, e.ID, api.InProgress)
		if err != nil {
			return err
		}
		if !open {
			return abandoned()
		}
		for _, sample := range samples {
			if _, err := tx.ExecContext(ctx, "INSERT INTO evaluated_samples (workspace, evaluation, sample_index, worse, result) VALUES ($1, $2, $3, $4, $5)",
				who.Workspace, e.ID, sample.SampleIndex, sample.Worse, db.JSON(sample)); err != nil {
				return err
			}
		}
		return nil
	})
}

func abandoned() *exitcode.Error {
	return exitcode.New(exitcode.Server, "evaluation_abandoned", "The process that ran the evaluation stopped before its end.").WithHint("Start it again.")
}

func (s Store) failAbandoned(ctx context.Context, who api.Principal, agent string) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		_, err := tx.ExecContext(ctx, "UPDATE evaluations SET status = $1 WHERE workspace = $2 AND agent = $3 AND status = $4 AND alive_at < $5",
			api.Failed, who.Workspace, agent, api.InProgress, db.Now()-abandonedAfter.Milliseconds())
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
	found, err := db.All(ctx, s.DB, scan, selectEvaluation+" WHERE workspace = $1 AND agent = $2 AND (started_at, id) < ($3, $4) ORDER BY started_at DESC, id DESC LIMIT $5",
		who.Workspace, query.Agent, before.Time, before.ID, query.Size()+1)
	return api.NewPage(found, query.Paging, func(last api.Evaluation) string { return db.Cursor{Time: last.StartedAt, ID: last.ID}.Token() }), err
}

// Samples returns the scored samples, in the dataset's order.
func (s Store) Samples(ctx context.Context, who api.Principal, query api.EvaluatedSampleQuery) (api.Page[api.EvaluatedSample], error) {
	if _, err := s.Get(ctx, who, query.EvaluationRef); err != nil {
		return api.Page[api.EvaluatedSample]{}, err
	}
	from, _ := strconv.ParseInt(query.PageToken, 10, 64) // With no token, the first page.
	found, err := db.All(ctx, s.DB, func(row db.Row) (sample api.EvaluatedSample, err error) {
		err = row.Scan(db.JSON(&sample))
		return sample, err
	}, "SELECT result FROM evaluated_samples WHERE workspace = $1 AND evaluation = $2 AND sample_index >= $3 AND (worse OR $4) ORDER BY sample_index LIMIT $5",
		who.Workspace, query.Evaluation, from, !query.Worse, query.Size()+1)
	return api.NewPage(found, query.Paging, func(last api.EvaluatedSample) string { return strconv.Itoa(last.SampleIndex + 1) }), err
}
