// Package integrations holds the commands on HTTP API tools and Python tools.
package integrations

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
)

// Commands returns the integrations group, and the tools commands that work on an integration.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "integrations", Summary: "Keep HTTP APIs and Python functions in a workspace, as tools.", Aliases: []string{"integration"}},
		listCommand(), getCommand(), createCommand(), deleteCommand(),
		command.Group{Path: "integrations configs", Summary: "Keep an API's settings and credential."},
		listConfigsCommand(), getConfigCommand(), createConfigCommand(), updateConfigCommand(), publishConfigCommand(), deleteConfigCommand(),
		createToolCommand(), updateToolCommand(), deleteToolCommand(), approveToolCommand(), revokeToolCommand(),
	}
}

type integrationInput struct {
	Integration string `arg:"integration" help:"The integration's id."`
}

type listInput struct {
	Query      string `flag:"query,q" value:"TEXT" help:"Only those whose id, name or description holds this."`
	HasConfigs bool   `flag:"has-configs" help:"Only those that have a config."`
	paging.Options
}

func listCommand() command.Command {
	return command.Spec[listInput, []api.Integration]{
		Path: "integrations list", Summary: "List integrations.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon integrations list --query shop", Description: "See whether an API is defined already"}},
		Run: func(c *command.Call, in listInput) ([]api.Integration, error) {
			all, err := paging.List(c, in.Options, api.ListIntegrations, func(page api.Paging) api.IntegrationQuery {
				return api.IntegrationQuery{Query: in.Query, HasConfigs: in.HasConfigs, Paging: page}
			})
			for i := range all {
				all[i].ConfigMetadata = nil // It would bury the list, and get shows it.
			}
			return all, err
		},
		IDs: command.Each(func(integration api.Integration) string { return integration.ID }),
		Text: func(p *render.Printer, all []api.Integration) {
			p.Table([]string{"id", "name", "description"}, command.Each(func(integration api.Integration) render.Row {
				return render.Row{integration.ID, integration.DisplayName, render.Excerpt(integration.Description, 60)}
			})(all))
		},
	}
}

// Detail is an integration with its tools.
type Detail struct {
	api.Integration
	Tools []api.IntegrationTool `json:"tools"`
}

func listTools(c *command.Call, integration string) ([]api.IntegrationTool, error) {
	return paging.List(c, paging.Options{All: true}, api.ListIntegrationTools, func(page api.Paging) api.IntegrationPage {
		return api.IntegrationPage{Integration: integration, Paging: page}
	})
}

func getCommand() command.Command {
	return command.Spec[integrationInput, Detail]{
		Path: "integrations get", Summary: "Show an integration and its tools.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon integrations get custom_shop --jq '.tools[].id'", Description: "Find values for a body's toolKey.id"}},
		Run: func(c *command.Call, in integrationInput) (detail Detail, err error) {
			if detail.Integration, err = command.Do(c, api.GetIntegration, api.IntegrationRef(in)); err == nil {
				detail.Tools, err = listTools(c, in.Integration)
			}
			return detail, err
		},
		IDs: func(detail Detail) []string { return []string{detail.ID} },
		Text: func(p *render.Printer, detail Detail) {
			printIntegration(p, detail.Integration)
			p.Table([]string{"tool", "type", "description"}, command.Each(func(tool api.IntegrationTool) render.Row {
				return render.Row{tool.ID, tool.ToolType, render.Excerpt(tool.Description, 60)}
			})(detail.Tools))
		},
	}
}

func printIntegration(p *render.Printer, integration api.Integration) {
	p.Fields("Integration", integration.ID, "Name", integration.DisplayName, "Description", integration.Description, "Auth", methodIDs(integration.Metadata().AuthMetadata))
}

type createInput struct {
	File string `flag:"file,f" required:"true" help:"JSON or YAML with id, displayName, description and configMetadata; - for standard input."`
}

func createCommand() command.Command {
	return command.Spec[createInput, api.Integration]{
		Path: "integrations create", Summary: "Create an integration.", Effect: command.Write, Body: api.NewIntegration{},
		Help:     "It says how an API signs in and which settings it takes. Then tools create adds its requests, and integrations configs create its credential.",
		Examples: []command.Example{{Command: "fruxon integrations create --file shop.yaml", Description: "Define an API"}},
		Run: func(c *command.Call, in createInput) (api.Integration, error) {
			file, err := c.ReadDocument(in.File)
			if err == nil {
				_, err = file.Object()
			}
			if err != nil {
				return api.Integration{}, err
			}
			return command.Do(c, api.CreateIntegration, api.Payload[json.RawMessage]{Body: file.JSON})
		},
		IDs:  func(integration api.Integration) []string { return []string{integration.ID} },
		Text: printIntegration,
	}
}

func deleteCommand() command.Command {
	return command.Spec[integrationInput, command.Deleted]{
		Path: "integrations delete", Summary: "Delete an integration.", Effect: command.Destructive,
		Help:     "It is refused while a deployed revision uses the integration.",
		Examples: []command.Example{{Command: "fruxon integrations delete custom_shop --yes", Description: "Delete without being asked"}},
		Confirm: func(in integrationInput) string {
			return fmt.Sprintf("This deletes the integration %s with its tools, configs and credentials.", in.Integration)
		},
		Run: func(c *command.Call, in integrationInput) (command.Deleted, error) {
			_, err := command.Do(c, api.DeleteIntegration, api.IntegrationRef(in))
			return command.Deleted{ID: in.Integration, Deleted: true}, err
		},
		IDs: command.Deleted.IDs, Text: command.PrintDeleted,
	}
}
