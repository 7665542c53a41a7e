package integrations

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/tool/httpapi"
)

func viewTool(tool httpapi.Tool) api.IntegrationTool {
	return api.IntegrationTool{
		ToolHeading: tool.ToolHeading, ToolType: "API",
		ParametersMetadata: jsontext.Of(append([]api.Parameter{}, tool.ParametersMetadata...)), Descriptor: jsontext.Of(tool.Descriptor),
	}
}

// Functions returns an integration's tools by id.
func (s Store) Functions(ctx context.Context, who api.Principal, integration string) ([]httpapi.Tool, error) {
	tools, err := db.All(ctx, s.DB, scanJSON[httpapi.Tool], "SELECT definition FROM integration_tools WHERE workspace = $1 AND integration = $2", who.Workspace, integration)
	slices.SortFunc(tools, func(a, b httpapi.Tool) int { return strings.Compare(a.ID, b.ID) })
	return tools, err
}

// Tools lists an integration's tools.
func (s Store) Tools(ctx context.Context, who api.Principal, query api.IntegrationPage) (api.Page[api.IntegrationTool], error) {
	if _, err := s.find(ctx, who, query.Integration); err != nil {
		return api.Page[api.IntegrationTool]{}, err
	}
	tools, err := s.Functions(ctx, who, query.Integration)
	views := []api.IntegrationTool{}
	for _, tool := range tools {
		views = append(views, viewTool(tool))
	}
	return page(views, query.Paging, func(tool api.IntegrationTool) string { return tool.ID }), err
}

// readTool checks a definition. id is the one in the route, if it has one.
func (s Store) readTool(ctx context.Context, who api.Principal, integration, id string, raw json.RawMessage) (tool httpapi.Tool, err error) {
	owner, err := s.find(ctx, who, integration)
	if err != nil {
		return tool, err
	}
	if err := decode(raw, &tool, "tools create"); err != nil {
		return tool, err
	}
	tool.ID, tool.IntegrationID = cmp.Or(tool.ID, id), cmp.Or(tool.IntegrationID, integration)
	if tool.IntegrationID != integration || id != "" && tool.ID != id {
		return tool, exitcode.New(exitcode.Validation, "id_mismatch", "The definition is of %s.%s, which is not where it was sent.", tool.IntegrationID, tool.ID).
			WithHint("Correct its id and integrationId.")
	}
	return tool, cmp.Or(checkID("a tool", tool.ID), tool.Check(owner.ConfigMetadata.ParametersMetadata))
}

// CreateTool adds a tool to an integration.
func (s Store) CreateTool(ctx context.Context, who api.Principal, request api.IntegrationPayload[json.RawMessage]) (api.IntegrationTool, error) {
	tool, err := s.readTool(ctx, who, request.Integration, "", request.Body)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	added, err := db.Changed(ctx, s.DB, "INSERT INTO integration_tools (workspace, integration, id, definition) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
		who.Workspace, tool.IntegrationID, tool.ID, db.JSON(tool))
	if err == nil && !added {
		err = exitcode.New(exitcode.Conflict, "tool_exists", "The integration %s has a tool %s already.", tool.IntegrationID, tool.ID).WithHint("Pass --replace to overwrite it.")
	}
	return viewTool(tool), err
}

// ReplaceTool overwrites a tool.
func (s Store) ReplaceTool(ctx context.Context, who api.Principal, request api.IntegrationToolPayload) (api.IntegrationTool, error) {
	tool, err := s.readTool(ctx, who, request.Integration, request.Tool, request.Body)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	changed, err := db.Changed(ctx, s.DB, "UPDATE integration_tools SET definition = $4 WHERE workspace = $1 AND integration = $2 AND id = $3",
		who.Workspace, tool.IntegrationID, tool.ID, db.JSON(tool))
	if err == nil && !changed {
		err = noTool(request.IntegrationToolRef)
	}
	return viewTool(tool), err
}

// DeleteTool removes a tool.
func (s Store) DeleteTool(ctx context.Context, who api.Principal, ref api.IntegrationToolRef) (api.None, error) {
	if _, err := s.find(ctx, who, ref.Integration); err != nil {
		return api.None{}, err
	}
	deleted, err := db.Changed(ctx, s.DB, "DELETE FROM integration_tools WHERE workspace = $1 AND integration = $2 AND id = $3", who.Workspace, ref.Integration, ref.Tool)
	if err == nil && !deleted {
		err = noTool(ref)
	}
	return api.None{}, err
}

func noTool(ref api.IntegrationToolRef) error {
	return exitcode.New(exitcode.NotFound, "tool_not_found", "The integration %s has no tool %q.", ref.Integration, ref.Tool).
		WithHint("fruxon integrations get %s shows those that it has.", ref.Integration)
}
