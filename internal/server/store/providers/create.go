package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/store/db"
)

const maxNameLength = 100

// Create adds a config, ready for agents to use.
func (s Store) Create(ctx context.Context, who api.Principal, request api.ProviderConfigPayload) (api.ProviderConfig, error) {
	info, err := lookup(request.Provider)
	if err != nil {
		return api.ProviderConfig{}, err
	}
	config := api.ProviderConfig{
		ID: uuid.NewString(), ProviderID: info.ID, DisplayName: cmp.Or(request.Body.DisplayName, info.ID), ProviderSettings: request.Body.ProviderSettings,
	}
	_, config.KeyStored = request.Body.Parameters[api.KeyParameter]
	if err := requireAdmin(who, config); err != nil {
		return api.ProviderConfig{}, err
	}
	key, err := keyOf(request.Body.Parameters)
	if err != nil {
		return api.ProviderConfig{}, err
	}
	if config, err = s.settle(ctx, who, info, config); err != nil {
		return api.ProviderConfig{}, err
	}
	// The key goes first, so that no run finds the config without it.
	if config.KeyStored {
		if err := s.Secrets.Set(ctx, account(who, config), key); err != nil {
			return api.ProviderConfig{}, err
		}
	}
	created, err := s.insert(ctx, who, config)
	if err != nil && config.KeyStored {
		_ = s.Secrets.Delete(context.WithoutCancel(ctx), account(who, config)) // The insert's failure is the one to report.
	}
	return created, err
}

func (s Store) insert(ctx context.Context, who api.Principal, config api.ProviderConfig) (api.ProviderConfig, error) {
	created, err := scanConfig(s.DB.QueryRowContext(ctx, `
		INSERT INTO provider_configs (workspace, `+configColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING `+configColumns,
		who.Workspace, config.ID, config.ProviderID, config.DisplayName, config.Address, config.KeyEnv, config.KeyStored, db.JSON(config.Prices), who.User, db.Now()))
	if db.Missing(err) {
		return api.ProviderConfig{}, exitcode.New(exitcode.Conflict, "config_exists", "A provider config named %q exists already.", config.DisplayName).
			WithHint("Choose another --name, or delete that one. fruxon llm-providers configs list shows it.")
	}
	return created, err
}

func requireAdmin(who api.Principal, config api.ProviderConfig) error {
	if who.Admin || config.Address == "" && config.KeyEnv == "" && !config.KeyStored {
		return nil
	}
	return exitcode.New(exitcode.Auth, "admin_required", "Only an admin may create or delete a provider config that has an address or a key.").
		WithHint("Ask an admin to do it.")
}

func keyOf(parameters map[string]json.RawMessage) (key string, err error) {
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if name != api.KeyParameter {
			return "", exitcode.New(exitcode.Validation, "unsupported_capability", "Our engine's provider configs have no parameter %q.", name).
				WithHint("Remove it. They take address, keyEnv and prices, beside displayName.")
		}
		_ = json.Unmarshal(parameters[name], &key) // What is no string stays empty, which is refused.
		key = strings.TrimSpace(key)
		err = checkKey(key)
	}
	return key, err
}

// settle checks a new config, and returns it as it is stored.
func (s Store) settle(ctx context.Context, who api.Principal, info provider.Info, config api.ProviderConfig) (_ api.ProviderConfig, err error) {
	if info.ID == provider.Scripted {
		return config, exitcode.New(exitcode.Validation, "unsupported_capability", "The scripted provider takes no config.").
			WithHint("Set providerId to scripted, with no tenantConfigId.")
	}
	if err := cmp.Or(checkName(config.DisplayName), config.Prices.Check()); err != nil {
		return config, err
	}
	if config.KeyEnv != "" {
		if config.KeyStored {
			return config, exitcode.New(exitcode.Validation, "two_keys", "The config both names a key's variable and holds a key.").WithHint("Give one of the two.")
		}
		if err := s.mayRead(ctx, who, config.KeyEnv); err != nil {
			return config, err
		}
	}
	// Only the usual key follows the provider's address variable. Any other stays with the origin that it was given for.
	if config.Address == "" && (config.KeyStored || config.KeyEnv != "" && config.KeyEnv != info.KeyVariable) {
		config.Address = info.EndpointFromEnv(s.Getenv).BaseURL
	}
	if config.Address != "" {
		if config.Address, err = checkAddress(config.Address); err != nil {
			return config, err
		}
	}
	if config.KeyStored || config.KeyEnv != "" {
		err = checkTransport(config.Address)
	}
	return config, cmp.Or(err, s.checkKeySource(info, config))
}

// checkName keeps names apart from ids, so that a reference means one config.
func checkName(name string) error {
	first, _ := utf8.DecodeRuneInString(name)
	opens := unicode.IsLetter(first) || unicode.IsDigit(first)
	printable := utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
	isID := uuid.Validate(name) == nil
	if opens && printable && !isID && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= maxNameLength {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_name", "%.120q cannot be the name of a provider config.", name).
		WithHint("Use one line of at most %d characters that begins with a letter or digit, does not end in a space, and is not a UUID.", maxNameLength)
}
