package tools

import (
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp"
)

type listInput struct {
	Name  string   `arg:"name" optional:"true" help:"A tool or integration whose functions to list. A tool is started for this."`
	Types []string `flag:"type" value:"TYPE" help:"Only an integration's tools of this toolType, such as API or PYTHON_SCRIPT."`
}

// ListedFunction is a function. One of an integration also has the keys that the official client prints.
type ListedFunction struct {
	api.ToolFunction
	ID          string `json:"id,omitempty"`
	DisplayName string `json:"displayName,omitempty"`
	ToolType    string `json:"toolType,omitempty"`
	ActionType  string `json:"actionType,omitempty"`
}

func listCommand() command.Command {
	return command.Spec[listInput, any]{
		Path: "tools list", Summary: "List tools, or a tool's functions.", Effect: command.Read,
		Examples: []command.Example{
			{Command: "fruxon tools list", Description: "See which names an agent can use"},
			{Command: "fruxon tools list orders", Description: "See what one tool can do"},
		},
		Shapes: []any{[]Tool{}, []ListedFunction{}},
		Run: func(c *command.Call, in listInput) (any, error) {
			if len(in.Types) > 0 {
				return listOfTypes(c, in)
			}
			if in.Name == "" {
				return listTools(c)
			}
			return listFunctions(c, in.Name)
		},
		Text: func(p *render.Printer, listed any) {
			if tools, areTools := listed.([]Tool); areTools {
				printTools(p, tools)
			} else {
				printFunctions(p, listed.([]ListedFunction))
			}
		},
		IDs: func(listed any) []string {
			if tools, areTools := listed.([]Tool); areTools {
				return command.Each(func(tool Tool) string { return tool.Name })(tools)
			}
			return command.Each(func(f ListedFunction) string { return f.Name })(listed.([]ListedFunction))
		},
	}
}

func listTools(c *command.Call) ([]Tool, error) {
	toolCatalog, err := openCatalog(c)
	if err != nil {
		return nil, err
	}
	definitions, err := toolCatalog.List()
	if err != nil {
		return nil, err
	}
	tools := command.Each(view)(withOutsideSecrets(c, toolCatalog, definitions...))
	tools = append(tools, unapprovedFiles(toolCatalog, tools)...)
	slices.SortFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, nil
}

func listFunctions(c *command.Call, name string) ([]ListedFunction, error) {
	toolCatalog, definition, err := openTool(c, name)
	if exitcode.HasReason(err, catalog.ReasonNoDefinition) {
		return workspaceFunctions(c, name, err)
	} else if err != nil {
		return nil, err
	}
	set := startOne(c, toolCatalog, definition)
	defer set.Close()
	return command.Each(func(f mcp.Function) ListedFunction {
		function := api.ToolFunction{Name: f.Name, Description: f.Description, ReadOnly: f.ReadOnly, InputSchema: f.InputSchema}
		return ListedFunction{ToolFunction: function}
	})(set.Functions()), set.Ensure(c.Ctx, name)
}

func listOfTypes(c *command.Call, in listInput) ([]ListedFunction, error) {
	if in.Name == "" || undefinedError(c, in.Name) == nil {
		return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "Only an integration's tools have a type.").
			WithHint("Name an integration, or leave out --type.")
	}
	functions, err := listFunctions(c, in.Name)
	return slices.DeleteFunc(functions, func(f ListedFunction) bool {
		return !slices.ContainsFunc(in.Types, func(wanted string) bool { return strings.EqualFold(wanted, f.ToolType) })
	}), err
}

// workspaceFunctions asks about a name that this machine does not define.
func workspaceFunctions(c *command.Call, name string, undefined error) ([]ListedFunction, error) {
	states, err := command.Do(c, api.InspectTools, api.ToolQuery{Names: []string{name}, Functions: true})
	if err != nil && !exitcode.HasReason(err, "no_workspace") {
		return nil, err
	}
	if len(states) == 0 || states[0].Status == catalog.ReasonNoDefinition {
		return nil, undefined
	}
	state, code := states[0], exitcode.Server
	switch state.Status {
	case api.ToolReady:
		return withHeadings(c, name, state.Functions)
	case catalog.ReasonNeedsSecret, catalog.ReasonNeedsLogin, mcp.ReasonUnauthorized, keychain.ReasonUnavailable:
		code = exitcode.Auth
	}
	return nil, exitcode.New(code, state.Status, "%s", state.Message).WithHint("%s", state.Hint)
}

// withHeadings adds what an integration of this name, if the caller can read one, says of each function.
func withHeadings(c *command.Call, name string, functions []api.ToolFunction) ([]ListedFunction, error) {
	tools, err := paging.List(c, paging.Options{All: true}, api.ListIntegrationTools, func(page api.Paging) api.IntegrationPage {
		return api.IntegrationPage{Integration: name, Paging: page}
	})
	if err != nil && !exitcode.HasReason(err, "integration_not_found") && !exitcode.HasReason(err, api.ReasonMissingScope) {
		return nil, err
	}
	listed := []ListedFunction{}
	for _, function := range functions {
		one := ListedFunction{ToolFunction: function}
		if at := slices.IndexFunc(tools, func(tool api.IntegrationTool) bool { return tool.ID == function.Name }); at >= 0 {
			tool := tools[at]
			one.ID, one.DisplayName, one.ToolType, one.ActionType = tool.ID, tool.DisplayName, tool.ToolType, tool.Definition().Action()
		}
		listed = append(listed, one)
	}
	return listed, nil
}

func printTools(p *render.Printer, tools []Tool) {
	p.Table([]string{"name", "status", "variables", "confined", "runs"}, command.Each(func(tool Tool) render.Row {
		variables := command.Each(func(v Variable) string { return v.Name + " (" + string(v.Source) + ")" })(tool.Env)
		return render.Row{tool.Name, tool.Status.styled(p), variables, tool.Confinement.brief(), tool.commandLine()}
	})(tools))
	for _, tool := range tools {
		if tool.Hint != "" {
			p.Line("%s %s", p.Dim(tool.Name+":"), tool.Hint)
		}
	}
}

func printFunctions(p *render.Printer, functions []ListedFunction) {
	p.Table([]string{"function", "read-only", "description"}, command.Each(func(f ListedFunction) render.Row {
		summary, _, _ := strings.Cut(strings.TrimSpace(f.Description), "\n")
		return render.Row{f.Name, f.ReadOnly, summary}
	})(functions))
}
