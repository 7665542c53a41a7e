package receipts

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

func TestOnce(t *testing.T) {
	store, writes := Store{DB: dbtest.Open(t)}, 0
	ada, bob := api.Principal{Workspace: "team", KeyID: "a"}, api.Principal{Workspace: "team", KeyID: "b"}
	expect := func(who api.Principal, key, request, body, want string, wantWrites int) {
		t.Helper()
		got, err := store.Once(t.Context(), who, key, []byte(request), func(context.Context) (json.RawMessage, error) {
			writes++
			if body == "fail" {
				return nil, exitcode.New(exitcode.Conflict, "taken", "Taken.")
			}
			return json.RawMessage(body), nil
		})
		if err != nil {
			got = []byte(exitcode.From(err).Reason)
		}
		if string(got) != want || writes != wantWrites {
			t.Errorf("got %s after %d writes, want %s after %d", got, writes, want, wantWrites)
		}
	}
	expect(ada, "k", "r", "1", "1", 1)
	expect(ada, "k", "r", "2", "1", 1)
	expect(ada, "k", "other", "2", "idempotency_key_reused", 1)
	expect(bob, "k", "r", "2", "2", 2)
	expect(ada, "failing", "r", "fail", "taken", 3)
	expect(ada, "failing", "r", "1", "taken", 3)

	// This is all that a process leaves when it dies in the middle of a write.
	if _, err := store.claim(t.Context(), ada, sign("died", nil), sign("died", []byte("r"))); err != nil {
		t.Fatal(err)
	}
	expect(ada, "died", "r", "1", "request_in_progress", 3)

	for i, field := range []string{"token", "webhookKey", "signingSecret"} {
		body := `{"made":{"` + field + `":"hush"}}`
		expect(ada, field, "r", body, body, 4+i)
		expect(ada, field, "r", body, "already_done", 4+i)
	}
	stored, err := db.All(t.Context(), store.DB, db.Single[string], "SELECT COALESCE(answer, '') FROM receipts")
	if err != nil || strings.Contains(strings.Join(stored, ""), "hush") {
		t.Errorf("stored %q: %v", stored, err)
	}

	if _, err := store.DB.ExecContext(t.Context(), "UPDATE receipts SET expires_at = 1"); err != nil {
		t.Fatal(err)
	}
	expect(ada, "k", "other", "3", "3", 7)
}
