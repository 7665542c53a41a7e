package retention

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/server/access"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/attachments"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func addRun(t *testing.T, tx db.Querier, workspace string, run api.Record) {
	t.Helper()
	run.AgentID, run.Origin, run.SessionID = "bot", api.Test, "chat"
	_, err := tx.ExecContext(t.Context(), `
		INSERT INTO runs (workspace, id, agent, revision, origin, started_by, end_user, session_id, status, start_time, end_time,
			tally, owner, machine, epoch, heartbeat)
		VALUES ($1, $2, 'bot', 1, 'TEST', $3, $4, 'chat', $5, 1, $6, '{}', '', '', 1, 1)`,
		workspace, run.ID, run.StartedBy, run.UserID, run.Status, run.EndTime)
	check(t, err)
	check(t, topics.Begin(t.Context(), tx, api.Principal{Workspace: workspace, User: run.StartedBy}, run, api.Topic{}, "Hello"))
	check(t, attachments.Keep(t.Context(), tx, workspace, run.ID, attachments.Bytes{run.ID: []byte("file")}))
}

func TestErasingAndPruningTakeOnlyWhatTheyChoose(t *testing.T) {
	database := dbtest.Open(t)
	stores := store.Open(store.Options{Runs: runs.Store{DB: database}})
	s := Service{Stores: stores, Door: access.Door{Stores: stores}}
	for _, workspace := range []string{"acme", "other"} {
		dbtest.AddAgent(t, database, workspace, "bot")
	}
	old, recent := new(int64(2)), new(db.Now())
	check(t, database.Write(t.Context(), func(tx db.Querier) error {
		for i := range pageSize + 1 {
			addRun(t, tx, "acme", api.Record{ID: fmt.Sprint("old", i), StartedBy: "shop", Status: api.Completed, EndTime: old})
		}
		addRun(t, tx, "acme", api.Record{ID: "waiting", StartedBy: "shop", Status: api.Waiting, EndTime: old})
		addRun(t, tx, "acme", api.Record{ID: "ada", StartedBy: "shop", UserID: "ada", Status: api.Failed, EndTime: recent})
		addRun(t, tx, "acme", api.Record{ID: "namesake", StartedBy: "blog", UserID: "ada", Status: api.Completed, EndTime: recent})
		addRun(t, tx, "other", api.Record{ID: "abroad", StartedBy: "shop", UserID: "ada", Status: api.Completed, EndTime: recent})
		return nil
	}))

	erasure, err := s.Erase(t.Context(), api.Principal{Workspace: "acme", User: "shop"}, api.Payload[api.EndUser]{Body: api.EndUser{UserID: "ada"}})
	check(t, err)
	pruned, err := s.Retain(t.Context(), time.Hour)
	check(t, err)
	if erasure.DeletedRuns != 1 || pruned != pageSize+1 {
		t.Errorf("erased %d runs and pruned %d", erasure.DeletedRuns, pruned)
	}
	for _, query := range []string{"SELECT id FROM runs ORDER BY id", "SELECT digest FROM attachments ORDER BY digest"} {
		left, err := db.All(t.Context(), database, db.Single[string], query)
		if err != nil || !slices.Equal(left, []string{"abroad", "namesake", "waiting"}) {
			t.Errorf("%s gave %v, %v", query, left, err)
		}
	}
	for _, table := range []string{"topics", "messages"} {
		if count, err := db.Single[int](database.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+table)); err != nil || count != 3 {
			t.Errorf("%d %s are left: %v", count, table, err)
		}
	}
}
