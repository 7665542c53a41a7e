// Package cli gathers every command into one application.
package cli

import (
	"context"
	"slices"

	"fruxon/internal/api/client"
	"fruxon/internal/cli/agents"
	"fruxon/internal/cli/assets"
	"fruxon/internal/cli/budgets"
	"fruxon/internal/cli/chat"
	"fruxon/internal/cli/chats"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/doctor"
	"fruxon/internal/cli/drafts"
	"fruxon/internal/cli/evals"
	"fruxon/internal/cli/evaluations"
	"fruxon/internal/cli/executions"
	"fruxon/internal/cli/gates"
	"fruxon/internal/cli/grants"
	"fruxon/internal/cli/guides"
	"fruxon/internal/cli/integrations"
	"fruxon/internal/cli/keys"
	"fruxon/internal/cli/mcp"
	"fruxon/internal/cli/memories"
	"fruxon/internal/cli/people"
	"fruxon/internal/cli/project"
	"fruxon/internal/cli/providers"
	"fruxon/internal/cli/rawapi"
	"fruxon/internal/cli/sandbox"
	"fruxon/internal/cli/scenarios"
	"fruxon/internal/cli/serve"
	"fruxon/internal/cli/signin"
	"fruxon/internal/cli/skills"
	"fruxon/internal/cli/tools"
	"fruxon/internal/cli/topics"
	"fruxon/internal/cli/triggers"
	"fruxon/internal/machine/workspace"
	"fruxon/schemas"
)

// Engine is what runs agents. Only main knows it, so no command can reach past the API.
type Engine interface {
	// OpenLocal opens the embedded workspace.
	OpenLocal(ctx context.Context, home, version string, getenv func(string) string) (*client.Client, error)
	doctor.Store
	serve.Host
}

// App returns the command line.
func App(version string, engine Engine) *command.App {
	open := func(ctx context.Context, home string, target workspace.Target, getenv func(string) string) (*client.Client, error) {
		if target.Name == workspace.Local {
			return engine.OpenLocal(ctx, home, version, getenv)
		}
		return client.Remote(target.Name, target.BaseURL, target.Token), nil
	}
	return &command.App{
		Version: version, Schemas: schemas.Files,
		Commands: slices.Concat(
			project.Commands(), agents.Commands(), []command.Command{project.ExportCommand()}, drafts.Commands(), executions.Commands(), chats.Commands(), budgets.Commands(),
			chat.Commands(), sandbox.Commands(), scenarios.Commands(), evals.Commands(version),
			evaluations.Commands(), gates.Commands(), topics.Commands(), memories.Commands(), people.Commands(), triggers.Commands(),
			tools.Commands(), skills.Commands(), assets.Commands(), integrations.Commands(), providers.Commands(),
			signin.Commands(), keys.Commands(), serve.Commands(version, engine), mcp.Commands(version, open), rawapi.Commands(), grants.Commands(), doctor.Commands(engine), guides.Commands(),
		),
		Connect: func(c *command.Call) (*client.Client, error) {
			home, err := c.Home()
			if err != nil {
				return nil, err
			}
			target, err := workspace.ResolveContext(c.Ctx, home, workspace.Choice{Name: c.Workspace, BaseURL: c.BaseURL}, c.Getenv)
			if err != nil {
				return nil, err
			}
			return open(c.Ctx, home, target, c.Getenv)
		},
	}
}
