// Package providers holds the commands on model providers and their configs.
package providers

import (
	"cmp"
	"fmt"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/model/pricing"
)

// Commands returns the llm-providers group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "llm-providers", Summary: "See model providers, models and prices."},
		listCommand(), modelsCommand(),
		command.Group{Path: "llm-providers configs", Summary: "Keep addresses, keys and prices for agents to name."},
		listConfigsCommand(), createCommand(), testCommand(), deleteCommand(),
	}
}

func listProviders(c *command.Call) ([]api.ProviderEntry, error) {
	entries, _, err := client.Collect(0, func(page api.Paging) (api.Page[api.ProviderEntry], error) {
		return command.Do(c, api.ListProviders, page)
	})
	return entries, err
}

func listCommand() command.Command {
	return command.Spec[struct{}, []api.ProviderEntry]{
		Path: "llm-providers list", Summary: "List providers, and whether each has a key.", Effect: command.Read,
		Help:     "It asks no provider: the models here are those in the price table.",
		Examples: []command.Example{{Command: "fruxon llm-providers list --fields provider,keySet", Description: "See which providers can be used"}},
		Run:      func(c *command.Call, _ struct{}) ([]api.ProviderEntry, error) { return listProviders(c) },
		IDs:      command.Each(func(entry api.ProviderEntry) string { return entry.Provider.ID }),
		Text: func(p *render.Printer, entries []api.ProviderEntry) {
			p.Table([]string{"id", "name", "key", "address"}, command.Each(func(entry api.ProviderEntry) render.Row {
				return render.Row{entry.Provider.ID, entry.Provider.Name, keyState(p, entry), entry.Address}
			})(entries))
		},
	}
}

func keyState(p *render.Printer, entry api.ProviderEntry) render.Styled {
	switch {
	case entry.KeySet == nil:
		return ""
	case *entry.KeySet:
		return p.Good(entry.KeyVariable + " is set")
	}
	return p.Dim(entry.KeyVariable + " is not set")
}

type modelsInput struct {
	Provider string `arg:"provider" help:"The provider's id."`
	Config   string `flag:"config" value:"ID" help:"Use this config's address, key and prices. Its name works too."`
	Limit    int    `flag:"limit,n" default:"150" min:"1" help:"The most models to list."`
	All      bool   `flag:"all" help:"List them with no limit."`
}

func modelsCommand() command.Command {
	return command.Spec[modelsInput, []api.ProviderModel]{
		Path: "llm-providers models", Summary: "List models and their prices.", Effect: command.Read,
		Help: "It asks the provider. With no key, it lists the models in the price table and says so. Prices are USD per million tokens. " +
			"Retired, embedding, audio and image models are left out.",
		Examples: []command.Example{{Command: "fruxon llm-providers models anthropic", Description: "Find a name for definition.provider.model"}},
		Run:      listModels,
		IDs:      command.Each(func(model api.ProviderModel) string { return model.ID }),
		Text: func(p *render.Printer, models []api.ProviderModel) {
			p.Table([]string{"id", "input $/M", "cached", "cache write", "output", "price from", "window"}, command.Each(modelRow)(models))
		},
	}
}

func listModels(c *command.Call, in modelsInput) ([]api.ProviderModel, error) {
	if in.Config != "" {
		if err := requireEngine(c, "models --config"); err != nil {
			return nil, err
		}
	}
	entry, err := command.Do(c, api.GetProvider, api.ProviderQuery{Provider: in.Provider, Config: in.Config})
	if err != nil {
		return nil, err
	}
	if entry.ModelsSource == api.FromTable {
		c.Notice(command.Notice{
			Reason:  "models_from_table",
			Message: fmt.Sprintf("There is no key for %s, so these are only the models in the price table of %s.", entry.Provider.Name, pricing.Date),
			Hint:    fmt.Sprintf("Set %s, or pass --config, to ask the provider.", entry.KeyVariable),
		})
	}
	models := append([]api.ProviderModel{}, entry.Models...)
	if !in.All && len(models) > in.Limit {
		c.Notice(command.Notice{Reason: "more_items", Message: fmt.Sprintf("These are %d of %d models.", in.Limit, len(models)), Hint: "Raise --limit, or pass --all."})
		models = models[:in.Limit]
	}
	return models, nil
}

func modelRow(model api.ProviderModel) render.Row {
	price, window := model.Price, ""
	if model.ContextWindow > 0 {
		window = strconv.FormatInt(model.ContextWindow, 10)
	}
	if price == nil {
		return render.Row{model.ID, "", "", "", "", "unknown", window}
	}
	source := model.PriceSource
	if price.LongContext != nil {
		source += fmt.Sprintf("; other rates above %d input tokens", price.LongContext.Above)
	}
	cached, written := cmp.Or(price.CachedInput, price.Input), cmp.Or(price.CacheWrite, price.Input)
	return render.Row{model.ID, rate(price.Input), rate(cached), rate(written), rate(price.Output), source, window}
}

func rate(usd *float64) string {
	if usd == nil {
		return ""
	}
	return strconv.FormatFloat(*usd, 'f', -1, 64)
}

func requireEngine(c *command.Call, feature string) error {
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	return workspace.RequireEngine(c.Ctx, feature)
}
