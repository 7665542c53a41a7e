package integrations

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
)

type listConfigsInput struct {
	integrationInput
	paging.Options
}

func listConfigsCommand() command.Command {
	return command.Spec[listConfigsInput, []api.IntegrationConfig]{
		Path: "integrations configs list", Summary: "List an integration's configs.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon integrations configs list custom_shop", Description: "Find a value for a slot's tenantConfigId"}},
		Run: func(c *command.Call, in listConfigsInput) ([]api.IntegrationConfig, error) {
			return paging.List(c, in.Options, api.ListIntegrationConfigs, func(page api.Paging) api.IntegrationPage {
				return api.IntegrationPage{Integration: in.Integration, Paging: page}
			})
		},
		IDs: command.Each(func(config api.IntegrationConfig) string { return config.ID }),
		Text: func(p *render.Printer, configs []api.IntegrationConfig) {
			p.Table([]string{"id", "name", "auth", "origin"}, command.Each(func(config api.IntegrationConfig) render.Row {
				if config.PublishedRevisionID == nil {
					config.DisplayName += " (unpublished)"
				}
				return render.Row{config.ID, config.DisplayName, config.AuthMethodID, config.Origin}
			})(configs))
		},
	}
}

type configInput struct {
	Integration string `arg:"integration" help:"The integration's id."`
	Config      string `arg:"config" help:"The config's id or name."`
}

func getConfigCommand() command.Command {
	return command.Spec[configInput, api.IntegrationConfig]{
		Path: "integrations configs get", Summary: "Show a config.", Effect: command.Read, Text: printConfig,
		Examples: []command.Example{{Command: "fruxon integrations configs get custom_shop live", Description: "See where its credential goes"}},
		Run: func(c *command.Call, in configInput) (api.IntegrationConfig, error) {
			return command.Do(c, api.GetIntegrationConfig, api.IntegrationConfigRef(in))
		},
	}
}

func printConfig(p *render.Printer, config api.IntegrationConfig) {
	p.Fields("Config", config.ID, "Name", config.DisplayName, "Integration", config.IntegrationID, "Auth", config.AuthMethodID, "Origin", config.Origin)
}

func deleteConfigCommand() command.Command {
	return command.Spec[configInput, command.Deleted]{
		Path: "integrations configs delete", Summary: "Delete a config.", Effect: command.Destructive,
		Help:     "It is refused while a deployed revision holds the config's id.",
		Examples: []command.Example{{Command: "fruxon integrations configs delete custom_shop live --yes", Description: "Delete without being asked"}},
		Confirm: func(in configInput) string {
			return fmt.Sprintf("This deletes the config %q of %s and its credential. Agents that name it will run without those tools.", in.Config, in.Integration)
		},
		Run: func(c *command.Call, in configInput) (command.Deleted, error) {
			_, err := command.Do(c, api.DeleteIntegrationConfig, api.IntegrationConfigRef(in))
			return command.Deleted{ID: in.Config, Deleted: true}, err
		},
		IDs: command.Deleted.IDs, Text: command.PrintDeleted,
	}
}
