package sandboxes

import (
	"fmt"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
)

var ann = api.Principal{Workspace: "acme", User: "ann"}

func open(t *testing.T) (Store[string], Session[string]) {
	store := Store[string]{dbtest.Open(t)}
	dbtest.AddAgent(t, store.DB, "acme", "bot")
	return store, must(store.Open(t.Context(), ann, "bot", "a\x00b"))
}

func TestOneOfManyTurnsStarts(t *testing.T) {
	store, session := open(t)
	winners := make(chan string, 8)
	var racers sync.WaitGroup
	for i := range cap(winners) {
		racers.Go(func() {
			if err := session.Advance(t.Context(), store.DB, "acme", fmt.Sprint(i)); err == nil {
				winners <- fmt.Sprint(i)
			} else if !exitcode.HasReason(err, "turn_open") {
				t.Error(err)
			}
		})
	}
	if racers.Wait(); len(winners) != 1 {
		t.Fatalf("%d turns started", len(winners))
	}
	session.Run = <-winners
	if kept := must(store.Get(t.Context(), ann, session.ID)); kept != session {
		t.Errorf("got %+v, want %+v", kept, session)
	}
}

func TestOnlyItsOwnerSeesOrClosesASandbox(t *testing.T) {
	store, session := open(t)
	ctx := t.Context()
	for _, who := range []api.Principal{{Workspace: "acme", User: "bob"}, {Workspace: "rival", User: "ann"}, ann} {
		owns := who.Workspace == ann.Workspace && who.User == ann.User
		if _, err := store.Get(ctx, who, session.ID); exitcode.Is(err, exitcode.NotFound) == owns {
			t.Errorf("%+v gets %v", who, err)
		}
		closed, err := store.Close(ctx, who, session.ID)
		if exitcode.Is(err, exitcode.NotFound) == owns || closed.Closed != owns || must(store.Get(ctx, ann, session.ID)).Closed != owns {
			t.Errorf("closing as %+v: %v", who, err)
		}
	}
	if err := session.Advance(ctx, store.DB, "acme", "late"); !exitcode.Is(err, exitcode.Conflict) {
		t.Errorf("a turn in a closed sandbox: %v", err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
