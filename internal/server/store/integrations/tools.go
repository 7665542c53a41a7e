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
	"fruxon/internal/tool/python"
)

// Tool is a stored tool: a request or a Python script.
type Tool struct {
	api.NewIntegrationTool
	Approval *api.CodeApproval `json:"approval,omitempty"` // No definition sets it.
	stored   string            // The row as Find read it.
}

func viewTool(tool Tool) api.IntegrationTool {
	view := api.IntegrationTool{
		ToolHeading: tool.ToolHeading, ToolType: api.APIToolType,
		ParametersMetadata: jsontext.Of(append([]api.Parameter{}, tool.ParametersMetadata...)), Descriptor: jsontext.Of(tool.Descriptor),
	}
	if tool.Descriptor.CodeTool != nil {
		view.ToolType, view.Digest, view.Approval = api.PythonToolType, tool.Digest(), tool.Approval
	}
	return view
}

// Functions returns an integration's tools by id.
func (s Store) Functions(ctx context.Context, who api.Principal, integration string) ([]Tool, error) {
	tools, err := db.All(ctx, s.DB, scanJSON[Tool], "SELECT definition FROM integration_tools WHERE workspace = $1 AND integration = $2",
		who.Workspace, integration)
	slices.SortFunc(tools, func(a, b Tool) int { return strings.Compare(a.ID, b.ID) })
	return tools, err
}

// Tools lists an integration's tools.
func (s Store) Tools(ctx context.Context, who api.Principal, query api.IntegrationToolQuery) (api.Page[api.IntegrationTool], error) {
	if _, err := s.find(ctx, who, query.Integration); err != nil {
		return api.Page[api.IntegrationTool]{}, err
	}
	tools, err := s.Functions(ctx, who, query.Integration)
	views := []api.IntegrationTool{}
	for _, tool := range tools {
		view := viewTool(tool)
		// Only in a list: a tool that is fetched, edited into a write and sent back must not still claim to be a read.
		view.ActionType = tool.Action()
		if len(query.Types) == 0 || slices.ContainsFunc(query.Types, func(wanted string) bool { return strings.EqualFold(wanted, view.ToolType) }) {
			views = append(views, view)
		}
	}
	return page(views, query.Paging, func(tool api.IntegrationTool) string { return tool.ID }), err
}

// Find returns a tool with its integration.
func (s Store) Find(ctx context.Context, who api.Principal, ref api.IntegrationToolRef) (owner api.NewIntegration, tool Tool, err error) {
	if owner, err = s.find(ctx, who, ref.Integration); err != nil {
		return owner, tool, err
	}
	if checkID("a tool", ref.Tool) != nil {
		return owner, tool, noTool(ref)
	}
	err = s.DB.QueryRowContext(ctx, "SELECT definition, definition FROM integration_tools WHERE workspace = $1 AND integration = $2 AND id = $3",
		who.Workspace, ref.Integration, ref.Tool).Scan(db.JSON(&tool), &tool.stored)
	if db.Missing(err) {
		err = noTool(ref)
	}
	return owner, tool, err
}

// GetTool returns one tool.
func (s Store) GetTool(ctx context.Context, who api.Principal, ref api.IntegrationToolRef) (api.IntegrationTool, error) {
	_, tool, err := s.Find(ctx, who, ref)
	return viewTool(tool), err
}

// readTool checks a definition. id is the one in the route, if it has one.
func (s Store) readTool(ctx context.Context, who api.Principal, integration, id string, raw json.RawMessage) (tool Tool, err error) {
	owner, err := s.find(ctx, who, integration)
	if err != nil {
		return tool, err
	}
	// What GetTool gave may be sent back.
	var members jsontext.Object
	if json.Unmarshal(raw, &members) == nil {
		raw = jsontext.Of(members.Without("toolType", "digest", "approval"))
	}
	if err := decode(raw, &tool.NewIntegrationTool, "tools create"); err != nil {
		return tool, err
	}
	tool.ID, tool.IntegrationID = cmp.Or(tool.ID, id), cmp.Or(tool.IntegrationID, integration)
	if tool.IntegrationID != integration || id != "" && tool.ID != id {
		return tool, exitcode.New(exitcode.Validation, "id_mismatch", "The definition is of %s.%s, which is not where it was sent.", tool.IntegrationID, tool.ID).
			WithHint("Correct its id and integrationId.")
	}
	if err := checkID("a tool", tool.ID); err != nil {
		return tool, err
	}
	return tool, s.checkTool(ctx, tool.NewIntegrationTool, owner.ConfigMetadata.ParametersMetadata)
}

func (s Store) checkTool(ctx context.Context, tool api.NewIntegrationTool, settings []api.Parameter) error {
	descriptor := tool.Descriptor
	for kind, raw := range map[string]json.RawMessage{"mcpTool": descriptor.MCPTool, "predefinedTool": descriptor.PredefinedTool} {
		if raw != nil && string(raw) != "null" {
			return httpapi.Unsupported("descriptor." + kind).
				WithHint("Use an apiTool, a codeTool, an MCP server through fruxon tools add, or a hosted workspace.")
		}
	}
	switch {
	case !slices.Contains([]string{"", "READ_ONLY", "REVERSIBLE", "IRREVERSIBLE"}, tool.ActionType):
		return httpapi.Invalid("The actionType %q is none of READ_ONLY, REVERSIBLE and IRREVERSIBLE.", tool.ActionType)
	case descriptor.CodeTool == nil:
		return httpapi.Tool(tool).Check(settings)
	case descriptor.APITool != nil:
		return httpapi.Invalid("The descriptor has both an apiTool and a codeTool.")
	}
	if err := python.Tool(tool).Check(settings); err != nil {
		return err
	}
	return s.Python.CheckSyntax(ctx, python.Tool(tool))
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
		err = exitcode.New(exitcode.Conflict, "tool_exists", "The integration %s has a tool %s already.", tool.IntegrationID, tool.ID).
			WithHint("Pass --replace to overwrite it.")
	}
	return viewTool(tool), err
}

// ReplaceTool overwrites a tool.
func (s Store) ReplaceTool(ctx context.Context, who api.Principal, request api.IntegrationToolPayload) (api.IntegrationTool, error) {
	tool, err := s.readTool(ctx, who, request.Integration, request.Tool, request.Body)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	_, old, err := s.Find(ctx, who, request.IntegrationToolRef)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	tool.Approval, tool.stored = old.Approval, old.stored // The door judges whether the approval covers the new definition.
	return s.swap(ctx, who, tool)
}

// SetApproval stores the approval of a tool that Find gave, or with nil removes it.
func (s Store) SetApproval(ctx context.Context, who api.Principal, tool Tool, approval *api.CodeApproval) (api.IntegrationTool, error) {
	tool.Approval = approval
	return s.swap(ctx, who, tool)
}

// swap writes only over the row that was read, so that no approval is lost or brought back.
func (s Store) swap(ctx context.Context, who api.Principal, tool Tool) (api.IntegrationTool, error) {
	changed, err := db.Changed(ctx, s.DB,
		"UPDATE integration_tools SET definition = $4 WHERE workspace = $1 AND integration = $2 AND id = $3 AND definition = $5",
		who.Workspace, tool.IntegrationID, tool.ID, db.JSON(tool), tool.stored)
	if err == nil && !changed {
		err = Changed(tool)
	}
	return viewTool(tool), err
}

// Changed is the failure of a request that was made for an earlier definition of the tool.
func Changed(tool Tool) error {
	return exitcode.New(exitcode.Conflict, "tool_changed", "The tool %s has changed since it was read.", tool.ID).
		WithHint("Read it, and try again: fruxon tools get %s --tool %s", tool.IntegrationID, tool.ID)
}

// DeleteTool removes a tool.
func (s Store) DeleteTool(ctx context.Context, who api.Principal, ref api.IntegrationToolRef) (api.None, error) {
	if _, err := s.find(ctx, who, ref.Integration); err != nil {
		return api.None{}, err
	}
	deleted, err := db.Changed(ctx, s.DB, "DELETE FROM integration_tools WHERE workspace = $1 AND integration = $2 AND id = $3",
		who.Workspace, ref.Integration, ref.Tool)
	if err == nil && !deleted {
		err = noTool(ref)
	}
	return api.None{}, err
}

func noTool(ref api.IntegrationToolRef) error {
	return exitcode.New(exitcode.NotFound, "tool_not_found", "The integration %s has no tool %q.", ref.Integration, ref.Tool).
		WithHint("fruxon integrations get %s shows those that it has.", ref.Integration)
}
