package runinput

import (
	"fruxon/internal/api/lint"
	"fruxon/internal/cli/command"
)

// EndUser is embedded in the input of a command that starts a run.
type EndUser struct {
	UserID string `flag:"user-id" value:"ID" help:"Your application's own id for the person whom the run serves. Memories and sessions are kept for each."`
}

// EndUserID returns the id, or "" if none is given.
func (e EndUser) EndUserID(c *command.Call) (string, error) {
	if e.UserID == "" {
		return "", nil
	}
	if err := lint.UserID(e.UserID); err != nil {
		return "", err
	}
	workspace, err := c.Client()
	if err != nil {
		return "", err
	}
	return e.UserID, workspace.RequireEngine(c.Ctx, "--user-id")
}
