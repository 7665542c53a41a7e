package tools

import (
	"fruxon/internal/command"
	"fruxon/internal/render"
)

func listCommand() command.Command {
	return command.Spec[struct{}, []Tool]{
		Path: "tools list", Summary: "List this machine's tools, and what each still needs.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon tools list", Description: "See which names an agent can use"}},
		Run:      list, Text: printTools,
		IDs: command.Each(func(tool Tool) string { return tool.Name }),
	}
}

func list(c *command.Call, _ struct{}) ([]Tool, error) {
	catalog, err := openCatalog(c)
	if err != nil {
		return nil, err
	}
	definitions, err := catalog.List()
	tools := make([]Tool, len(definitions))
	for i, definition := range definitions {
		tools[i] = view(definition)
	}
	return tools, err
}

func printTools(p *render.Printer, tools []Tool) {
	p.Table([]string{"name", "status", "variables", "command"}, command.Each(func(tool Tool) render.Row {
		variables := command.Each(func(v Variable) string { return v.Name + " (" + string(v.Source) + ")" })(tool.Env)
		return render.Row{tool.Name, tool.Status.styled(p), variables, tool.commandLine()}
	})(tools))
	for _, tool := range tools {
		if tool.Hint != "" {
			p.Line("%s %s", p.Dim(tool.Name+":"), tool.Hint)
		}
	}
}
