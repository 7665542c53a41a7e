package budgets

import (
	"slices"
	"sync"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

var (
	ann     = api.Principal{Workspace: "acme", User: "ann"}
	monthly = api.BudgetRef{Agent: "bot"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t *testing.T) Store {
	database := dbtest.Open(t)
	dbtest.AddAgent(t, database, "acme", "bot")
	dbtest.AddAgent(t, database, "acme", "other")
	dbtest.AddAgent(t, database, "rival", "bot")
	return Store{DB: database}
}

func TestWindowsAtTheEdgesOfTheCalendar(t *testing.T) {
	for _, c := range []struct {
		period          api.Period
		now, start, end string
	}{
		{api.Daily, "2025-12-31T23:59:59.999Z", "2025-12-31", "2026-01-01"},
		{api.Daily, "2026-01-01T01:00:00+02:00", "2025-12-31", "2026-01-01"},
		{api.Weekly, "2026-03-01T23:59:59.999Z", "2026-02-23", "2026-03-02"},
		{api.Weekly, "2026-03-02T00:00:00Z", "2026-03-02", "2026-03-09"},
		{api.Weekly, "2026-01-01T12:00:00Z", "2025-12-29", "2026-01-05"},
		{api.Monthly, "2026-01-31T23:59:59.999Z", "2026-01-01", "2026-02-01"},
		{api.Monthly, "2028-02-29T12:00:00Z", "2028-02-01", "2028-03-01"},
		{api.Monthly, "2025-12-31T23:59:59.999Z", "2025-12-01", "2026-01-01"},
		{api.Monthly, "2025-12-31T19:00:00-05:00", "2026-01-01", "2026-02-01"},
	} {
		start, end := Window(c.period, must(time.Parse(time.RFC3339, c.now)))
		if !start.Equal(must(time.Parse(time.DateOnly, c.start))) || !end.Equal(must(time.Parse(time.DateOnly, c.end))) {
			t.Errorf("%s at %s: from %s to %s", c.period, c.now, start, end)
		}
	}
}

func TestSpendingAddsUpWithinItsPeriod(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	spend := func(workspace, agent string, origin api.Origin, cost float64) {
		if err := store.DB.Write(ctx, func(tx db.Querier) error { return Spend(ctx, tx, workspace, agent, origin, cost) }); err != nil {
			t.Error(err)
		}
	}
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() { spend("acme", "bot", api.Production, 0.1) })
	}
	racers.Wait()
	spend("acme", "bot", api.Test, 5)
	spend("acme", "other", api.Production, 5)
	spend("rival", "bot", api.Production, 5)
	for _, period := range []api.Period{api.Daily, api.Weekly, api.Monthly} {
		ref := api.BudgetRef{Agent: "bot", Period: period}
		start := must(store.Set(ctx, ann, api.BudgetPayload{BudgetRef: ref, Body: api.BudgetChanges{Amount: 2}})).PeriodStart
		for day, want := range map[int64][2]float64{start: {0.8, 40}, start - (24 * time.Hour).Milliseconds(): {0, 0}} {
			must(store.DB.ExecContext(ctx, "UPDATE spending SET day_start = $1", day))
			if got := must(store.Get(ctx, ann, ref)); [2]float64{got.CurrentMonthlyCost, got.UsagePercent} != want {
				t.Errorf("%s, spent at %d: got %+v, want %v", period, day, got, want)
			}
		}
	}
}

func TestSetKeepsWhatIsLeftOut(t *testing.T) {
	store, rules := newStore(t), []api.Threshold{{Percent: 80}}
	for _, c := range []struct {
		changes  api.BudgetChanges
		rules    []api.Threshold
		enforced bool
	}{
		{api.BudgetChanges{Amount: 1}, nil, false},
		{api.BudgetChanges{Amount: 2, ThresholdRules: rules, EnforceLimit: new(true)}, rules, true},
		{api.BudgetChanges{Amount: 0.000123456789}, rules, true},
		{api.BudgetChanges{Amount: 4, EnforceLimit: new(false)}, rules, false},
		{api.BudgetChanges{Amount: 5, ThresholdRules: []api.Threshold{}}, nil, false},
	} {
		got := must(store.Set(t.Context(), ann, api.BudgetPayload{BudgetRef: monthly, Body: c.changes}))
		if got.Amount != c.changes.Amount || got.ThresholdRules == nil || !slices.Equal(got.ThresholdRules, c.rules) || got.EnforceLimit != c.enforced {
			t.Errorf("after %+v: got %+v", c.changes, got)
		}
	}
}

func TestABadBudgetIsRefused(t *testing.T) {
	store := newStore(t)
	for _, changes := range []api.BudgetChanges{{}, {Amount: -1}, {Amount: 1, Period: "YEARLY"}, {Amount: 1, ThresholdRules: []api.Threshold{{}}}} {
		if _, err := store.Set(t.Context(), ann, api.BudgetPayload{BudgetRef: monthly, Body: changes}); !exitcode.HasReason(err, "invalid_budget") {
			t.Errorf("%+v: got %v", changes, err)
		}
	}
}

func TestDeleteLiftsOneBudget(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	for _, ref := range []api.BudgetRef{monthly, {Agent: "bot", Period: api.Daily}, {Agent: "bot", Origin: api.Test}} {
		must(store.Set(ctx, ann, api.BudgetPayload{BudgetRef: ref, Body: api.BudgetChanges{Amount: 1}}))
	}
	must(store.Delete(ctx, ann, monthly))
	if _, err := store.Get(ctx, ann, monthly); !exitcode.HasReason(err, "budget_not_found") {
		t.Errorf("got %v", err)
	}
	if left := must(store.List(ctx, ann, api.AgentRef{Agent: "bot"})); len(left) != 2 {
		t.Errorf("left: %+v", left)
	}
}
