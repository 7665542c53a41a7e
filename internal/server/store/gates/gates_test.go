package gates

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

// withGates opens an approval for each time of expiry, numbered from 0.
func withGates(t *testing.T, expiries ...int64) (Store, []api.Gate) {
	database := dbtest.Open(t)
	dbtest.AddAgent(t, database, "acme", "bot")
	must(database.ExecContext(t.Context(), `INSERT INTO runs (workspace, id, agent, revision, origin, started_by, session_id, status, start_time, tally, owner, machine, epoch, heartbeat)
		VALUES ('acme', 'run', 'bot', 1, 'TEST', 'ann', '', 'WAITING_FOR_ASYNC', 0, '{}', '', '', 1, 0)`))
	var opened []api.Gate
	for i, expiry := range expiries {
		gate := api.Gate{ID: fmt.Sprint(i), Kind: api.ApprovalGate, Status: api.GatePending, AgentID: "bot", ExecutionRecordID: "run", OutboundMessage: "a\x00b", CreatedAt: 1, ExpiresAt: expiry}
		if err := Open(t.Context(), database, "acme", gate); err != nil {
			t.Fatal(err)
		}
		opened = append(opened, gate)
	}
	return Store{database}, opened
}

func TestOneOfManyDecisionsIsKeptAndAudited(t *testing.T) {
	store, opened := withGates(t, 1)
	ctx, winners := t.Context(), make(chan string, 8)
	var racers sync.WaitGroup
	for i := range cap(winners) {
		racers.Go(func() {
			gate := opened[0]
			gate.Status, gate.RespondedBy = api.GateResponded, fmt.Sprint("user", i)
			if err := store.DB.Write(ctx, func(tx db.Querier) error { return Settle(ctx, tx, "acme", gate) }); err == nil {
				winners <- gate.RespondedBy
			} else if !exitcode.HasReason(err, "gate_settled") {
				t.Error(err)
			}
		})
	}
	if racers.Wait(); len(winners) != 1 {
		t.Fatalf("%d decisions counted", len(winners))
	}
	winner, kept := <-winners, must(store.Get(ctx, "acme", api.ApprovalGate, api.GateRef{Gate: "0"}))
	events := must(store.Events(ctx, api.Principal{Workspace: "acme"}, api.AgentPage{Agent: "bot"})).Items
	if kept.RespondedBy != winner || kept.OutboundMessage != "a\x00b" || len(events) != 2 || events[0].Actor != winner {
		t.Errorf("%s won, but the store has %+v and %+v", winner, kept, events)
	}
	if overdue := must(store.Overdue(ctx)); len(overdue) > 0 {
		t.Errorf("a settled gate is overdue: %+v", overdue)
	}
}

func TestGatesArePagedScopedAndExpire(t *testing.T) {
	later := db.Now() + 3_600_000
	store, _ := withGates(t, later, 1, later)
	ctx := t.Context()
	var ids []string
	query := api.GateQuery{Paging: api.Paging{PageSize: 2}}
	for range 2 {
		page := must(store.List(ctx, "acme", api.ApprovalGate, query))
		for _, gate := range page.Items {
			ids = append(ids, gate.ID)
		}
		query.PageToken = page.NextPageToken
	}
	if !slices.Equal(ids, []string{"2", "1", "0"}) || query.PageToken != "" {
		t.Errorf("the pages hold %v, and then %q", ids, query.PageToken)
	}
	if overdue := must(store.Overdue(ctx)); len(overdue) != 1 || overdue[0].Gate.ID != "1" || overdue[0].Workspace != "acme" {
		t.Errorf("overdue: %+v", overdue)
	}
	for _, other := range []struct {
		workspace, agent string
		kind             api.GateKind
	}{{"rival", "bot", api.ApprovalGate}, {"acme", "else", api.ApprovalGate}, {"acme", "bot", api.ConsultGate}} {
		_, err := store.Get(ctx, other.workspace, other.kind, api.GateRef{Agent: other.agent, Gate: "0"})
		if listed := must(store.List(ctx, other.workspace, other.kind, api.GateQuery{Agent: other.agent})).Items; len(listed) > 0 || !exitcode.Is(err, exitcode.NotFound) {
			t.Errorf("%+v sees %d gates, and gets %v", other, len(listed), err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
