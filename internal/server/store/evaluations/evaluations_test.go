package evaluations_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/evaluations"
)

var (
	dana     = api.Principal{Workspace: "acme", User: "dana"}
	outsider = api.Principal{Workspace: "other", User: "dana"}
)

// wantReason fails unless err has this reason. An empty one wants no error.
func wantReason(t *testing.T, err error, reason string) {
	t.Helper()
	if reason == "" && err != nil || reason != "" && !exitcode.HasReason(err, reason) {
		t.Fatalf("got %v, want the reason %q", err, reason)
	}
}

var (
	running = api.Evaluation{ID: "e", AgentID: "desk", Status: api.InProgress, StartedAt: 1}
	ref     = api.EvaluationRef{Agent: "desk", Evaluation: "e"}
)

func newStore(t *testing.T) evaluations.Store {
	store := evaluations.Store{DB: dbtest.Open(t), Served: true}
	dbtest.AddAgent(t, store.DB, dana.Workspace, "desk")
	return store
}

// claim has eight servers try at once, and wants them to win this many leases between them.
func claim(t *testing.T, store evaluations.Store, want int) (won []evaluations.Lease) {
	t.Helper()
	var servers sync.WaitGroup
	each := make([][]evaluations.Lease, 8)
	for i := range each {
		servers.Go(func() {
			var err error
			if each[i], err = store.Claim(t.Context(), time.Hour); err != nil {
				t.Error(err)
			}
		})
	}
	servers.Wait()
	won = slices.Concat(each...)
	if len(won) != want {
		t.Fatalf("%d leases were won, want %d", len(won), want)
	}
	return won
}

func stopHeartbeat(t *testing.T, store evaluations.Store) {
	_, err := store.DB.ExecContext(t.Context(), "UPDATE evaluations SET alive_at = 0")
	wantReason(t, err, "")
}

func wantStatus(t *testing.T, store evaluations.Store, want api.RunStatus) {
	t.Helper()
	got, err := store.Get(t.Context(), dana, ref)
	if err != nil || got.Status != want {
		t.Fatalf("got %+v and %v, want %s", got, err, want)
	}
}

func TestOneServerAtATimeHoldsAnEvaluation(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	wantReason(t, store.Offer(ctx, dana, running, "the plan"), "")
	first := claim(t, store, 1)[0]
	wantReason(t, store.Save(ctx, first, running, api.EvaluatedSample{SampleIndex: 1}), "")
	claim(t, store, 0)

	stopHeartbeat(t, store)
	wantStatus(t, store, api.InProgress)
	second := claim(t, store, 1)[0]
	wantReason(t, store.Save(ctx, first, running), "evaluation_abandoned")
	wantReason(t, store.Release(ctx, first), "")
	claim(t, store, 0)

	wantReason(t, store.Release(ctx, second), "")
	third := claim(t, store, 1)[0]
	var plan string
	report, finished, err := store.Load(ctx, third, &plan)
	if err != nil || plan != "the plan" || len(finished) != 1 || finished[0].SampleIndex != 1 {
		t.Fatalf("got %q, %+v, %v", plan, finished, err)
	}
	report.Status = api.Completed
	wantReason(t, store.Save(ctx, third, report), "")
	stopHeartbeat(t, store)
	claim(t, store, 0)
	wantStatus(t, store, api.Completed)
	_, err = store.Get(ctx, outsider, ref)
	wantReason(t, err, "evaluation_not_found")
}

func TestAnEvaluationThatOutlivesServerAfterServerFails(t *testing.T) {
	store := newStore(t)
	wantReason(t, store.Offer(t.Context(), dana, running, "the plan"), "")
	for range 1 + evaluations.MaxRescues {
		claim(t, store, 1)
		stopHeartbeat(t, store)
	}
	claim(t, store, 0)
	wantStatus(t, store, api.Failed)
}

func TestAnEvaluationThatNobodyWillTakeUpFails(t *testing.T) {
	planless := newStore(t)
	_, err := planless.Create(t.Context(), dana, running)
	wantReason(t, err, "")
	claim(t, planless, 0)
	wantStatus(t, planless, api.Failed)

	serverless := newStore(t)
	serverless.Served = false
	wantReason(t, serverless.Offer(t.Context(), dana, running, "the plan"), "")
	wantStatus(t, serverless, api.Failed)
	claim(t, serverless, 0)
}
