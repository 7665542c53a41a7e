package applies

import (
	"context"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db/dbtest"
)

func TestOneTurnAtATimeInEachWorkspace(t *testing.T) {
	s := Store{DB: dbtest.Open(t)}
	type change = func(context.Context, api.Principal, api.ApplyTurnRef) (api.ApplyTurn, error)
	want := func(do change, workspace, id string, held bool) {
		t.Helper()
		turn, err := do(t.Context(), api.Principal{Workspace: workspace, User: id}, api.ApplyTurnRef{Turn: id})
		if err != nil || turn.Held != held {
			t.Fatalf("%s: %+v, %v", id, turn, err)
		}
	}
	want(s.Renew, "acme", "ann", false)
	want(s.Take, "acme", "ann", true)
	want(s.Take, "acme", "ann", true)
	want(s.Take, "acme", "bob", false)
	want(s.End, "acme", "bob", false)
	want(s.Take, "other", "bob", true)
	want(s.Renew, "acme", "ann", true)
	want(s.End, "acme", "ann", true)
	want(s.Renew, "acme", "ann", true) // One that arrives late does not bring the turn back.
	want(s.Take, "acme", "bob", true)

	if _, err := s.DB.ExecContext(t.Context(), "UPDATE apply_turns SET expires_at = 1"); err != nil {
		t.Fatal(err)
	}
	want(s.Take, "acme", "cat", true)
	want(s.Renew, "acme", "bob", false)
	want(s.End, "acme", "bob", false)
}
