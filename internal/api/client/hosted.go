package client

import (
	"context"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
)

// CreateAgent creates an agent. The hosted service wants it in an Application,
// so one that names none goes into the default one.
func CreateAgent(ctx context.Context, c *Client, agent api.NewAgent) (api.Agent, error) {
	hosted, err := c.Hosted(ctx)
	if err != nil {
		return api.Agent{}, err
	}
	if hosted && agent.RespondTo != nil {
		return api.Agent{}, c.RequireEngine(ctx, "respondTo")
	}
	if hosted && agent.NetworkID == "" {
		applications, _, err := Collect(0, func(page api.Paging) (api.Page[api.Application], error) {
			return Do(ctx, c, api.ListApplications, page)
		})
		if err != nil {
			return api.Agent{}, err
		}
		for _, application := range applications {
			if application.IsDefault {
				agent.NetworkID = application.ID
			}
		}
	}
	return Do(ctx, c, api.CreateAgent, api.Payload[api.NewAgent]{Body: agent})
}

// CheckPortable refuses a body that the hosted service would store without
// honouring it.
func (c *Client) CheckPortable(ctx context.Context, raw json.RawMessage) error {
	var body api.Body
	_ = json.Unmarshal(raw, &body) // Whatever else is wrong, the server reports.
	switch definition := body.Definition; {
	case len(definition.MCPServers) > 0:
		return c.RequireEngine(ctx, "definition.mcpServers")
	case slices.ContainsFunc(definition.SkillRefs(), func(skill api.SkillRef) bool { return !skill.Hosted }):
		return c.RequireEngine(ctx, "a machine's skills in definition.skills")
	case definition.Provider.ProviderID == api.ScriptedProvider:
		return c.RequireEngine(ctx, "the scripted provider")
	case definition.ApprovesAnyWrites():
		return c.RequireEngine(ctx, "definition.approveWrites")
	case definition.Context != api.Context{}:
		return c.RequireEngine(ctx, "definition.context")
	case slices.ContainsFunc(definition.Tools, func(tool api.ToolBinding) bool { return tool.MaxResultTokens != 0 }):
		return c.RequireEngine(ctx, "maxResultTokens in definition.tools")
	case len(definition.Knowledge) > 0:
		return c.RequireEngine(ctx, "definition.knowledge")
	case len(definition.Provider.Fallbacks) > 0:
		return c.RequireEngine(ctx, "definition.provider.fallbacks")
	case definition.Provider.API != "":
		return c.RequireEngine(ctx, "definition.provider.api")
	}
	return nil
}
