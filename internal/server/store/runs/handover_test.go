package runs

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

func write(t *testing.T, lease *Lease, step Step) {
	t.Helper()
	if err := lease.Append(t.Context(), step); err != nil {
		t.Fatal(err)
	}
}

func failing() Step {
	failure := exitcode.New(exitcode.Generic, "broken", "It broke.")
	return Step{Frames: []api.Event{api.NewEvent(api.NewErrorEvent(failure))}, End: &End{Status: api.Failed, Time: 1, Error: failure}}
}

func reopen(s Store, stopped api.Record) (lease *Lease, err error) {
	ctx := context.Background()
	err = s.DB.Write(ctx, func(tx db.Querier) error {
		lease, err = s.Reopen(ctx, tx, "acme", stopped)
		return err
	})
	return lease, err
}

// soleWinner has eight processes try for a lease, and fails unless one gets it.
func soleWinner(t *testing.T, beside Store, take func(Store) (*Lease, error)) *Lease {
	t.Helper()
	won := make(chan *Lease, 8)
	var racers sync.WaitGroup
	for range cap(won) {
		racer := process(t, beside.DB, beside.Owner.folder)
		racers.Go(func() {
			if lease, err := take(racer); err == nil {
				won <- lease
			} else if !exitcode.HasReason(err, LeaseLost) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if len(won) != 1 {
		t.Fatalf("%d won", len(won))
	}
	return <-won
}

// followed joins the numbers of the frames, and calls heard after each.
func followed(t *testing.T, s Store, request api.FollowRequest, heard func(id string)) (string, error) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute) // Only so that a fault cannot hang.
	defer stop()
	record, err := s.Get(ctx, ann, request.RecordRef)
	if err != nil {
		return "", err
	}
	var ids []string
	err = s.Follow(ctx, ann, record, request.After, func(frame api.Event) error {
		ids = append(ids, frame.ID)
		heard(frame.ID)
		return nil
	})
	return strings.Join(ids, " "), err
}

func TestATicketIsGoodOnce(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	first, ref := start(store, api.Test)
	second := soleWinner(t, store, func(s Store) (*Lease, error) { return s.Adopt(ctx, first.Ticket()) })
	if err := first.Append(ctx, Step{Entries: []any{"late"}}); !exitcode.HasReason(err, LeaseLost) {
		t.Errorf("the last holder got %v", err)
	}
	store.Owner.Close()
	if got := must(store.Get(ctx, ann, ref)); got.Status != api.InProgress || second.Record.StartedBy != "ann" || second.Record.AgentID != "bot" {
		t.Errorf("without its first owner the run is %+v, under %+v", got, second)
	}
	write(t, second, failing())
	if _, err := store.Adopt(ctx, second.Ticket()); !exitcode.HasReason(err, LeaseLost) {
		t.Errorf("adopting an ended run gave %v", err)
	}
}

func TestOfRacingReopensOneWins(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	first, ref := start(store, api.Test)
	must(store.RequestCancel(ctx, "acme", ref.Record))
	write(t, first, failing())
	stopped := must(store.Get(ctx, ann, ref))
	second := soleWinner(t, store, func(s Store) (*Lease, error) { return reopen(s, stopped) })
	if got := must(store.Get(ctx, ann, ref)); got.Status != api.InProgress || got.EndTime != nil || got.Error != nil {
		t.Errorf("got %+v", got)
	}
	if must(second.Renew(ctx)) {
		t.Error("the earlier request to cancel still holds")
	}
	if _, err := first.Renew(ctx); !exitcode.HasReason(err, LeaseLost) {
		t.Errorf("the last holder got %v", err)
	}
}

func TestFollowGoesFromTheLatestResumptionToTheEnd(t *testing.T) {
	store := newStore(t)
	lease, ref := start(store, api.Test)
	follow := func(after int, want, reason string, heard func(string)) {
		t.Helper()
		got, err := followed(t, store, api.FollowRequest{RecordRef: ref, After: after}, heard)
		if got != want || reason == "" && err != nil || reason != "" && !exitcode.HasReason(err, reason) {
			t.Errorf("after %d: got %q and %v, want %q", after, got, err, want)
		}
	}
	write(t, lease, Step{Frames: []api.Event{text("a"), text("b")}})
	follow(0, "1 2 3", "", func(id string) {
		if id == "2" {
			write(t, lease, failing())
		}
	})
	follow(2, "3", "", func(string) {})
	follow(3, "", "run_ended", func(string) {})

	lease = must(reopen(store, must(store.Get(t.Context(), ann, ref))))
	write(t, lease, Step{Frames: []api.Event{text("c")}})
	// The owner dies, so the follower itself writes the closing frame.
	follow(0, "4 5", "", func(string) { store.Owner.Close() })
}
