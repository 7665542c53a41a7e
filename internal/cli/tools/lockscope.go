package tools

import (
	"path/filepath"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/toolfile"
)

// toolsToLock names, in order, the MCP servers of the given agents, or of all.
func toolsToLock(c *command.Call, toolCatalog *catalog.Catalog, agents []string) ([]string, error) {
	bodies, err := bodiesToLock(c, agents)
	if err != nil {
		return nil, err
	}
	defined, err := toolCatalog.List()
	var names []string
	for _, body := range bodies {
		for _, name := range body.Definition.ToolNames() {
			switch {
			case slices.ContainsFunc(body.Definition.MCPServers, func(entry string) bool { return api.ServerName(entry) == name }),
				slices.ContainsFunc(toolCatalog.Files(), func(path string) bool { return toolfile.NameOf(path) == name }),
				slices.ContainsFunc(defined, func(tool catalog.Definition) bool { return tool.Name == name }):
				names = append(names, name)
			case !slices.ContainsFunc(body.IntegrationSlots, func(slot api.IntegrationSlot) bool { return slot.IntegrationID == name }):
				c.Notice(command.Notice{
					Reason: "not_locked", Message: name + " is not in this machine's catalog, so it is taken for an integration, and is not locked.",
					Hint: "If it is an MCP server, define it with fruxon tools add.",
				})
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// bodiesToLock prefers an agent's file to its deployed revision.
func bodiesToLock(c *command.Call, agents []string) ([]api.Body, error) {
	files, err := agentFilesToLock()
	if err != nil {
		return nil, err
	}
	var bodies []api.Body
	unfiled := slices.Clone(agents)
	for _, file := range files {
		if len(agents) > 0 && !slices.Contains(agents, file.ID) {
			continue
		}
		body, err := api.ParseBody(file.Body)
		if err != nil {
			return nil, exitcode.New(exitcode.Validation, "invalid_body", "%s: %w", file.Name, err).WithHint("fruxon apply --dry-run names each fault.")
		}
		bodies = append(bodies, body)
		unfiled = slices.DeleteFunc(unfiled, func(id string) bool { return id == file.ID })
	}
	var stored []api.Agent
	if len(files) == 0 && len(agents) == 0 {
		stored, err = paging.List(c, paging.Options{All: true}, api.ListAgents, func(page api.Paging) api.AgentQuery { return api.AgentQuery{Paging: page} })
		if err != nil {
			return nil, err
		}
	}
	for _, id := range unfiled {
		agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: id})
		if err != nil {
			return nil, err
		}
		stored = append(stored, agent)
	}
	deployed, err := deployedBodiesToLock(c, stored)
	return append(bodies, deployed...), err
}

func deployedBodiesToLock(c *command.Call, agents []api.Agent) ([]api.Body, error) {
	var bodies []api.Body
	for _, agent := range agents {
		if agent.CurrentRevision == 0 {
			continue
		}
		revision, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: agent.ID, Revision: agent.CurrentRevision})
		if err != nil {
			return nil, err
		}
		body, err := api.ParseBody(revision.Body)
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}

// agentFilesToLock loads the files that `fruxon apply .` would, and the personas that it would need named.
func agentFilesToLock() ([]*agentfile.File, error) {
	here, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	var files []*agentfile.File
	paths, err := agentfile.Find(".", func(path string) bool { return agentfile.IsAgentFile(path) || agentfile.LooksLikePersona(path) })
	for _, path := range paths {
		file, err := agentfile.Load(path, agentfile.ProjectAround(here))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, err
}
