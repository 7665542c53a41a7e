// Package embedded is the local workspace: the server, inside the CLI's own process.
package embedded

import (
	"context"
	"net/http"
	"path/filepath"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// owner is whoever can open the state folder.
var owner = api.Principal{Workspace: workspace.Local, User: "owner", Admin: true}

// Open returns a client of the workspace in home, and creates that if need be.
func Open(ctx context.Context, home, version string, getenv func(string) string) (*client.Client, error) {
	go runner.Warm()
	r, closeAll, err := openRunner(ctx, home, getenv)
	if err != nil {
		return nil, err
	}
	routes := server.New(version, r)
	return client.Embedded(workspace.Local, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		routes.ServeHTTP(w, request.WithContext(server.WithPrincipal(request.Context(), owner)))
	}), closeAll), nil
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

func openRunner(ctx context.Context, home string, getenv func(string) string) (r *runner.Runner, closeAll func(), err error) {
	if err := workspace.MakeHome(home); err != nil {
		return nil, nil, err
	}
	database, err := db.OpenSQLite(ctx, workspace.DatabasePath(home))
	if err != nil {
		return nil, nil, err
	}
	process := runs.NewOwner(filepath.Join(home, "owners"))
	r = runner.New(database, process, home, getenv)
	r.Detach = func(ctx context.Context, ticket runs.Ticket) error { return spawnWorker(ctx, home, ticket) }
	return r, func() {
		process.Close()
		database.Close()
	}, nil
}
