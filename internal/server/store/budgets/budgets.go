// Package budgets stores what agents may spend, and what they have.
package budgets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's budgets. Callers check that the agent exists.
type Store struct{ DB *db.DB }

// Window gives the period that holds now.
func Window(period api.Period, now time.Time) (start, end time.Time) {
	year, month, day := now.UTC().Date()
	start = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	switch period {
	case api.Daily:
		return start, start.AddDate(0, 0, 1)
	case api.Weekly:
		start = start.AddDate(0, 0, -(int(start.Weekday())+6)%7)
		return start, start.AddDate(0, 0, 7)
	}
	start = start.AddDate(0, 0, 1-day)
	return start, start.AddDate(0, 1, 0)
}

// Spend counts the cost of one model call, in the transaction that records it.
func Spend(ctx context.Context, tx db.Querier, workspace, agent string, origin api.Origin, cost float64) error {
	const nextToNothing = 1e-12 // A free call shows what calls cost too.
	today, _ := Window(api.Daily, time.Now())
	_, err := tx.ExecContext(ctx, `INSERT INTO spending VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (workspace, agent, origin, day_start) DO UPDATE SET cost = spending.cost + excluded.cost,
			dearest = CASE WHEN excluded.dearest > spending.dearest THEN excluded.dearest ELSE spending.dearest END`,
		workspace, agent, origin, today.UnixMilli(), cost, max(cost, nextToNothing))
	return err
}

// Name is a budget as messages call it.
func Name(budget api.Budget) string {
	return strings.ToLower(string(budget.Period)) + " " + string(budget.Origin) + " budget"
}

// State says how much of a budget is spent.
func State(budget api.Budget) string {
	return fmt.Sprintf("The agent has spent $%g of its %s of $%g.", budget.CurrentMonthlyCost, Name(budget), budget.Amount)
}

// Exceeded is the failure of a call under a budget that is spent.
func Exceeded(budget api.Budget) error {
	return exitcode.New(exitcode.Validation, api.ReasonBudgetExceeded, "%s", State(budget)).
		WithHint("Wait for the next period, or raise it: fruxon agents budget set %s --origin %s --period %s --amount N",
			budget.AgentID, budget.Origin, budget.Period)
}

// List returns an agent's budgets, each with what it has used.
func (s Store) List(ctx context.Context, who api.Principal, ref api.AgentRef) ([]api.Budget, error) {
	return list(ctx, s.DB, who.Workspace, ref.Agent)
}

func list(ctx context.Context, q db.Querier, workspace, agent string) ([]api.Budget, error) {
	budgets, err := db.Few(ctx, q, func(row db.Row) (b api.Budget, err error) {
		err = row.Scan(&b.AgentID, &b.Origin, &b.Period, &b.Amount, db.JSON(&b.ThresholdRules), &b.EnforceLimit, &b.CreatedAt, &b.ModifiedAt)
		return b, err
	}, `SELECT agent, origin, period, amount, thresholds, enforced, created_at, modified_at
		FROM budgets WHERE workspace = $1 AND agent = $2 ORDER BY origin, period`, workspace, agent)
	for i := 0; i < len(budgets) && err == nil; i++ {
		b := &budgets[i]
		start, end := Window(b.Period, time.Now())
		b.PeriodStart, b.PeriodEnd = start.UnixMilli(), end.UnixMilli()
		var spent float64
		spent, err = db.Single[float64](q.QueryRowContext(ctx,
			"SELECT COALESCE(SUM(cost), 0) FROM spending WHERE workspace = $1 AND agent = $2 AND origin = $3 AND day_start >= $4",
			workspace, agent, b.Origin, b.PeriodStart))
		b.CurrentMonthlyCost, b.UsagePercent = math.Round(spent*1e12)/1e12, math.Round(spent/b.Amount*1e4)/1e2
	}
	return budgets, err
}

func complete(ref api.BudgetRef) (api.BudgetRef, error) {
	ref.Origin, ref.Period = cmp.Or(ref.Origin, api.Production), cmp.Or(ref.Period, api.Monthly)
	if ref.Origin != api.Production && ref.Origin != api.Test || !slices.Contains([]api.Period{api.Daily, api.Weekly, api.Monthly}, ref.Period) {
		return ref, exitcode.New(exitcode.Validation, "invalid_budget", "There is no origin %q with a period %q.", ref.Origin, ref.Period).
			WithHint("The origin is PRODUCTION or TEST, and the period DAILY, WEEKLY or MONTHLY.")
	}
	return ref, nil
}

// Get returns one budget.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.BudgetRef) (api.Budget, error) {
	ref, err := complete(ref)
	if err != nil {
		return api.Budget{}, err
	}
	budgets, err := s.List(ctx, who, api.AgentRef{Agent: ref.Agent})
	if at := slices.IndexFunc(budgets, func(b api.Budget) bool { return b.Origin == ref.Origin && b.Period == ref.Period }); err == nil && at >= 0 {
		return budgets[at], nil
	}
	return api.Budget{}, cmp.Or(err, error(exitcode.New(exitcode.NotFound, "budget_not_found", "The agent %s has no %s budget for %s runs.", ref.Agent, ref.Period, ref.Origin).
		WithHint("fruxon agents budget list %s shows those that it has. Name one with --origin and --period.", ref.Agent)))
}

// Set creates or changes a budget.
func (s Store) Set(ctx context.Context, who api.Principal, request api.BudgetPayload) (api.Budget, error) {
	changes := request.Body
	request.Period = cmp.Or(changes.Period, request.Period)
	ref, err := complete(request.BudgetRef)
	if err != nil {
		return api.Budget{}, err
	}
	const least = 1e-9 // Less would overflow the share that is used.
	if changes.Amount < least || slices.ContainsFunc(changes.ThresholdRules, func(t api.Threshold) bool { return t.Percent <= 0 }) {
		return api.Budget{}, exitcode.New(exitcode.Validation, "invalid_budget", "A budget's amount and thresholds must be above zero.").WithHint("To lift a budget, delete it.")
	}
	_, err = s.DB.ExecContext(ctx, `INSERT INTO budgets VALUES ($1, $2, $3, $4, $5, COALESCE(NULLIF($6, 'null'), '[]'), COALESCE($7, FALSE), $8, $8)
		ON CONFLICT (workspace, agent, origin, period) DO UPDATE SET
			amount = $5, thresholds = COALESCE(NULLIF($6, 'null'), budgets.thresholds), enforced = COALESCE($7, budgets.enforced), modified_at = $8`,
		who.Workspace, ref.Agent, ref.Origin, ref.Period, changes.Amount, db.JSON(changes.ThresholdRules), changes.EnforceLimit, db.Now())
	if err != nil {
		return api.Budget{}, err
	}
	return s.Get(ctx, who, ref)
}

// Delete lifts a budget, if there is one. What was spent still counts against a later one.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.BudgetRef) (api.None, error) {
	ref, err := complete(ref)
	if err == nil {
		_, err = s.DB.ExecContext(ctx, "DELETE FROM budgets WHERE workspace = $1 AND agent = $2 AND origin = $3 AND period = $4", who.Workspace, ref.Agent, ref.Origin, ref.Period)
	}
	return api.None{}, err
}
