package tools

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/toolbox"
)

type listInput struct {
	Name string `arg:"name" optional:"true" help:"A tool or integration whose functions to list. A tool is started for this."`
}

func listCommand() command.Command {
	return command.Spec[listInput, any]{
		Path: "tools list", Summary: "List this machine's tools, or one tool's functions.", Effect: command.Read,
		Examples: []command.Example{
			{Command: "fruxon tools list", Description: "See which names an agent can use"},
			{Command: "fruxon tools list orders", Description: "See what one tool can do"},
		},
		Shapes: []any{[]Tool{}, []api.ToolFunction{}},
		Run: func(c *command.Call, in listInput) (any, error) {
			if in.Name == "" {
				return listTools(c)
			}
			return listFunctions(c, in.Name)
		},
		Text: func(p *render.Printer, listed any) {
			if tools, areTools := listed.([]Tool); areTools {
				printTools(p, tools)
			} else {
				printFunctions(p, listed.([]api.ToolFunction))
			}
		},
		IDs: func(listed any) []string {
			if tools, areTools := listed.([]Tool); areTools {
				return command.Each(func(tool Tool) string { return tool.Name })(tools)
			}
			return command.Each(func(f api.ToolFunction) string { return f.Name })(listed.([]api.ToolFunction))
		},
	}
}

func listTools(c *command.Call) ([]Tool, error) {
	catalog, err := openCatalog(c)
	if err != nil {
		return nil, err
	}
	definitions, err := catalog.List()
	return command.Each(view)(withOutsideSecrets(c, catalog, definitions...)), err
}

func listFunctions(c *command.Call, name string) ([]api.ToolFunction, error) {
	catalog, _, err := openTool(c, name)
	if exitcode.HasReason(err, toolbox.ReasonNoDefinition) {
		return workspaceFunctions(c, name, err)
	} else if err != nil {
		return nil, err
	}
	set := catalog.StartNow(c.Ctx, []string{name})
	defer set.Close()
	return command.Each(func(f toolbox.Function) api.ToolFunction {
		return api.ToolFunction{Name: f.Name, Description: f.Description, ReadOnly: f.ReadOnly, InputSchema: f.InputSchema}
	})(set.Functions()), set.Ensure(c.Ctx, name)
}

// workspaceFunctions asks about a name that this machine does not define.
func workspaceFunctions(c *command.Call, name string, undefined error) ([]api.ToolFunction, error) {
	states, err := command.Do(c, api.InspectTools, api.ToolQuery{Names: []string{name}, Functions: true})
	if err != nil && !exitcode.HasReason(err, "no_workspace") {
		return nil, err
	}
	if len(states) == 0 || states[0].Status == toolbox.ReasonNoDefinition {
		return nil, undefined
	}
	state, code := states[0], exitcode.Server
	switch state.Status {
	case api.ToolReady:
		return append([]api.ToolFunction{}, state.Functions...), nil
	case toolbox.ReasonNeedsSecret, toolbox.ReasonUnauthorized, keychain.ReasonUnavailable:
		code = exitcode.Auth
	}
	return nil, exitcode.New(code, state.Status, "%s", state.Message).WithHint("%s", state.Hint)
}

func printTools(p *render.Printer, tools []Tool) {
	p.Table([]string{"name", "status", "variables", "runs"}, command.Each(func(tool Tool) render.Row {
		variables := command.Each(func(v Variable) string { return v.Name + " (" + string(v.Source) + ")" })(tool.Env)
		return render.Row{tool.Name, tool.Status.styled(p), variables, tool.commandLine()}
	})(tools))
	for _, tool := range tools {
		if tool.Hint != "" {
			p.Line("%s %s", p.Dim(tool.Name+":"), tool.Hint)
		}
	}
}

func printFunctions(p *render.Printer, functions []api.ToolFunction) {
	p.Table([]string{"function", "read-only", "description"}, command.Each(func(f api.ToolFunction) render.Row {
		summary, _, _ := strings.Cut(strings.TrimSpace(f.Description), "\n")
		return render.Row{f.Name, f.ReadOnly, summary}
	})(functions))
}
