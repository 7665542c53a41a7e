package drafts

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
)

var (
	ann = api.Principal{Workspace: "acme", User: "ann"}
	ref = api.DraftRef{RevisionRef: api.RevisionRef{Agent: "bot", Revision: 1}}
)

func newStore(t *testing.T) Store {
	store := Store{DB: dbtest.Open(t)}
	dbtest.AddAgent(t, store.DB, "acme", "bot")
	dbtest.AddAgent(t, store.DB, "other", "bot")
	return store
}

func body(mark any) json.RawMessage {
	return fmt.Appendf(nil, `{"mark":"%v\u0000","definition":{}}`, mark)
}

func put(t *testing.T, store Store, ifMatch *int, mark any) (api.Draft, error) {
	return store.Put(t.Context(), ann, api.DraftPayload[json.RawMessage]{DraftRef: api.DraftRef{RevisionRef: ref.RevisionRef, IfMatch: ifMatch}, Body: body(mark)}, body("base"))
}

func TestHistory(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	for i, step := range []struct {
		do, reason, head string
		version          int
		undo, redo       bool
	}{
		{do: "undo", reason: "draft_not_found"},
		{"put a", "", "a", 1, true, false},
		{"put a", "", "a", 1, true, false},
		{"redo", "nothing_to_redo", "a", 1, true, false},
		{"put b", "", "b", 2, true, false},
		{"undo", "", "a", 3, true, true},
		{"undo", "", "base", 4, false, true},
		{"undo", "nothing_to_undo", "base", 4, false, true},
		{"redo", "", "a", 5, true, true},
		{"put c", "", "c", 6, true, false},
		{"reset", "", "base", 7, true, false},
		{"undo", "", "c", 8, true, true},
		{do: "discard"},
		{do: "discard", reason: "draft_not_found"},
		// The version goes on, so no If-Match from before the discard fits again.
		{"put base", "", "base", 10, false, false},
	} {
		var err error
		switch verb, mark, _ := strings.Cut(step.do, " "); verb {
		case "put":
			_, err = put(t, store, nil, mark)
		case "undo":
			_, err = store.Undo(ctx, ann, ref)
		case "redo":
			_, err = store.Redo(ctx, ann, ref)
		case "reset":
			_, err = store.Reset(ctx, ann, ref, body("base"))
		case "discard":
			_, err = store.Discard(ctx, ann, ref)
		}
		if (err != nil || step.reason != "") && !exitcode.HasReason(err, step.reason) {
			t.Fatalf("step %d %+v: got %v", i, step, err)
		}
		got, err := store.Get(ctx, ann, ref.RevisionRef)
		if err != nil || (got == nil) != (step.head == "") ||
			got != nil && (string(got.HeadData) != string(body(step.head)) || got.Version != step.version || got.CanUndo != step.undo || got.CanRedo != step.redo) {
			t.Fatalf("step %d %+v: got %+v, %v", i, step, got, err)
		}
	}
}

func TestUndoReachesOnlyTheHistoryDepth(t *testing.T) {
	store := newStore(t)
	const extra = 3
	for i := range historyDepth + extra {
		if _, err := put(t, store, nil, i); err != nil {
			t.Fatal(err)
		}
	}
	var oldest api.Draft
	for range historyDepth - 1 {
		var err error
		if oldest, err = store.Undo(t.Context(), ann, ref); err != nil {
			t.Fatal(err)
		}
	}
	if oldest.CanUndo || len(oldest.History) != historyDepth || string(oldest.HeadData) != string(body(extra)) {
		t.Errorf("at %s of %d states, canUndo %v", oldest.HeadData, len(oldest.History), oldest.CanUndo)
	}
}

func TestOneOfRacingWritesWins(t *testing.T) {
	store := newStore(t)
	for version := range 2 { // First to create the draft, then to change it.
		winners := make(chan json.RawMessage, 16)
		var racers sync.WaitGroup
		for i := range cap(winners) {
			racers.Go(func() {
				mark := fmt.Sprint(version, i)
				if _, err := put(t, store, &version, mark); err == nil {
					winners <- body(mark)
				} else if !exitcode.HasReason(err, "stale_draft") {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		got, err := store.Get(t.Context(), ann, ref.RevisionRef)
		if count := len(winners); err != nil || count != 1 || got.Version != version+1 || string(got.HeadData) != string(<-winners) {
			t.Fatalf("%d winners left %+v, %v", count, got, err)
		}
	}
}

func TestADraftBelongsToOneUserWorkspaceAndRevision(t *testing.T) {
	store := newStore(t)
	if _, err := put(t, store, nil, "mine"); err != nil {
		t.Fatal(err)
	}
	for _, other := range []struct {
		workspace, user string
		revision        int
	}{{"acme", "bob", 1}, {"other", "ann", 1}, {"acme", "ann", 2}} {
		who, at := api.Principal{Workspace: other.workspace, User: other.user}, api.DraftRef{RevisionRef: api.RevisionRef{Agent: "bot", Revision: other.revision}}
		if got, err := store.Get(t.Context(), who, at.RevisionRef); got != nil || err != nil {
			t.Errorf("%v sees %+v, %v", other, got, err)
		}
		if _, err := store.Put(t.Context(), who, api.DraftPayload[json.RawMessage]{DraftRef: at, Body: body("theirs")}, nil); err != nil {
			t.Error(err)
		}
		if _, err := store.Discard(t.Context(), who, at); err != nil {
			t.Error(err)
		}
	}
	if got, err := store.Get(t.Context(), ann, ref.RevisionRef); got == nil || got.Version != 1 || string(got.HeadData) != string(body("mine")) {
		t.Errorf("others left %+v, %v", got, err)
	}
}
