// Package mcp holds the command that serves the others to an MCP client.
package mcp

import (
	"cmp"
	"context"
	"os"
	"time"

	"fruxon/internal/api/client"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/mcpserver"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

// Opener connects to a workspace that has been resolved.
type Opener func(ctx context.Context, home string, target workspace.Target, getenv func(string) string) (*client.Client, error)

type serveInput struct {
	Dir     string        `flag:"dir" value:"FOLDER" help:"The working folder, which no file access leaves. By default, the current one."`
	Timeout time.Duration `flag:"timeout" value:"TIME" default:"10m" help:"Stop a call after this long."`
}

// Commands returns the mcp group.
func Commands(version string, open Opener) []command.Command {
	return []command.Command{
		command.Group{Path: "mcp", Summary: "Be an MCP server, for drivers with no shell."},
		command.Spec[serveInput, command.Streamed]{
			Path: "mcp serve", Summary: "Serve these commands over MCP, on stdio.", Effect: command.Spends,
			Help: `Give your MCP client {"command": "fruxon", "args": ["mcp", "serve", "--dir", "PROJECT"]}. It gets three tools: describe, read and run. ` +
				"The workspace is fixed now. Commands that define tools, or touch keys, secrets, addresses or settings, are not offered, and nor is --jq: use --fields. " +
				"A guarded command asks the person, through elicitation. The server ends with its input.",
			Examples: []command.Example{{Command: "fruxon mcp serve --dir project --workspace local", Description: "Serve one project on the local workspace"}},
			Stream:   &command.Stream{OutlivesReader: true},
			Run: func(c *command.Call, in serveInput) (command.Streamed, error) {
				return command.Streamed{}, serve(c, in, version, open)
			},
		},
	}
}

func serve(c *command.Call, in serveInput, version string, open Opener) error {
	input, output, err := c.Stdio()
	if err != nil {
		return err
	}
	home, err := c.Home()
	if err != nil {
		return err
	}
	target, err := workspace.ResolveContext(c.Ctx, home, workspace.Choice{Name: c.Workspace, BaseURL: c.BaseURL}, c.Getenv)
	if err != nil {
		return err
	}
	if err := enter(cmp.Or(in.Dir, "."), home); err != nil {
		return err
	}
	guest := c.Guest(Offers(), target.Name, func(call *command.Call) (*client.Client, error) { return open(call.Ctx, home, target, c.Getenv) })
	return mcpserver.Serve(c.Ctx, guest, mcpserver.Options{Version: version, Workspace: target.Name, Timeout: in.Timeout, In: input, Out: output})
}

// enter makes folder the working folder, and the limit of every file access.
func enter(folder, home string) error {
	invalid := func(format string, args ...any) error {
		return exitcode.New(exitcode.Validation, "invalid_working_folder", format, args...).WithHint("Pass --dir with the folder of one project.")
	}
	if err := os.Chdir(folder); err != nil {
		return invalid("Cannot work in %s: %w.", folder, err)
	}
	// A relative FRUXON_HOME would now mean another folder.
	if err := os.Setenv("FRUXON_HOME", home); err != nil {
		return err
	}
	here, _ := userfile.Real(".") // Confine reports what fails here.
	if state, _ := userfile.Real(home); userfile.Within(here, state) || userfile.Within(state, here) {
		return invalid("The working folder %s overlaps %s, which holds keys and the tool catalog.", here, state)
	}
	if user, err := os.UserHomeDir(); err == nil {
		if user, _ = userfile.Real(user); userfile.Within(here, user) {
			return invalid("The working folder %s holds your whole home folder.", here)
		}
	}
	return userfile.Confine()
}
