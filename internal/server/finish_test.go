package server_test

import (
	"context"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
)

// explosive is a failure that panics when it is read, which first happens while its run finishes.
type explosive struct{}

func (explosive) Error() string { return "explosive" }
func (explosive) As(any) bool   { panic("while finishing") }

type explosiveWorld struct{ runner.World }

func (explosiveWorld) Models(context.Context, *runner.Run, func(api.StatusEvent)) ([]engine.Model, error) {
	return nil, explosive{}
}

func TestAPanicWhileARunFinishesEndsOnlyThatRun(t *testing.T) {
	f, who := newFleet(t), api.Principal{Workspace: "acme", User: "dana"}
	f.addTrigger(who.Workspace, api.TriggerSettings{Kind: "WEBHOOK", DisplayName: "hook"})
	app, ctx := f.apps[0], t.Context()
	version, err := app.Stores.Deployed(ctx, who, "a")
	f.must(version, err)
	run := func(r *runner.Runner) (record api.Record, last api.Event) {
		started, err := r.Start(ctx, who, runner.Request{Version: version, Origin: api.Production})
		f.must(started, err)
		f.must(nil, started.Launch(ctx, false, runner.Watcher{Emit: func(event api.Event) error {
			last = event
			return nil
		}}))
		record, err = app.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: "a", Record: started.Record().ID})
		f.must(record, err)
		return record, last
	}

	broken := app.Runner.Options
	broken.WorldOf = func(input saved.Input) runner.World { return explosiveWorld{app.Runner.WorldOf(input)} }
	record, last := run(runner.New(broken))
	if last.Name != "error" || !strings.Contains(string(last.Data), "while finishing") {
		t.Errorf("the last event is %s: %s", last.Name, last.Data)
	}
	if record.Status != api.Failed || record.Reason != api.ReasonInterrupted {
		t.Errorf("the run that panicked: %+v", record)
	}
	if record, _ = run(app.Runner); record.Status != api.Completed {
		t.Errorf("the next run: %+v", record)
	}
}
