package runs

import (
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

func age(t *testing.T, s Store) {
	must(s.DB.ExecContext(t.Context(), "UPDATE runs SET heartbeat = heartbeat - $1", 2*LeaseLimit.Milliseconds()))
}

func TestOneReplicaClaimsADeadOwnersRun(t *testing.T) {
	dead, ctx := newStore(t), t.Context()
	lease, ref := start(dead, api.Production)
	other := process(t, dead.DB, t.TempDir())
	other.Replicated = true
	if early := must(other.ClaimStale(ctx, LeaseLimit)); len(early) > 0 {
		t.Fatalf("claimed a live run: %+v", early)
	}
	age(t, dead)
	if status := must(other.Get(ctx, ann, ref)).Status; status != api.InProgress {
		t.Fatalf("a reader left it %s", status)
	}
	var racers sync.WaitGroup
	claims := make(chan Orphan, 8)
	for range cap(claims) {
		racers.Go(func() {
			for _, orphan := range must(other.ClaimStale(ctx, LeaseLimit)) {
				claims <- orphan
			}
		})
	}
	racers.Wait()
	if len(claims) != 1 {
		t.Fatalf("%d claims", len(claims))
	}
	if _, err := lease.Renew(ctx); !exitcode.HasReason(err, LeaseLost) {
		t.Errorf("the old owner renewed: %v", err)
	}
	orphan := <-claims
	if _, err := other.Adopt(ctx, orphan.Ticket); err != nil || orphan.Rescues != 1 {
		t.Errorf("adopting %+v: %v", orphan, err)
	}
}

func TestWaitingAndShutdownAreNotDeaths(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	lease, _ := start(store, api.Production)
	if err := store.Release(ctx, lease.Ticket()); err != nil {
		t.Fatal(err)
	}
	if own, other := must(store.Offered(ctx, ann.Workspace)), must(store.Offered(ctx, "other")); own != 1 || other != 0 {
		t.Errorf("%d runs are on offer, and %d in another workspace", own, other)
	}
	age(t, store)
	if got := must(store.ClaimStale(ctx, LeaseLimit)); len(got) != 1 || got[0] != (Orphan{Ticket: lease.Ticket()}) {
		t.Fatalf("a queued run came up as %+v", got)
	}
	must(store.Adopt(ctx, lease.Ticket()))
	if err := store.ReleaseAll(ctx); err != nil {
		t.Fatal(err)
	}
	if got := must(store.ClaimStale(ctx, LeaseLimit)); len(got) != 1 || got[0].Rescues != 0 {
		t.Fatalf("a run that was handed on came up as %+v", got)
	}
}
