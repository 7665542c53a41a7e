// Package providers stores provider configs, and opens the model that a body names.
package providers

import (
	"context"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/model"
	"fruxon/internal/model/pricing"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/store/db"
)

const (
	openAI     = "openai"     // It also stands for compatible servers, which may need no key.
	openRouter = "openrouter" // It reports what each turn cost, and lists its models to anyone.
)

// Store holds every workspace's provider configs.
type Store struct {
	DB      *db.DB
	Secrets *keychain.Keychain
	Getenv  func(string) string
	// MayRead fails unless a workspace may take a key from a variable.
	MayRead func(ctx context.Context, workspace, variable, value string) error
}

// Opened is a model that is ready to be called.
type Opened struct {
	Model model.Model
	// Priced says that its price is known, or that its provider reports costs.
	// A turn's cost can still be unknown, as when the server counts no tokens.
	Priced bool
	Cost   func(model.Turn) model.Cost
	Window int64 // In tokens, or 0 if it is not known.
}

// Open connects to the model that a body names.
func (s Store) Open(ctx context.Context, who api.Principal, chosen api.Provider) (Opened, error) {
	target, err := s.resolve(ctx, who, api.ProviderConfigRef{Provider: chosen.ProviderID, Config: chosen.TenantConfigID})
	if err != nil {
		return Opened{}, err
	}
	config := provider.Config{ID: target.info.ID, Model: chosen.Model, Settings: chosen.Settings}
	if config.Endpoint, err = s.endpoint(ctx, who, target.info, target.config); err != nil {
		return Opened{}, err
	}
	for _, tool := range chosen.BuiltInTools {
		config.BuiltInTools = append(config.BuiltInTools, tool.ToolKey.ID)
	}
	connected, err := provider.New(config)
	if err != nil {
		return Opened{}, target.explain(err)
	}
	price, _ := target.price(chosen.Model)
	window, _ := pricing.Window(target.info.ID, chosen.Model)
	return Opened{
		Window: window,
		Model:  configured{connected, target},
		Priced: price != nil || target.info.ID == openRouter && target.own,
		Cost: func(turn model.Turn) model.Cost {
			switch {
			case price != nil:
				return price.Cost(turn.Usage)
			case turn.ReportedCost != nil:
				return pricing.Reported(*turn.ReportedCost, turn.Usage)
			}
			return model.Cost{CostUnknown: true}
		},
	}, nil
}

// target is a provider as one config sees it. The zero config is the provider's usual variables.
type target struct {
	info   provider.Info
	config api.ProviderConfig
	own    bool // It is at the provider's own address, or the one in its variable.
}

func (s Store) resolve(ctx context.Context, who api.Principal, ref api.ProviderConfigRef) (found target, err error) {
	if found.info, err = lookup(ref.Provider); err == nil && ref.Config != "" {
		found.config, err = s.find(ctx, who, ref)
	}
	found.own = s.isOwn(found.info, found.config.Address)
	return found, err
}

// price gives a model's price and its source, or nil. Another server may use a
// vendor's names for models that it bills otherwise, so the table is not for it.
func (t target) price(name string) (*pricing.Price, string) {
	if t.info.ID == provider.Scripted {
		return &pricing.Price{Rates: pricing.Rates{Input: new(0.0), Output: new(0.0)}, WebSearch: new(0.0)}, api.FromTable
	}
	if price, found := t.config.Prices.Lookup(name); found {
		return &price, api.FromConfig
	}
	if price, found := pricing.Lookup(t.info.ID, name, time.Now()); found && t.own {
		return &price, api.FromTable
	}
	return nil, ""
}

// explain points a refused key's hint at the config, as the provider's usual variable is not in play.
func (t target) explain(err error) error {
	if !exitcode.HasReason(err, model.ReasonAuth) || !strings.Contains(exitcode.From(err).Hint, t.info.KeyVariable) {
		return err
	}
	switch config := t.config; {
	case config.KeyEnv != "":
		return exitcode.From(err).WithHint("The provider config %q takes its key from %s. Put a key there that may use this model.", config.DisplayName, config.KeyEnv)
	case config.KeyStored || !t.own:
		return exitcode.From(err).WithHint("Replace the provider config %q with one that has a working key, from --key-stdin or --key-env.", config.DisplayName)
	}
	return err
}

// configured is a model whose failures speak of its config.
type configured struct {
	model.Model
	target target
}

func (c configured) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	turn, err := c.Model.Next(ctx, request, onText)
	return turn, c.target.explain(err)
}

func lookup(id string) (provider.Info, error) {
	if info, known := provider.Lookup(id); known {
		return info, nil
	}
	var ids []string
	for _, info := range provider.All() {
		ids = append(ids, info.ID)
	}
	return provider.Info{}, exitcode.New(exitcode.NotFound, "provider_not_found", "There is no provider %q on this workspace.", id).
		WithHint("%sThe providers: %s.", suggest.Sentence(id, ids), strings.Join(ids, ", "))
}
