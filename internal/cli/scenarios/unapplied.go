package scenarios

import (
	"path/filepath"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/scenario"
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
	paths, _ := agentfile.Find(".", agentfile.IsAgentFile) // A home folder often holds some that are closed.
	for _, path := range paths {
		var fault *exitcode.Error
		switch file, err := agentfile.Load(path, ""); {
		case err == nil && tested[file.ID]:
			fault = compareWithDeployed(c, path, file)
		case err != nil && holdsAny(agentfile.ProjectOf(path), scenarios):
			fault = notCompared(path, err) // It may be the file of any agent in its project.
		}
		if fault == nil {
			continue
		}
		if err := failOrNote(c, strict, fault); err != nil {
			return err
		}
	}
	return nil
}

func holdsAny(project string, scenarios []*scenario.Scenario) bool {
	return slices.ContainsFunc(scenarios, func(s *scenario.Scenario) bool {
		path, _ := filepath.Abs(s.File) // With no working folder, no file would have been found.
		inside, err := filepath.Rel(project, path)
		return err == nil && filepath.IsLocal(inside)
	})
}

func compareWithDeployed(c *command.Call, path string, file *agentfile.File) *exitcode.Error {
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

// notCompared keeps the cause's exit code and next step.
func notCompared(path string, cause error) *exitcode.Error {
	fault := *exitcode.From(cause)
	fault.Reason, fault.Message = "not_compared", "Cannot compare "+path+" with what is deployed and tested. "+fault.Message
	return &fault
}
