// Package embedded is the local workspace: the server, inside the CLI's own process.
package embedded

import (
	"context"
	"net/http"
	"path/filepath"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// owner is whoever can open the state folder.
var owner = api.Principal{Workspace: workspace.Local, User: api.LocalOwner, Admin: true}

// Open returns a client of the workspace in home, and creates that if need be.
func Open(ctx context.Context, home, version string, getenv func(string) string) (*client.Client, error) {
	studyShapes()
	// Notices wait for the command's end, so that none lands in the middle of its output.
	var mu sync.Mutex
	var notices []api.Notice
	app, closeAll, err := openApp(ctx, home, getenv, func(notice api.Notice) {
		mu.Lock()
		defer mu.Unlock()
		notices = append(notices, notice)
	})
	if err != nil {
		return nil, err
	}
	routes := server.New(version, app)
	var local *client.Client
	local = client.Embedded(workspace.Local, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		routes.ServeHTTP(w, request.WithContext(server.WithPrincipal(request.Context(), owner)))
	}), func() {
		closeAll()
		for _, notice := range notices {
			local.Notify(notice)
		}
	})
	return local, nil
}

// Check fails if the database in home does not open, or is damaged anywhere.
func Check(ctx context.Context, home string) error {
	database, err := db.OpenSQLite(ctx, workspace.DatabasePath(home))
	if err != nil {
		return err
	}
	defer database.Close()
	return database.Check(ctx)
}

func openApp(ctx context.Context, home string, getenv func(string) string, notify func(api.Notice)) (app *server.App, closeAll func(), err error) {
	if err := workspace.MakeHome(home); err != nil {
		return nil, nil, err
	}
	database, err := db.OpenSQLite(ctx, workspace.DatabasePath(home))
	if err != nil {
		return nil, nil, err
	}
	process := runs.NewOwner(filepath.Join(home, "owners"))
	app = server.NewApp(server.Options{
		Runs: runs.Store{DB: database, Owner: process}, Home: home, Getenv: getenv, Notify: notify,
		Detach: func(ctx context.Context, _ *runner.Runner, ticket runs.Ticket) error {
			return spawnWorker(ctx, home, ticket)
		},
	})
	return app, func() {
		app.Close()
		process.Close()
		database.Close()
	}, nil
}
