package budgets

import (
	"context"
	"errors"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/db"
)

func budgetOf(t *testing.T, amount float64) Store {
	s := newStore(t)
	must(s.Set(t.Context(), ann, api.BudgetPayload{BudgetRef: monthly, Body: api.BudgetChanges{Amount: amount, EnforceLimit: new(true)}}))
	return s
}

func callOf(estimate float64) Call {
	price := func(model.Turn) model.Cost { return model.Cost{TotalCost: estimate} }
	return Call{Workspace: "acme", Agent: "bot", Origins: []api.Origin{api.Production}, Price: price}
}

func TestOnlyOneCallCrossesABudgetHoweverLowItsEstimate(t *testing.T) {
	s, ctx := budgetOf(t, 5), t.Context()
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			held, err := s.Reserve(ctx, callOf(0.001))
			if err == nil {
				err = s.DB.Write(ctx, func(tx db.Querier) error {
					return errors.Join(Spend(ctx, tx, "acme", "bot", api.Production, 2), held.Settle(ctx, tx))
				})
			}
			if err != nil && !exitcode.HasReason(err, api.ReasonBudgetExceeded) {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if spent := must(s.Get(ctx, ann, monthly)).CurrentMonthlyCost; spent != 6 {
		t.Errorf("spent $%g, want $6", spent)
	}
}

func TestCallsGoTogetherWhileThereIsRoom(t *testing.T) {
	s := budgetOf(t, 3.5)
	if err := Spend(t.Context(), s.DB, "acme", "bot", api.Production, 1); err != nil {
		t.Fatal(err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	call := callOf(1)
	call.Waiting = giveUp
	for range 3 {
		defer must(s.Reserve(ctx, call)).Release(ctx)
	}
	if _, err := s.Reserve(ctx, call); !errors.Is(err, context.Canceled) {
		t.Errorf("a fourth call did not wait: %v", err)
	}
}
