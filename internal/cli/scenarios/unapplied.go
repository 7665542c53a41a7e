package scenarios

import (
	"slices"

	"fruxon/internal/agentfile"
	"fruxon/internal/api"
	"fruxon/internal/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/jsontext"
	"fruxon/internal/scenario"
)

// checkApplied says when the verdict will be about a deployed body, and not about the
// edited file in this folder. That may be what is wanted, so it fails only if strict.
func checkApplied(c *command.Call, scenarios []*scenario.Scenario, strict bool) error {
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
		if file.FillModel(body.Definition.Provider); err != nil || jsontext.Equal(file.Body, deployed.Body) {
			continue
		}
		unapplied := exitcode.New(exitcode.Conflict, "not_applied", "%s differs from the deployed revision, which is what is tested.", path).WithHint("Run fruxon apply first.")
		if err := failOrNote(c, strict, unapplied); err != nil {
			return err
		}
	}
	return nil
}
