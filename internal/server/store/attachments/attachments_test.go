package attachments

import (
	"bytes"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// addRun makes an agent and a run of the same id, which has the contents.
func addRun(t *testing.T, s Store, workspace, id string, contents Bytes) {
	t.Helper()
	dbtest.AddAgent(t, s.DB, workspace, id)
	_, err := s.DB.ExecContext(t.Context(), `
		INSERT INTO runs (workspace, id, agent, revision, origin, started_by, session_id, status, start_time,
			tally, owner, machine, epoch, heartbeat)
		VALUES ($1, $2, $2, 1, 'TEST', '', '', 'COMPLETED', 0, '{}', '', '', 1, 0)`, workspace, id)
	check(t, err)
	for range 2 {
		check(t, s.DB.Write(t.Context(), func(tx db.Querier) error { return Keep(t.Context(), tx, workspace, id, contents) }))
	}
}

func TestBytesAreKeptOnceUntilTheirLastRunGoes(t *testing.T) {
	s := Store{DB: dbtest.Open(t)}
	binary, digits := []byte{0, 0xFF, '\\', 0}, []byte("007")
	addRun(t, s, "acme", "first", Bytes{"shared": binary, "own": digits})
	addRun(t, s, "acme", "second", Bytes{"shared": binary})
	addRun(t, s, "other", "first", Bytes{"shared": binary})
	want := func(workspace, digest string, data []byte) {
		t.Helper()
		got, err := s.Read(t.Context(), workspace, digest)
		if !bytes.Equal(got, data) || exitcode.HasReason(err, "attachment_not_found") != (data == nil) {
			t.Errorf("%s of %s: %q, %v", digest, workspace, got, err)
		}
	}
	remove := func(run string) {
		t.Helper()
		_, err := s.DB.ExecContext(t.Context(), "DELETE FROM runs WHERE workspace = 'acme' AND id = $1", run)
		check(t, err)
		check(t, s.Sweep(t.Context(), "acme"))
	}
	if rows, err := db.Single[int](s.DB.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM attachments")); err != nil || rows != 3 {
		t.Errorf("%d rows, %v", rows, err)
	}
	want("acme", "own", digits)
	want("other", "own", nil)
	remove("first")
	want("acme", "own", nil)
	want("acme", "shared", binary)
	remove("second")
	want("acme", "shared", nil)
	want("other", "shared", binary)
}
