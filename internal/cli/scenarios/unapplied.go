package scenarios

import (
	"slices"

	"fruxon/internal/agentfile"
	"fruxon/internal/api"
	"fruxon/internal/command"
	"fruxon/internal/jsontext"
	"fruxon/internal/scenario"
)

// noteUnapplied says when the verdict will be about a deployed body, and not
// about the edited file in this folder. It is only advice, so it never fails.
func noteUnapplied(c *command.Call, scenarios []*scenario.Scenario) {
	paths, _ := agentfile.Find(".", agentfile.IsAgentFile)
	for _, path := range paths {
		file, err := agentfile.Load(path, "")
		if err != nil || !slices.ContainsFunc(scenarios, func(s *scenario.Scenario) bool { return s.Agent == file.ID && s.Revision != "draft" }) {
			continue
		}
		agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: file.ID})
		if err != nil {
			continue
		}
		deployed, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: file.ID, Revision: agent.CurrentRevision})
		body, _ := api.ParseBody(deployed.Body)
		if file.FillModel(body.Definition.Provider); err == nil && !jsontext.Equal(file.Body, deployed.Body) {
			c.Notice(command.Notice{Reason: "not_applied", Message: path + " differs from the deployed revision, which is what is tested.", Hint: "Run fruxon apply first."})
		}
	}
}
