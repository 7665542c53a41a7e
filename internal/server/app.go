package server

import (
	"context"
	"os"

	"fruxon/internal/api"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/access"
	"fruxon/internal/server/answering"
	"fruxon/internal/server/directory"
	"fruxon/internal/server/evaluation"
	"fruxon/internal/server/execution"
	"fruxon/internal/server/firing"
	"fruxon/internal/server/history"
	"fruxon/internal/server/metrics"
	"fruxon/internal/server/retention"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/sandbox"
	"fruxon/internal/server/spans"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/grants"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/toolset"
	"fruxon/internal/server/world"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/python"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/toolfile"
)

// Options is what a process brings to its workspaces.
type Options struct {
	Runs   runs.Store // It holds the database.
	Home   string     // The state folder, whose tools and secrets runs use.
	Getenv func(string) string
	// Detach has a run adopted by something that outlives this request.
	Detach func(context.Context, *runner.Runner, runs.Ticket) error
	// Served is set when others call over a network. No request then waits for a
	// run that it does not stream, and private addresses need a grant.
	Served   bool
	Capacity runner.Capacity
	// Notify, if set, hears of trouble that fails no request.
	Notify func(api.Notice)
}

// App is every part of the server, wired together.
type App struct {
	Stores      *store.All
	Door        access.Door
	Runner      *runner.Runner
	Tools       toolset.Kinds
	Directory   directory.Directory
	Execution   execution.Service
	Answering   answering.Service
	History     history.Service
	Retention   retention.Service
	Firing      firing.Service
	Sandboxes   sandbox.Service
	Evaluations evaluation.Service
}

// NewApp reads nothing.
func NewApp(options Options) *App {
	secrets := keychain.Open(options.Home)
	egress := access.Egress{Grants: grants.Store{DB: options.Runs.DB}, Guarded: options.Served}
	interpreter := python.Open(options.Home)
	stores := store.Open(store.Options{
		Runs: options.Runs, Served: options.Served, Secrets: secrets, Getenv: options.Getenv, Dialer: egress.Dialer, Python: interpreter,
	})
	folder, _ := os.Getwd() // A process whose folder is gone has no project.
	door := access.Door{Stores: stores}
	tools := toolset.Kinds{
		Stores: stores, Catalog: catalog.Open(options.Home, secrets), Skills: skills.Open(options.Home), Door: door, Egress: egress,
		Python: interpreter, Servers: toolset.NewHolder(),
	}
	var counted *metrics.Registry
	if options.Served {
		counted = metrics.New()
	}
	runs := runner.New(runner.Options{
		Runs: stores.Runs, Gates: stores.Gates, Budgets: stores.Budgets, Attachments: stores.Attachments, Door: door,
		Capacity: options.Capacity,
		WorldOf:  world.Worlds{Providers: stores.Providers, Kinds: tools}.Of,
		Detach:   options.Detach, Background: options.Served, Folder: folder, Project: toolfile.ProjectOf(folder),
		Spans: &spans.Tracer{Getenv: options.Getenv, Secrets: catalog.OwnSecrets, Notify: options.Notify}, Metrics: counted,
	})
	people := directory.Directory{Stores: stores}
	answers := answering.Service{Gates: stores.Gates, Runner: runs}
	past := history.Service{Stores: stores}
	triggers := firing.Service{Stores: stores, Door: door, Runner: runs}
	return &App{
		Stores: stores, Door: door, Runner: runs, Tools: tools, Directory: people, Answering: answers, History: past, Firing: triggers,
		Execution:   execution.Service{Stores: stores, Runner: runs, Directory: people, Door: door},
		Evaluations: evaluation.Service{Stores: stores, Runner: runs, Door: door, Offered: make(chan struct{}, 1)},
		Retention:   retention.Service{Stores: stores, Door: door},
		Sandboxes: sandbox.Service{
			Stores: stores, Runner: runs, Door: door, Tools: tools, Directory: people, Answering: answers, History: past, Firing: triggers,
		},
	}
}

// Close stops the tool servers that are still held, and sends the last spans.
func (a *App) Close() {
	a.Tools.Servers.Close()
	a.Runner.Spans.Close()
}
