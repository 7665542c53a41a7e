package eval

import (
	"context"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/base/stack"
	"fruxon/internal/base/stats"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/scenario"
)

const (
	// maxErrorsInARow stops an eval whose judge or provider is down from paying for runs that cannot count.
	maxErrorsInARow = 20
	keptFailures    = 5
	failureLength   = 300
)

// job is one trial to run.
type job struct {
	variant   int
	scenario  *scenario.Scenario
	trial     *Trial
	allowance float64
	alone     bool
	shared    bool // Its allowance was not all that was left.
}

// exclusive reports whether the job changes rosters, which every other trial would see.
func (j job) exclusive() bool { return len(j.scenario.Setup) > 0 }

// scheduler runs jobs. Only the goroutine of Run touches its fields.
type scheduler struct {
	*Eval
	waiting     []job
	running     int
	exclusive   bool // The one job that runs must stay alone.
	ended       chan job
	budget      budget
	errorsInRow []int // For each variant.
	done, total int
	stopped     *exitcode.Error // Why no more trials start.
}

// Run runs the trials that are left. The report is whole even if it was stopped; the error is only for an eval that has none.
func (e *Eval) Run(ctx context.Context) (Report, error) {
	if err := e.ledger.open(e.Fresh); err != nil {
		return Report{}, err
	}
	for _, bodies := range e.bodies {
		for of, found := range bodies {
			if err := e.storeDocuments(ctx, of.agent, found); err != nil {
				return Report{}, err
			}
		}
	}
	s := &scheduler{
		Eval: e, waiting: e.jobs(), ended: make(chan job), errorsInRow: make([]int, len(e.Variants)),
		budget: budget{limit: e.MaxCost, spent: e.spentEarlier, dearest: map[int]float64{}},
	}
	s.total = len(s.waiting)
	for s.startAll(ctx); s.running > 0; s.startAll(ctx) {
		e.Progress(s.done, s.total, s.budget.spent)
		s.settle(<-s.ended)
	}
	for _, left := range s.waiting {
		left.trial.Status, left.trial.Error = Errored, s.stopped
	}
	e.summarize(s.budget.spent-e.spentEarlier, s.stopped)
	id, err := e.ledger.save(e.report.Trials)
	e.report.Result.ID, e.report.Result.TrialsFile = id, e.ledger.pathOf(id)
	return e.report, err
}

// jobs lists the trials that have no result yet.
func (e *Eval) jobs() (jobs []job) {
	for turn := range stats.Turns(e.Trials, len(e.Scenarios), len(e.Variants)) {
		trial := &e.report.TrialsOf(turn.Variant, turn.Case)[turn.Number]
		if trial.Status == "" {
			jobs = append(jobs, job{variant: turn.Variant, scenario: e.Scenarios[turn.Case], trial: trial})
		}
	}
	return jobs
}

func (s *scheduler) stop(why *exitcode.Error) {
	if s.stopped == nil {
		s.stopped = why
	}
}

const goOn = "Run the same command again to go on. The trials that have ended are kept."

func (e *Eval) capReached() *exitcode.Error {
	var earlier string
	if e.spentEarlier > 0 {
		earlier = fmt.Sprintf(", counting $%.4g that earlier commands spent on it", e.spentEarlier)
	}
	return exitcode.New(exitcode.Validation, api.ReasonBudgetExceeded, "The eval has reached its --max-cost of $%g%s.", e.MaxCost, earlier).
		WithHint("Run it again with a higher --max-cost to go on, as the trials that have ended are kept. --fresh starts over.")
}

func (s *scheduler) startAll(ctx context.Context) {
	if ctx.Err() != nil {
		s.stop(exitcode.Cancelled().WithHint(goOn))
	}
	if s.budget.exhausted() && len(s.waiting) > 0 {
		s.stop(s.capReached())
	}
	for s.stopped == nil && len(s.waiting) > 0 && s.running < s.Parallel {
		next := s.waiting[0]
		if s.running > 0 && (s.exclusive || next.exclusive()) {
			return
		}
		allowance, now := s.budget.allow(next.variant, s.running, s.Parallel-s.running, next.alone || next.exclusive())
		if !now {
			return
		}
		next.allowance, next.shared = allowance, allowance < s.MaxCost-s.budget.spent
		s.waiting, s.running, s.exclusive = s.waiting[1:], s.running+1, next.exclusive()
		go func() {
			stack.Reserve()
			if err := exitcode.Catch(func() error { s.try(ctx, next); return nil }); err != nil {
				next.trial.Status, next.trial.Error = Errored, exitcode.From(err)
			}
			s.ended <- next
		}()
	}
}

// try runs a job, and keeps only what a report needs of it.
func (e *Eval) try(ctx context.Context, j job) {
	asked := scenario.Trial{Version: e.versionOf(j.variant, j.scenario), HoldWrites: !e.Live, MaxCost: j.allowance}
	result := j.scenario.Try(ctx, e.Workspace, asked)
	used, trial := result.Usage, j.trial
	trial.Records, trial.LatencyMs, trial.HeldWrites, trial.LiveWrites = used.Records, used.LatencyMs, used.HeldWrites, used.LiveWrites
	trial.Cost, trial.JudgeCost, trial.UserCost, trial.CostUnknown = used.AgentCost, used.JudgeCost, used.UserCost, used.CostUnknown
	trial.StateWithoutWrite = result.StateWithoutWrite
	if used.Agent != "" {
		trial.Agent = used.Agent
	}
	switch trial.Error = result.Error; {
	case result.Status == scenario.Errored:
		trial.Status = Errored
	case result.Passed:
		trial.Status = Passed
	default:
		trial.Status = Failed
		for _, failure := range result.Failures[:min(len(result.Failures), keptFailures)] {
			trial.Failures = append(trial.Failures, plaintext.Excerpt(failure, failureLength))
		}
	}
}

func (s *scheduler) settle(j job) {
	trial := j.trial
	s.running--
	s.budget.settle(j.variant, j.allowance, trial.spent(), trial.Status != Errored)
	if trial.Status != Errored {
		s.done, s.errorsInRow[j.variant] = s.done+1, 0
	}
	// One that could not run is not reused, but its cost counts when the eval is resumed.
	if trial.Status != Errored || trial.spent() > 0 {
		if err := s.ledger.add(*trial); err != nil {
			s.stop(exitcode.From(err))
		}
	}
	if s.MaxCost > 0 && (trial.CostUnknown || trial.Status == Errored && trial.Error.Reason == api.ReasonPriceUnknown) {
		s.stop(scenario.UnknownPrice())
	}
	if trial.Status != Errored {
		return
	}
	// It outgrew its share, and there may be enough for it alone. A write must not be made again for that.
	if trial.Error.Reason == api.ReasonBudgetExceeded && j.shared && trial.LiveWrites == 0 {
		j.alone = true
		s.waiting = slices.Insert(s.waiting, 0, j)
		return
	}
	s.done++
	if s.errorsInRow[j.variant]++; s.errorsInRow[j.variant] >= maxErrorsInARow {
		s.stop(exitcode.New(trial.Error.Code, reasonNotStarted, "%d trials of %s in a row could not run, so no more were started.",
			maxErrorsInARow, trial.Variant).WithHint("Mend the cause, and run the same command again."))
	}
}
