package providers

import (
	"context"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
)

// account binds a stored key to its config and origin: a row whose address was
// changed behind our back finds no key.
func account(who api.Principal, config api.ProviderConfig) string {
	return "provider/" + who.Workspace + "/" + config.ID + "/" + origin(config.Address)
}

// endpoint gives the address and key of a config. The zero config is the provider's usual variables.
func (s Store) endpoint(ctx context.Context, who api.Principal, info provider.Info, config api.ProviderConfig) (provider.Endpoint, error) {
	endpoint := info.EndpointFromEnv(s.Getenv)
	if config.Address != "" {
		endpoint.BaseURL = config.Address
	}
	// The environment may have changed since the config was created.
	if err := s.checkKeySource(info, config); err != nil {
		return provider.Endpoint{}, err
	}
	switch {
	case config.KeyStored:
		key, found, err := s.Secrets.Get(ctx, account(who, config))
		if err != nil {
			return provider.Endpoint{}, err
		}
		if !found {
			return provider.Endpoint{}, exitcode.New(exitcode.Auth, "provider_auth", "The keychain has no key for the provider config %q.", config.DisplayName).
				WithHint("Use the keychain that it was stored in (see FRUXON_KEYRING), or create a new config with --key-stdin.")
		}
		endpoint.APIKey = key
	case config.KeyEnv != "":
		if err := s.mayRead(ctx, who, config.KeyEnv); err != nil {
			return provider.Endpoint{}, err
		}
		if endpoint.APIKey = strings.TrimSpace(s.Getenv(config.KeyEnv)); endpoint.APIKey == "" {
			return provider.Endpoint{}, exitcode.New(exitcode.Auth, "provider_auth", "The provider config %q takes its key from %s, which is not set.", config.DisplayName, config.KeyEnv).
				WithHint("Set %s where the agent runs.", config.KeyEnv)
		}
	case !s.isOwn(info, config.Address):
		endpoint.APIKey = ""
	case endpoint.APIKey != "":
		if err := s.mayRead(ctx, who, info.KeyVariable); err != nil {
			return provider.Endpoint{}, err
		}
	}
	if endpoint.APIKey != "" {
		if err := checkTransport(endpoint.BaseURL); err != nil {
			return provider.Endpoint{}, err
		}
	}
	return endpoint, nil
}

// mayRead is asked when a config is made, and at each use.
func (s Store) mayRead(ctx context.Context, who api.Principal, variable string) error {
	return s.MayRead(ctx, who.Workspace, variable, s.Getenv(variable))
}

// checkKeySource refuses a config that would take a provider's usual key to
// another address, or that has no key where one is needed.
func (s Store) checkKeySource(info provider.Info, config api.ProviderConfig) error {
	address := config.Address
	if address == "" {
		address = info.EndpointFromEnv(s.Getenv).BaseURL
	}
	for _, owner := range provider.All() {
		// Windows reads a variable in any case.
		if config.KeyEnv != "" && strings.EqualFold(config.KeyEnv, owner.KeyVariable) && !s.isOwn(owner, address) {
			return exitcode.New(exitcode.Validation, "key_not_allowed", "%s goes only to %s's own address or %s, and %s is neither.", owner.KeyVariable, owner.Name, owner.BaseURLVariable, plain(address)).
				WithHint("Put this server's key in a variable of its own, or store it with --key-stdin.")
		}
	}
	if config.KeyEnv == "" && !config.KeyStored && !s.isOwn(info, config.Address) && !info.KeyOptional && info.ID != openAI {
		return exitcode.New(exitcode.Validation, "key_required", "%s needs a key, and %s does not go to %s.", info.Name, info.KeyVariable, address).
			WithHint("Create the config with --key-env or --key-stdin. For a Chat Completions server with no key, use the provider openai.")
	}
	return nil
}

func checkKey(key string) error {
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return exitcode.New(exitcode.Validation, "invalid_key", "The key is empty, or is not one line of ASCII text.").
			WithHint("Pipe the key alone to --key-stdin.")
	}
	return nil
}
