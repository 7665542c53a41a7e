package providers

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type createInput struct {
	Provider string   `arg:"provider" help:"The provider's id."`
	File     string   `flag:"file,f" help:"JSON or YAML with displayName, address, keyEnv and prices; - for standard input. Flags override it."`
	Name     string   `flag:"name" value:"NAME" help:"What a body's tenantConfigId can call it. The default is the provider's id."`
	Address  string   `flag:"address" value:"URL" help:"The root of the API, if it is not the provider's own."`
	KeyEnv   string   `flag:"key-env" value:"NAME" help:"The environment variable that holds the key."`
	KeyStdin bool     `flag:"key-stdin" help:"Read the key from standard input, and store it in the keychain."`
	Prices   []string `flag:"price" value:"PRICE" help:"[MODEL:]input=N,output=N in USD per million tokens, and optionally cachedInput, cacheWrite and webSearch (per search). With no model, it is for all."`
}

func createCommand() command.Command {
	return command.Spec[createInput, api.ProviderConfig]{
		Path: "llm-providers configs create", Summary: "Create a provider config.", Effect: command.Write, Body: api.NewProviderConfig{},
		Help: "A body uses it through definition.provider.tenantConfigId, by id or by name. The key is never an argument, and no command reads it back. " +
			"The price table does not apply at another address, so give prices there.",
		Examples: []command.Example{
			{Command: "fruxon llm-providers configs create openai --name gateway --address https://llm.example.com/v1 --key-env GATEWAY_KEY --price input=0.5,output=2", Description: "Use a compatible server"},
			{Command: "fruxon llm-providers configs create ollama --price input=0,output=0", Description: "Count local models as free"},
		},
		Run: create,
		IDs: func(config api.ProviderConfig) []string { return []string{config.ID} },
		Text: func(p *render.Printer, config api.ProviderConfig) {
			p.Fields("Config", config.ID, "Name", config.DisplayName, "Provider", config.ProviderID,
				"Address", config.Address, "Key", keySource(config), "Prices", pricedModels(config))
		},
	}
}

func create(c *command.Call, in createInput) (api.ProviderConfig, error) {
	config, err := readConfig(c, in)
	if err != nil {
		return api.ProviderConfig{}, err
	}
	if feature := engineFeature(config.ProviderSettings); feature != "" {
		if err := requireEngine(c, feature); err != nil {
			return api.ProviderConfig{}, err
		}
	}
	if in.KeyStdin || len(config.Parameters) > 0 {
		if err := addKey(c, in, config.Parameters); err != nil {
			return api.ProviderConfig{}, err
		}
	}
	workspace, err := c.Client()
	if err != nil {
		return api.ProviderConfig{}, err
	}
	hosted, err := workspace.Hosted(c.Ctx)
	if err != nil {
		return api.ProviderConfig{}, err
	}
	created, err := command.Do(c, api.CreateProviderConfig, api.ProviderConfigPayload{Provider: in.Provider, Body: config})
	if err != nil || !hosted {
		return created, err
	}
	revision, err := command.Do(c, api.PublishProviderConfig, api.ProviderConfigRef{Provider: in.Provider, Config: created.ID})
	if err != nil {
		return created, exitcode.From(err).
			WithHint("The config was created, but no agent can use it until it is published. Delete it with fruxon llm-providers configs delete %s %s --yes, and try again.", in.Provider, created.ID)
	}
	created.PublishedRevisionID = &revision.ID
	return created, nil
}

func readConfig(c *command.Call, in createInput) (config api.NewProviderConfig, err error) {
	if in.KeyStdin && in.KeyEnv != "" {
		return config, exitcode.New(exitcode.Usage, "conflicting_flags", "--key-env and --key-stdin both give the key.").WithHint("Pass one of the two.")
	}
	if in.File != "" {
		if config, err = readFile(c, in.File); err != nil {
			return config, err
		}
	}
	if in.KeyStdin {
		config.KeyEnv = ""
	}
	if config.Parameters == nil {
		config.Parameters = map[string]json.RawMessage{}
	}
	config.DisplayName = cmp.Or(in.Name, config.DisplayName, in.Provider)
	config.Address, config.KeyEnv = cmp.Or(in.Address, config.Address), cmp.Or(in.KeyEnv, config.KeyEnv)
	config.Prices, err = withPrices(config.Prices, in.Prices)
	return config, err
}

func readFile(c *command.Call, path string) (config api.NewProviderConfig, err error) {
	file, err := c.ReadDocument(path)
	if err != nil {
		return config, err
	}
	if err := file.Decode(&config); err != nil {
		return config, err
	}
	// Decode knows only the top keys, and a misspelt rate would be billed as another.
	strict := json.NewDecoder(strings.NewReader(string(file.JSON)))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(api.NewProviderConfig)); err != nil {
		return config, exitcode.New(exitcode.Validation, "invalid_price", "A price in the file has an %s.", strings.TrimPrefix(err.Error(), "json: ")).
			WithHint("A price takes input, output, cachedInput, cacheWrite, webSearch and longContext. --schema shows them.")
	}
	return config, nil
}

// engineFeature names the first setting that the hosted service would drop.
func engineFeature(settings api.ProviderSettings) string {
	switch {
	case settings.Address != "":
		return "a provider config's address"
	case settings.KeyEnv != "":
		return "a provider config's keyEnv"
	case len(settings.Prices) > 0:
		return "a provider config's prices"
	}
	return ""
}

// addKey puts the key from standard input under the name that the workspace has
// for it, and refuses one that came from the file.
func addKey(c *command.Call, in createInput, parameters map[string]json.RawMessage) error {
	secrets, err := secretParameters(c, in.Provider)
	if err != nil {
		return err
	}
	for _, name := range secrets {
		if _, given := parameters[name]; given {
			return exitcode.New(exitcode.Validation, "secret_in_file", "The file holds the secret parameters.%s.", name).
				WithHint("Take it out, and pipe the key to --key-stdin.")
		}
	}
	if !in.KeyStdin {
		return nil
	}
	if len(secrets) != 1 {
		return exitcode.New(exitcode.Validation, "unsupported_capability", "--key-stdin gives one secret, and a config of %s takes %d.", in.Provider, len(secrets)).
			WithHint("Leave --key-stdin out. On a hosted workspace, a config with several secrets is made in the dashboard.")
	}
	data, err := c.ReadStdin()
	if err != nil {
		return err
	}
	key := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if key == "" {
		return exitcode.New(exitcode.Validation, "invalid_key", "Standard input holds no key.").WithHint("Pipe the key to --key-stdin.")
	}
	parameters[secrets[0]] = jsontext.Of(key)
	return nil
}

func secretParameters(c *command.Call, provider string) ([]string, error) {
	entries, err := listProviders(c)
	if err != nil {
		return nil, err
	}
	ids := command.Each(func(entry api.ProviderEntry) string { return entry.Provider.ID })(entries)
	at := slices.Index(ids, provider)
	if at < 0 {
		return nil, exitcode.New(exitcode.NotFound, "provider_not_found", "There is no provider %q on this workspace.", provider).
			WithHint("%sThe providers: %s.", suggest.Sentence(provider, ids), strings.Join(ids, ", "))
	}
	var metadata api.ConfigMetadata
	_ = json.Unmarshal(entries[at].ConfigMetadata, &metadata) // A provider with none takes no secret.
	var names []string
	for _, parameter := range metadata.ParametersMetadata {
		if parameter.Secret {
			names = append(names, parameter.Name)
		}
	}
	return names, nil
}
