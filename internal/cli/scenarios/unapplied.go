package scenarios

import (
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
	tested := map[string]bool{}
	for _, s := range scenarios {
		if s.Revision != "draft" {
			tested[s.Agent] = true
		}
	}
	if len(tested) == 0 {
		return nil
	}
	paths, err := agentfile.Find(".", agentfile.IsAgentFile)
	faults := []*exitcode.Error{notCompared("the agent files here", err)}
	for _, path := range paths {
		faults = append(faults, compareWithDeployed(c, path, tested))
	}
	for _, fault := range faults {
		if fault == nil {
			continue
		}
		if err := failOrNote(c, strict, fault); err != nil {
			return err
		}
	}
	return nil
}

func compareWithDeployed(c *command.Call, path string, tested map[string]bool) *exitcode.Error {
	// A file that does not load may be that of any agent.
	file, err := agentfile.Load(path, "")
	if err != nil || !tested[file.ID] {
		return notCompared(path, err)
	}
	var deployed api.Revision
	agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: file.ID})
	if err == nil && agent.CurrentRevision > 0 {
		deployed, err = command.Do(c, api.GetRevision, api.RevisionRef{Agent: file.ID, Revision: agent.CurrentRevision})
	}
	if err != nil && !exitcode.Is(err, exitcode.NotFound) {
		return notCompared(path, err)
	}
	if deployed.Body == nil {
		return nil // Its scenarios will say that nothing is deployed.
	}
	body, _ := api.ParseBody(deployed.Body)
	if file.FillModel(body.Definition.Provider); jsontext.Equal(file.Body, deployed.Body) {
		return nil
	}
	return exitcode.New(exitcode.Conflict, "not_applied", "%s differs from the deployed revision, which is what is tested.", path).WithHint("Run fruxon apply first.")
}

// notCompared keeps the cause's exit code and next step. It is nil if the cause is.
func notCompared(what string, cause error) *exitcode.Error {
	if cause == nil {
		return nil
	}
	fault := *exitcode.From(cause)
	fault.Reason, fault.Message = "not_compared", "Cannot compare "+what+" with what is deployed and tested. "+fault.Message
	return &fault
}
