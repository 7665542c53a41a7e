package providers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

type listConfigsInput struct {
	Provider string `arg:"provider" optional:"true" help:"Only this provider's configs."`
	paging.Options
}

func listConfigsCommand() command.Command {
	return command.Spec[listConfigsInput, []api.ProviderConfig]{
		Path: "llm-providers configs list", Summary: "List provider configs.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon llm-providers configs list openai", Description: "Find a value for definition.provider.tenantConfigId"}},
		Run: func(c *command.Call, in listConfigsInput) ([]api.ProviderConfig, error) {
			return paging.List(c, in.Options, api.ListProviderConfigs, func(page api.Paging) api.ProviderPage {
				return api.ProviderPage{Provider: cmp.Or(in.Provider, api.AllProviders), Paging: page}
			})
		},
		IDs: command.Each(func(config api.ProviderConfig) string { return config.ID }),
		Text: func(p *render.Printer, configs []api.ProviderConfig) {
			p.Table([]string{"id", "name", "provider", "address", "key", "prices"}, command.Each(func(config api.ProviderConfig) render.Row {
				return render.Row{config.ID, label(config), config.ProviderID, config.Address, keySource(config), render.Excerpt(pricedModels(config), 40)}
			})(configs))
		},
	}
}

func label(config api.ProviderConfig) string {
	if config.PublishedRevisionID == nil {
		return config.DisplayName + " (unpublished)"
	}
	return config.DisplayName
}

func keySource(config api.ProviderConfig) string {
	if config.KeyStored {
		return "in the keychain"
	}
	return config.KeyEnv
}

func pricedModels(config api.ProviderConfig) string {
	return strings.Join(slices.Sorted(maps.Keys(config.Prices)), ", ")
}

type configInput struct {
	Provider string `arg:"provider" help:"The provider's id."`
	Config   string `arg:"config" help:"The config's id or name."`
}

type testInput struct {
	configInput
	Model string `flag:"model" value:"NAME" help:"Ask this model for a short reply, which the provider bills."`
}

func testCommand() command.Command {
	return command.Spec[testInput, api.ProviderTest]{
		Path: "llm-providers configs test", Summary: "Try a config's address and key.", Effect: command.Spends,
		Help: "It asks for the provider's list of models, which is free. Some servers give that list to anyone; --model tests the key there too. " +
			"A failure has the exit code that a run would have.",
		Examples: []command.Example{{Command: "fruxon llm-providers configs test openai gateway", Description: "Check a config before an agent uses it"}},
		Run:      test,
		Text: func(p *render.Printer, verdict api.ProviderTest) {
			switch {
			case !verdict.Success:
				p.Line("%s", p.Bad("The test failed."))
			case verdict.Checked == "models":
				p.Line("%s The provider listed its models. --model also asks one to reply.", p.Good("The test passed."))
			default:
				p.Line("%s", p.Good("The test passed."))
			}
		},
	}
}

func test(c *command.Call, in testInput) (api.ProviderTest, error) {
	if in.Model != "" {
		if err := requireEngine(c, "configs test --model"); err != nil {
			return api.ProviderTest{}, err
		}
	}
	verdict, err := command.Do(c, api.TestProviderConfig, api.ProviderTestRequest{ProviderConfigRef: api.ProviderConfigRef(in.configInput), Model: in.Model})
	if err != nil || verdict.Success {
		return verdict, err
	}
	if verdict.Failure != nil && verdict.Failure.Code.Known() {
		return verdict, command.Verdict(verdict.Failure)
	}
	// The hosted service gives words, and no class of failure.
	return verdict, command.Verdict(exitcode.New(exitcode.Validation, model.ReasonRejected, "The test failed: %s",
		*cmp.Or(verdict.Error, new("the server did not say why."))).
		WithHint("Check the config's key and parameters, then test it again."))
}

func deleteCommand() command.Command {
	return command.Spec[configInput, command.Deleted]{
		Path: "llm-providers configs delete", Summary: "Delete a config.", Effect: command.Destructive,
		Help:     "It is refused while a deployed revision names the config.",
		Examples: []command.Example{{Command: "fruxon llm-providers configs delete openai gateway --yes", Description: "Delete without being asked"}},
		Confirm: func(in configInput) string {
			return fmt.Sprintf("This deletes the %s config %q and its stored key. Drafts that name it will fail.", in.Provider, in.Config)
		},
		Run: func(c *command.Call, in configInput) (command.Deleted, error) {
			_, err := command.Do(c, api.DeleteProviderConfig, api.ProviderConfigRef(in))
			return command.Deleted{ID: in.Config, Deleted: true}, err
		},
		IDs: command.Deleted.IDs, Text: command.PrintDeleted,
	}
}
