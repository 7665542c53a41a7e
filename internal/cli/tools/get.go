package tools

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/toolbox"
)

type getInput struct {
	Name string `arg:"name" help:"The tool's name."`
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

func placeOf(catalog *toolbox.Catalog, tool toolbox.Definition, variable string) SecretPlace {
	return SecretPlace{Name: variable, Service: keychain.Service, Account: catalog.Account(tool, variable)}
}

func getCommand() command.Command {
	return command.Spec[getInput, Detail]{
		Path: "tools get", Summary: "Show a tool's definition.", Effect: command.Read,
		Help:     "It starts nothing. It also gives the keychain's service and account for each variable.",
		Examples: []command.Example{{Command: "fruxon tools get orders", Description: "See exactly what would run"}},
		Run:      get, Text: printDetail,
		IDs: func(detail Detail) []string { return []string{detail.Name} },
	}
}

func get(c *command.Call, in getInput) (Detail, error) {
	catalog, definition, err := openTool(c, in.Name)
	if err != nil {
		return Detail{}, err
	}
	places := command.Each(func(v toolbox.Variable) SecretPlace { return placeOf(catalog, definition, v.Name) })(definition.Env)
	return Detail{Tool: view(withOutsideSecrets(c, catalog, definition)[0]), Secrets: places}, nil
}

func printDetail(p *render.Printer, detail Detail) {
	p.Fields("Tool", detail.Name, "Description", detail.Description, "Status", detail.Status.styled(p), "Runs", detail.commandLine(),
		"Folder", detail.Dir, "Source", detail.Source, "Version", detail.Version, "Next", detail.Hint)
	for i, place := range detail.Secrets {
		p.Line("%s (%s): service %s, account %s", place.Name, detail.Env[i].Source, place.Service, place.Account)
	}
}
