package server_test

import (
	"encoding/json"
	"sync"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/runs"
)

// fleet is several apps on one database, as the replicas of a server are.
type fleet struct {
	*testing.T
	db   *db.DB
	apps []*server.App
}

func newFleet(t *testing.T) fleet {
	f, home := fleet{T: t, db: dbtest.Open(t)}, t.TempDir()
	for range 8 {
		owner := runs.NewOwner(home)
		t.Cleanup(owner.Close)
		f.apps = append(f.apps, server.NewApp(server.Options{Runs: runs.Store{DB: f.db, Owner: owner}, Home: home, Getenv: func(string) string { return "" }}))
	}
	return f
}

func (f fleet) must(_ any, err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// addTrigger has dana bind a trigger to two new agents.
func (f fleet) addTrigger(workspace string, settings api.TriggerSettings) api.Trigger {
	r, ctx, who := f.apps[0], f.Context(), api.Principal{Workspace: workspace, User: "dana"}
	given := api.NewTrigger{TriggerSettings: settings}
	for _, id := range []string{"a", "b"} {
		body := json.RawMessage(`{"definition": {"userPrompt": {"template": "Go."}, "provider": {"providerId": "scripted", "script": [{"text": "Done."}]}}}`)
		f.must(r.Stores.Agents.Create(ctx, who, api.Payload[api.NewAgent]{Body: api.NewAgent{ID: id}}))
		f.must(r.Stores.Agents.CreateRevision(ctx, who, api.AgentPayload[json.RawMessage]{Agent: id, Body: body}))
		f.must(r.Stores.Agents.Deploy(ctx, who, api.RevisionRef{Agent: id, Revision: 1}))
		given.Bindings = append(given.Bindings, api.TriggerBinding{AgentID: id})
	}
	created, err := r.Firing.CreateTrigger(ctx, who, api.TriggerCreation{Body: given})
	f.must(created, err)
	return created
}

func (f fleet) race(act func(*server.App) error) {
	var group sync.WaitGroup
	for _, r := range f.apps {
		group.Go(func() {
			if err := act(r); err != nil {
				f.Error(err)
			}
		})
	}
	group.Wait()
}

func (f fleet) wantRows(want int, from string, args ...any) {
	f.Helper()
	if got, err := db.Single[int](f.db.QueryRowContext(f.Context(), "SELECT COUNT(*) FROM "+from, args...)); err != nil || got != want {
		f.Fatalf("%s: got %d and %v, want %d", from, got, err, want)
	}
}

func TestASchedulesInstantFiresOnce(t *testing.T) {
	f := newFleet(t)
	for _, workspace := range []string{"one", "two"} {
		f.addTrigger(workspace, api.TriggerSettings{Kind: api.ScheduleTrigger, DisplayName: "hourly", TriggerSchedule: api.TriggerSchedule{ScheduleFrequency: "INTERVAL", IntervalValue: 1, IntervalUnit: "HOURS"}})
	}
	fireDue := func(r *server.App) error { return r.Firing.FireDue(t.Context()) }
	f.race(fireDue)
	f.wantRows(0, "runs")
	missed := time.Now().Add(-330 * time.Minute)
	// The second round is what a process leaves that dies before it moves the schedule on.
	for range 2 {
		f.must(f.db.ExecContext(t.Context(), "UPDATE triggers SET next_at = $1", missed.UnixMilli()))
		f.race(fireDue)
		f.wantRows(4, "runs")
		f.wantRows(2, "triggers WHERE next_at = $1", missed.Add(6*time.Hour).UnixMilli())
		f.must(f.db.ExecContext(t.Context(), "UPDATE trigger_events SET settled = FALSE"))
	}
	f.wantRows(4, "runs WHERE status = 'COMPLETED' AND origin = 'PRODUCTION' AND started_by = 'dana'")
	f.wantRows(2, "trigger_events")
}

func TestADeliveryFiresOnce(t *testing.T) {
	f := newFleet(t)
	hook := f.addTrigger("one", api.TriggerSettings{Kind: api.WebhookTrigger, DisplayName: "hook"})
	f.wantRows(0, "triggers WHERE key_hash = $1", hook.WebhookKey)
	for _, wrong := range [][3]string{{"one", hook.ID, ""}, {"one", hook.ID, hook.WebhookKey + "x"}, {"two", hook.ID, hook.WebhookKey}, {"one", "hook", hook.WebhookKey}} {
		if _, err := f.apps[0].Firing.DeliverWebhook(t.Context(), wrong[0], wrong[1], wrong[2], "d", nil); !exitcode.Is(err, exitcode.Auth) {
			t.Errorf("%q: got %v", wrong, err)
		}
	}
	deliver := func(r *server.App, id string) (api.TriggerFiring, error) {
		return r.Firing.DeliverWebhook(t.Context(), "one", hook.ID, hook.WebhookKey, id, []byte("{}"))
	}
	f.race(func(r *server.App) error {
		_, err := deliver(r, "d")
		return err
	})
	if again, err := deliver(f.apps[0], "d"); err != nil || again.Outcome != api.EventDuplicate {
		t.Errorf("got %+v and %v", again, err)
	}
	f.wantRows(2, "runs")
	f.must(deliver(f.apps[0], ""))
	f.must(deliver(f.apps[0], ""))
	f.wantRows(6, "runs")
}
