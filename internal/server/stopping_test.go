package server_test

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
)

// stopAtFirstFrame stops the server between a stream's first frame and its next read of the database.
type stopAtFirstFrame struct {
	*httptest.ResponseRecorder
	stop context.CancelCauseFunc
}

func (w stopAtFirstFrame) Write(frame []byte) (int, error) {
	w.stop(runner.ErrShutdown)
	return w.ResponseRecorder.Write(frame)
}

func TestAStopThatCutsAReadShortIsNoCancellation(t *testing.T) {
	f, who := newFleet(t), api.Principal{Workspace: "acme", User: "dana", Admin: true}
	f.addTrigger(who.Workspace, api.TriggerSettings{Kind: "WEBHOOK", DisplayName: "hook"})
	app := f.apps[0]
	version, err := app.Stores.Deployed(t.Context(), who, "a")
	f.must(version, err)
	run, err := app.Runner.Start(t.Context(), who, runner.Request{Version: version, Origin: api.Production})
	f.must(run, err)
	f.must(nil, run.CarryHere(t.Context()))
	// With no last frame, a follower goes back to the database.
	f.must(app.Stores.Runs.DB.ExecContext(t.Context(), "DELETE FROM frames WHERE name = 'done'"))

	ctx, stop := context.WithCancelCause(server.WithPrincipal(t.Context(), who))
	defer stop(nil)
	record := api.TenantPrefix + "acme/agents/a/executionRecords/" + run.Record().ID
	for _, path := range []string{record + ":follow", record} {
		answer := stopAtFirstFrame{httptest.NewRecorder(), stop}
		server.New("test", app).ServeHTTP(answer, httptest.NewRequestWithContext(ctx, "GET", path, nil))
		if said := answer.Body.String(); !strings.Contains(said, api.ServerStopping) {
			t.Errorf("%s said: %s", path, said)
		}
	}
}
