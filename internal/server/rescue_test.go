package server_test

import (
	"context"
	"os"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/runs"
)

func TestARunThatOutlivesReplicaAfterReplicaFails(t *testing.T) {
	f, who := newFleet(t), api.Principal{Workspace: "acme", User: "dana"}
	ctx := t.Context()
	f.addTrigger(who.Workspace, api.TriggerSettings{Kind: "WEBHOOK", DisplayName: "hook"})
	adoptions := 0
	// Each replica takes the run, and dies.
	r := server.NewApp(server.Options{
		Runs: runs.Store{DB: f.db, Owner: f.apps[0].Stores.Runs.Owner, Replicated: true}, Home: t.TempDir(), Getenv: os.Getenv,
		Detach: func(ctx context.Context, r *runner.Runner, ticket runs.Ticket) error {
			adoptions++
			_, err := r.Adopt(ctx, ticket)
			return err
		},
	})
	version, err := r.Stores.Deployed(ctx, who, "a")
	f.must(version, err)
	started, err := r.Runner.Start(ctx, who, runner.Request{Version: version, Origin: api.Production})
	f.must(started, err)
	for range runner.MaxRescues + 2 {
		f.must(f.db.ExecContext(ctx, "UPDATE runs SET heartbeat = 0"))
		f.must(r.Runner.Rescue(ctx, runs.LeaseLimit))
	}
	record, err := r.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: "a", Record: started.Record().ID})
	if err != nil || adoptions != runner.MaxRescues || record.Status != api.Failed || record.Reason != "interrupted" {
		t.Errorf("after %d adoptions: %+v, %v", adoptions, record, err)
	}
}
