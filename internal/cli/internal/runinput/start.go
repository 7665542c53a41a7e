package runinput

import (
	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/api/lint"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Conversing says which conversation a run belongs to.
type Conversing struct {
	Session string `flag:"session,s" value:"ID" help:"Go on with the conversation of an earlier run's session_id."`
	As      string `flag:"as" value:"PARTICIPANT" help:"Whom the agent is talking to, by id or name. Its memory is kept for each."`
	EndUser
}

// Request begins the request for a run, and refuses what the hosted service would drop.
func (o Conversing) Request(c *command.Call, launch api.Launch) (api.RunRequest, error) {
	request := api.RunRequest{SessionID: o.Session, ParticipantID: o.As}
	workspace, err := c.Client()
	if err != nil {
		return request, err
	}
	if request.UserID, err = o.EndUserID(c); err != nil {
		return request, err
	}
	if o.As != "" || launch.Detach || launch.MaxCost > 0 || launch.MaxTokens > 0 {
		request.Launch = launch
		return request, workspace.RequireEngine(c.Ctx, "--as, --detach, --max-cost or --max-tokens")
	}
	if launch.TimeoutMs == 0 {
		return request, nil
	}
	hosted, err := workspace.Hosted(c.Ctx)
	if !hosted { // There, only the command keeps the time.
		request.Launch = launch
	}
	return request, err
}

// Starting is embedded in the input of a command that starts one run.
type Starting struct {
	Editing
	Attaching
	Conversing
}

// Request gathers all that the run is given.
func (s Starting) Request(c *command.Call, launch api.Launch, declared []api.Parameter) (api.RunRequest, error) {
	request, err := s.Conversing.Request(c, launch)
	if err != nil {
		return request, err
	}
	if request.Parameters, err = s.Read(c, declared); err != nil {
		return request, err
	}
	if request.Attachments, err = s.Attachments(c); err != nil {
		return request, err
	}
	_, err = attached.Gather(request.Attachments, request.Parameters, declared)
	return request, err
}

// Check reports every value that does not suit its declaration. schemaOf is what agents schema takes to show those.
func Check(c *command.Call, schemaOf string, values api.Values, declared []api.Parameter) error {
	notFiles, err := NotFiles(c, values, declared)
	if err != nil {
		return err
	}
	return lint.ParameterError(schemaOf, append(lint.Parameters(values, declared), notFiles...))
}

// Deployed returns the parameters of the deployed revision. They are not known if the key may only run agents,
// and the workspace is hosted or of an older release.
func Deployed(c *command.Call, agent string) (declared []api.Parameter, known bool, err error) {
	workspace, err := c.Client()
	if err != nil {
		return nil, false, err
	}
	hosted, err := workspace.Hosted(c.Ctx)
	if err == nil && !hosted {
		listed, err := command.Do(c, api.GetRunParameters, api.AgentRef{Agent: agent})
		if !exitcode.HasReason(err, "route_not_found") {
			return listed.Metadata, err == nil, err
		}
	}
	if err == nil {
		declared, err = readDeployed(c, agent)
	}
	if exitcode.Is(err, exitcode.Auth) {
		return nil, false, nil // If the key is no good at all, the run says so.
	}
	return declared, err == nil, err
}

func readDeployed(c *command.Call, agent string) ([]api.Parameter, error) {
	found, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: agent})
	if err != nil {
		return nil, err
	}
	if found.CurrentRevision == 0 {
		return nil, api.NotDeployed(agent)
	}
	listed, err := command.Do(c, api.GetParameters, api.RevisionRef{Agent: agent, Revision: found.CurrentRevision})
	return listed.Metadata, err
}
