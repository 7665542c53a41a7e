package tools

import (
	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
)

type getInput struct {
	Name         string `arg:"name" help:"The tool's name, or an integration's id."`
	ToolArgument string `arg:"tool" optional:"true" help:"The same as --tool."`
	Tool         string `flag:"tool,t" value:"ID" help:"The integration's tool to show."`
}

// Detail is a tool, with where each of its secrets belongs.
type Detail struct {
	Tool
	Secrets []SecretPlace `json:"secrets"`
}

// SecretPlace is how the system's keychain names a variable's secret.
type SecretPlace struct {
	Name    string `json:"name"`
	Service string `json:"service"`
	Account string `json:"account"`
}

func placeOf(toolCatalog *catalog.Catalog, tool catalog.Definition, variable string) SecretPlace {
	return SecretPlace{Name: variable, Service: keychain.Service, Account: toolCatalog.Account(tool, variable)}
}

func getCommand() command.Command {
	return command.Spec[getInput, any]{
		Path: "tools get", Summary: "Show a tool's definition.", Effect: command.Read,
		Help:     "It starts nothing. It also gives the keychain's service and account for each variable.",
		Examples: []command.Example{{Command: "fruxon tools get orders", Description: "See exactly what would run"}},
		Shapes:   []any{Detail{}, api.IntegrationTool{}},
		Run: func(c *command.Call, in getInput) (any, error) {
			if in.Tool != "" || in.ToolArgument != "" {
				return getIntegrationTool(c, in)
			}
			return get(c, in)
		},
		Text: func(p *render.Printer, shown any) {
			if tool, ofIntegration := shown.(api.IntegrationTool); ofIntegration {
				printIntegrationTool(p, tool)
			} else {
				printDetail(p, shown.(Detail))
			}
		},
		IDs: func(shown any) []string {
			if tool, ofIntegration := shown.(api.IntegrationTool); ofIntegration {
				return []string{tool.ID}
			}
			return []string{shown.(Detail).Name}
		},
	}
}

func get(c *command.Call, in getInput) (Detail, error) {
	toolCatalog, definition, err := openTool(c, in.Name)
	if err != nil {
		return Detail{}, err
	}
	places := command.Each(func(v catalog.Variable) SecretPlace { return placeOf(toolCatalog, definition, v.Name) })(definition.Env)
	return Detail{Tool: view(withOutsideSecrets(c, toolCatalog, definition)[0]), Secrets: places}, nil
}

func printDetail(p *render.Printer, detail Detail) {
	p.Fields("Tool", detail.Name, "Description", detail.Description, "Status", detail.Status.styled(p), "Runs", detail.commandLine(),
		"Folder", detail.Dir, "Project", detail.Project, "Confined", detail.Confinement.String(),
		"Reused", reuseNote(detail.Reuse), "Source", detail.Source, "Version", detail.Version, "Next", detail.Hint)
	if detail.File != nil {
		detail.File.describe(func(label, text string) { p.Line("%s: %s", label, text) })
	}
	for i, place := range detail.Secrets {
		p.Line("%s (%s): service %s, account %s", place.Name, detail.Env[i].Source, place.Service, place.Account)
	}
}
