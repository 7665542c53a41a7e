package evaluation

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/evaluations"
)

// claimEvery is how soon a server notices an evaluation that another has left.
const claimEvery = time.Second

// storedPlan pins an evaluation to what it began with. Its JSON is a storage format.
type storedPlan struct {
	Starter   api.Principal   `json:"starter"`
	Parallel  int             `json:"parallel"`
	Candidate json.RawMessage `json:"candidate"`
	Base      json.RawMessage `json:"base,omitempty"`
	Samples   []api.Sample    `json:"samples"`
	Metrics   []api.Metric    `json:"metrics"`
}

// offer leaves an evaluation for a server's Work to take.
func (s Service) offer(ctx context.Context, who api.Principal, plan *evaluationPlan, parallel int) error {
	stored := storedPlan{
		Starter: who, Parallel: parallel, Candidate: plan.candidate.request.Body, Samples: plan.samples,
		Metrics: plan.metrics,
	}
	if plan.base != nil {
		stored.Base = plan.base.request.Body
	}
	if err := s.Stores.Evaluations.Offer(ctx, who, plan.report, stored); err != nil {
		return err
	}
	select {
	case s.Offered <- struct{}{}:
	default:
	}
	return nil
}

// Work runs the evaluations that are new, were handed on, or have had no heartbeat for limit.
// When ctx ends, it hands on those that it holds, and returns.
func (s Service) Work(ctx context.Context, limit time.Duration, logger *slog.Logger) {
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		leases, err := s.Stores.Evaluations.Claim(ctx, limit)
		if err != nil && ctx.Err() == nil {
			logger.Error("cannot claim evaluations", "error", err)
		}
		for _, lease := range leases {
			running.Go(func() {
				// One whose end cannot be stored is claimed again once its lease is stale.
				if err := exitcode.Catch(func() error { return s.takeUp(ctx, lease) }); err != nil {
					logger.Error("an evaluation stopped", "evaluation", lease.ID, "error", err)
				}
			})
		}
		select {
		case <-ctx.Done():
		case <-s.Offered:
		case <-time.After(claimEvery):
		}
	}
}

// takeUp runs the samples that a claimed evaluation has left. The door is asked as each of their runs starts.
func (s Service) takeUp(ctx context.Context, lease evaluations.Lease) error {
	lasting := context.WithoutCancel(ctx)
	var stored storedPlan
	report, finished, err := s.Stores.Evaluations.Load(lasting, lease, &stored)
	if err != nil {
		return err
	}
	plan := &evaluationPlan{report: report, samples: stored.Samples, metrics: stored.Metrics}
	e := &evaluation{evaluationPlan: plan, service: s, who: stored.Starter, lease: lease, scored: finished}
	if err := plan.restoreContenders(stored); err != nil {
		return e.end(err)
	}
	err = s.checkKey(lasting, stored.Starter)
	if exitcode.Is(err, exitcode.Auth) {
		return e.end(err)
	}
	if err != nil {
		return err
	}
	fault := e.runSamples(ctx, stored.Parallel)
	if ctx.Err() != nil {
		return s.Stores.Evaluations.Release(lasting, lease)
	}
	return e.end(fault)
}

func (p *evaluationPlan) restoreContenders(stored storedPlan) (err error) {
	ref := api.RevisionRef{Agent: p.report.AgentID, Revision: p.report.CandidateRevision}
	p.candidate, err = newContender(store.Version{Ref: ref, Body: stored.Candidate, Source: p.report.CandidateSource})
	if err != nil || stored.Base == nil {
		return err
	}
	ref.Revision = p.report.DeployedRevision
	base, err := newContender(store.Version{Ref: ref, Body: stored.Base, Source: api.FromRevision})
	p.base = &base
	return err
}

func newContender(version store.Version) (contender, error) {
	body, err := lint.Runnable(version.Body)
	return contender{request: runner.Request{Version: version, Origin: api.Test}, body: body}, err
}

// checkKey keeps a stored caller from outliving the key that it came with.
func (s Service) checkKey(ctx context.Context, starter api.Principal) error {
	if starter.KeyID == "" {
		return nil
	}
	key, err := s.Stores.Keys.Current(ctx, starter, api.None{})
	deleted := exitcode.Is(err, exitcode.NotFound)
	expired := key.ExpiresAt != nil && *key.ExpiresAt <= db.Now()
	if deleted || expired || key.RevokedAt != nil {
		return exitcode.New(exitcode.Auth, api.ReasonKeyRevoked, "The key that started the evaluation is no longer valid.").
			WithHint("Start it again with another key.")
	}
	return err
}
