package working

import (
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Access asks what sharing and grants say of a revision, where 0 is the deployed one. The hosted service has neither.
func Access(c *command.Call, agent string, revision int) (api.AgentAccess, error) {
	workspace, err := c.Client()
	if err != nil {
		return api.AgentAccess{}, err
	}
	if hosted, err := workspace.Hosted(c.Ctx); hosted || err != nil {
		return api.AgentAccess{}, err
	}
	return command.Do(c, api.GetAgentAccess, api.AccessQuery{Agent: agent, Revision: revision})
}

// NotGranted is the failure of a body that names a tool which the caller may not use.
func NotGranted(c *command.Call, tool string) *exitcode.Error {
	identity, err := command.Do(c, api.AuthHealth, api.None{})
	if err != nil {
		return api.NotGranted("This key's user", "USER", tool)
	}
	return api.NotGranted(identity.UserID, identity.UserID, tool)
}

// refuseTool puts an agent that is not shared first, as a grant would then be of no use.
func refuseTool(c *command.Call, agent, tool string) error {
	access, _ := Access(c, agent, 0) // The agent may not exist yet.
	if refusal := access.NotShared; refusal != nil {
		return exitcode.New(exitcode.Auth, refusal.Reason, "%s", refusal.Message).WithHint("%s", refusal.Hint)
	}
	return NotGranted(c, tool)
}

// Deploy makes a revision the one that runs, and says which gates go with the one before.
func Deploy(c *command.Call, ref api.RevisionRef) (api.Deployment, error) {
	deployment, err := command.Do(c, api.DeployRevision, ref)
	if lifted := deployment.LiftedApprovals; len(lifted) > 0 {
		c.Notice(command.Notice{
			Reason:  "approval_lifted",
			Message: fmt.Sprintf("With revision %d of %s, these no longer wait for a person: %s.", ref.Revision, ref.Agent, strings.Join(lifted, ", ")),
			Hint:    "If that was not meant, deploy the revision that ran before, or one that gates them with humanApproval or approveWrites.",
		})
	}
	return deployment, err
}
