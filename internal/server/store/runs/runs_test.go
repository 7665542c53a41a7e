package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

var ann = api.Principal{Workspace: "acme", User: "ann"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// process is a store with an owner of its own; those with one folder share a machine.
func process(t *testing.T, database *db.DB, folder string) Store {
	owner := NewOwner(folder)
	t.Cleanup(owner.Close)
	return Store{DB: database, Owner: owner}
}

func newStore(t *testing.T) Store {
	database := dbtest.Open(t)
	dbtest.AddAgent(t, database, "acme", "bot")
	return process(t, database, t.TempDir())
}

func start(s Store, origin api.Origin) (*Lease, api.RecordRef) {
	lease := must(s.Start(context.Background(), ann, New{Agent: "bot", Origin: origin, SessionID: "chat", Input: "in\x00put"}))
	return lease, api.RecordRef{Agent: "bot", Record: lease.Record.ID}
}

func text(chunk string) api.Event { return api.NewEvent(api.TextEvent{Chunk: chunk}) }

func TestRacingStepsAreNumberedAndWhole(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	lease, ref := start(store, api.Test)
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() {
			mark := fmt.Sprint("\x00", i)
			if err := lease.Append(ctx, Step{Entries: []any{mark}, Frames: []api.Event{text(mark + "a"), text(mark + "b")}, Durable: i%2 == 0}); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	journal, frames := must(Journal[string](ctx, store, "acme", ref.Record)), must(store.Frames(ctx, "acme", ref.Record, 0))
	if len(journal) != 8 || len(frames) != 16 {
		t.Fatalf("%d entries and %d frames", len(journal), len(frames))
	}
	for i, frame := range frames {
		if want := text(journal[i/2] + string("ab"[i%2])); frame.ID != fmt.Sprint(i+1) || string(frame.Data) != string(want.Data) {
			t.Errorf("frame %d is number %s with %s, want %s", i+1, frame.ID, frame.Data, want.Data)
		}
	}
	if rest := must(store.Frames(ctx, "acme", ref.Record, 14)); len(rest) != 2 || rest[0].ID != "15" {
		t.Errorf("after 14 come %v", rest)
	}
}

func TestALostLeaseWritesNothing(t *testing.T) {
	for _, loss := range []string{"UPDATE runs SET epoch = epoch + 1", "UPDATE runs SET status = 'COMPLETED'", "DELETE FROM agents"} {
		store, ctx := newStore(t), t.Context()
		lease, ref := start(store, api.Test)
		must(lease.Renew(ctx))
		must(store.DB.ExecContext(ctx, loss))
		_, renewal := lease.Renew(ctx)
		for _, err := range []error{renewal, lease.Append(ctx, Step{Entries: []any{"late"}, Frames: []api.Event{text("late")}})} {
			if !exitcode.HasReason(err, LeaseLost) {
				t.Errorf("%s: got %v", loss, err)
			}
		}
		if len(must(Journal[string](ctx, store, "acme", ref.Record)))+len(must(store.Frames(ctx, "acme", ref.Record, 0))) > 0 {
			t.Errorf("%s: the late step was kept", loss)
		}
	}
}

func TestOnlyADeadOwnersRunIsInterrupted(t *testing.T) {
	for name, c := range map[string]struct{ remote, dead, silent, interrupted bool }{
		"alive here":             {},
		"alive here, but silent": {silent: true},
		"dead here":              {dead: true, interrupted: true},
		"just heard elsewhere":   {remote: true, dead: true},
		"silent elsewhere":       {remote: true, silent: true, interrupted: true},
	} {
		t.Run(name, func(t *testing.T) {
			owner, ctx := newStore(t), t.Context()
			lease, ref := start(owner, api.Test)
			if err := lease.Append(ctx, Step{Entries: []any{"kept"}, Tally: api.Tally{ToolErrors: 3}}); err != nil {
				t.Fatal(err)
			}
			folder := owner.Owner.folder
			if c.remote {
				folder = t.TempDir()
			}
			if c.dead {
				owner.Owner.lock.Close() // A killed process leaves its file behind, unlocked.
			}
			if c.silent {
				must(owner.DB.ExecContext(ctx, "UPDATE runs SET heartbeat = heartbeat - $1", 2*LeaseLimit.Milliseconds()))
			}
			status, reason, frames := api.InProgress, "", 0
			if c.interrupted {
				status, reason, frames = api.Failed, "interrupted", 1
			}
			var readers sync.WaitGroup
			for range 4 {
				readers.Go(func() {
					got, err := process(t, owner.DB, folder).Get(ctx, ann, ref)
					if err != nil || got.Status != status || got.Reason != reason || got.ToolErrors != 3 {
						t.Errorf("got %+v, %v", got, err)
					}
				})
			}
			readers.Wait()
			if got := must(owner.Frames(ctx, "acme", ref.Record, 0)); len(got) != frames || frames > 0 && !got[0].EndsRun() {
				t.Errorf("frames %s", got)
			}
			if _, err := lease.Renew(ctx); exitcode.HasReason(err, LeaseLost) != c.interrupted {
				t.Errorf("renewing gave %v", err)
			}
		})
	}
}

func TestAFinishedRunOutlivesItsOwner(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	lease, ref := start(store, api.Test)
	if err := lease.Append(ctx, Step{End: &End{Status: api.Completed, Time: lease.Record.StartTime + 7}}); err != nil {
		t.Fatal(err)
	}
	store.Owner.Close()
	if got := must(store.Get(ctx, ann, ref)); got.Status != api.Completed || got.Error != nil || *got.DurationMs != 7 {
		t.Errorf("got %+v", got)
	}
	var input string
	if err := store.Input(ctx, "acme", ref.Record, &input); err != nil || input != "in\x00put" {
		t.Errorf("input %q, %v", input, err)
	}
}

func TestWhoSeesARun(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	_, first := start(store, api.Test)
	_, live := start(store, api.Production)
	_, second := start(store, api.Test)
	for _, c := range []struct {
		who              api.Principal
		visible, session []api.RecordRef
	}{
		{ann, []api.RecordRef{first, live, second}, []api.RecordRef{first, second}},
		{api.Principal{Workspace: "acme", User: "bob"}, []api.RecordRef{live}, nil},
		{api.Principal{Workspace: "other", User: "ann"}, nil, nil},
	} {
		for _, ref := range []api.RecordRef{first, live, second, {Agent: "another", Record: live.Record}} {
			_, err := store.Get(ctx, c.who, ref)
			if visible := slices.Contains(c.visible, ref); visible && err != nil || !visible && !exitcode.HasReason(err, "record_not_found") {
				t.Errorf("%v reading %v: got %v", c.who, ref, err)
			}
		}
		session := must(store.Session(ctx, c.who, "bot", "chat", api.Test))
		if !slices.EqualFunc(session, c.session, func(got api.Record, want api.RecordRef) bool { return got.ID == want.Record }) {
			t.Errorf("%v has the session %+v", c.who, session)
		}
	}
}

func TestADroppedRunEndsOnceItCan(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	other := process(t, store.DB, store.Owner.folder)
	for _, reader := range []Store{store, other} {
		lease, ref := start(store, api.Test)
		must(store.DB.ExecContext(ctx, "ALTER TABLE frames RENAME TO out_of_reach"))
		lease.Drop(errors.New("no room"))
		if got, err := store.Get(ctx, ann, ref); err == nil {
			t.Errorf("its owner reads it as %s", got.Status)
		}
		must(store.DB.ExecContext(ctx, "ALTER TABLE out_of_reach RENAME TO frames"))
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		err := reader.Follow(limited, ann, lease.Record, 0, func(api.Event) error { return nil })
		if cancel(); err != nil || must(reader.Get(ctx, ann, ref)).Reason != "interrupted" {
			t.Errorf("following it gave %v", err)
		}
	}
}
