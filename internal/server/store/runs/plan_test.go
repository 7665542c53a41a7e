package runs

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"path/filepath"
	"strings"
	"testing"

	"modernc.org/sqlite"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// spy notes each statement. Its connections can only prepare, so none gets past it.
type spy struct {
	path       string
	statements []string
}

type spiedConn struct {
	driver.Conn
	spy *spy
}

func (s *spy) Driver() driver.Driver { return &sqlite.Driver{} }

func (s *spy) Connect(context.Context) (driver.Conn, error) {
	conn, err := s.Driver().Open(s.path)
	return spiedConn{conn, s}, err
}

func (c spiedConn) Prepare(statement string) (driver.Stmt, error) {
	c.spy.statements = append(c.spy.statements, statement)
	return c.Conn.Prepare(statement)
}

// The plans are SQLite's, whichever database the other tests use.
func TestEveryListReadsAnIndexInOrder(t *testing.T) {
	ctx, watcher := t.Context(), &spy{path: filepath.Join(t.TempDir(), "test.db")}
	database, spied := must(db.OpenSQLite(ctx, watcher.path)), sql.OpenDB(watcher)
	defer database.Close()
	defer spied.Close()
	store := process(t, &db.DB{DB: spied}, t.TempDir())
	wantPlan := func(statement, want string) {
		t.Helper()
		steps := must(db.All(ctx, database, func(row db.Row) (step string, err error) {
			err = row.Scan(new(int), new(int), new(int), &step)
			return step, err
		}, "EXPLAIN QUERY PLAN "+statement, make([]any, strings.Count(statement, "$"))...))
		// A sort would be a second step.
		if len(steps) != 1 || steps[0] != "SEARCH runs USING INDEX "+want {
			t.Errorf("%s\n got: %q\nwant: %s", statement, steps, want)
		}
	}
	const times = " AND start_time>? AND (start_time,id)<(?,?))"
	const byStatus = "runs_by_status (workspace=? AND agent=? AND origin=?"
	const statusAndTimes = " AND (status,start_time)>(?,?) AND (status,start_time,id)<(?,?,?))"
	const bySession = "runs_by_session (workspace=? AND agent=? AND session_id=?"
	const byRevision = "runs_by_revision (workspace=? AND agent=? AND origin=? AND revision=?"
	const byTime = "runs_by_time (workspace=? AND agent=? AND origin=?"
	failed := []api.RunStatus{api.Failed}
	for _, c := range []struct {
		query api.RecordQuery
		index string
	}{
		{api.RecordQuery{}, byTime + times},
		{api.RecordQuery{Since: 1, Until: new(int64(2))}, byTime + times},
		{api.RecordQuery{Paging: api.Paging{PageToken: "5/a"}}, byTime + times},
		{api.RecordQuery{Statuses: failed, Since: 1, Paging: api.Paging{PageToken: "5/a"}}, byStatus + statusAndTimes},
		{api.RecordQuery{Statuses: []api.RunStatus{api.Failed, api.Cancelled}}, byStatus + statusAndTimes},
		{api.RecordQuery{Revisions: []int64{1, 2}}, byRevision + times},
		{api.RecordQuery{Revisions: []int64{1}, Statuses: failed}, byRevision + times},
		{api.RecordQuery{SessionID: "s"}, bySession + times},
		{api.RecordQuery{SessionID: "s", Revisions: []int64{1}, Statuses: failed}, bySession + times},
	} {
		for _, view := range []struct {
			origin api.Origin
			admin  bool
		}{{api.Production, false}, {api.Test, false}, {api.Production, true}, {api.Test, true}} {
			who := ann
			c.query.Origin, who.Admin = view.origin, view.admin
			watcher.statements = nil
			must(store.List(ctx, who, c.query))
			if len(watcher.statements) < 2 {
				t.Fatalf("%+v ran only %q", c.query, watcher.statements)
			}
			wantPlan(watcher.statements[0], byStatus+" AND status=?)") // The search for abandoned runs.
			for _, statement := range watcher.statements[1:] {
				wantPlan(statement, c.index)
			}
		}
	}
}
