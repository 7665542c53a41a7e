package runner

import (
	"context"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/server/store/runs"
)

func TestARunThatOutlivesReplicaAfterReplicaFails(t *testing.T) {
	f, who := newFleet(t), api.Principal{Workspace: "acme", User: "dana"}
	r, ctx := f.runners[0], t.Context()
	f.addTrigger(who.Workspace, api.TriggerSettings{Kind: "WEBHOOK", DisplayName: "hook"})
	adoptions := 0
	r.Runs.Replicated = true
	// Each replica takes the run, and dies.
	r.Detach = func(ctx context.Context, ticket runs.Ticket) error {
		adoptions++
		_, err := r.Adopt(ctx, ticket)
		return err
	}
	wanted, err := r.deployed(ctx, who, "a")
	f.must(wanted, err)
	started, err := r.start(ctx, who, wanted)
	f.must(started, err)
	for range maxRescues + 2 {
		f.must(f.db.ExecContext(ctx, "UPDATE runs SET heartbeat = 0"))
		f.must(r.Rescue(ctx, runs.LeaseLimit))
	}
	record, err := r.Runs.Get(ctx, who, api.RecordRef{Agent: "a", Record: started.lease.Record.ID})
	if err != nil || adoptions != maxRescues || record.Status != api.Failed || record.Reason != "interrupted" {
		t.Errorf("after %d adoptions: %+v, %v", adoptions, record, err)
	}
}
