package providers

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const configColumns = "id, provider, name, address, key_env, key_stored, prices, created_by, created_at"

func scanConfig(row db.Row) (api.ProviderConfig, error) {
	var config api.ProviderConfig
	err := row.Scan(&config.ID, &config.ProviderID, &config.DisplayName, &config.Address, &config.KeyEnv, &config.KeyStored, db.JSON(&config.Prices),
		&config.CreatedBy, &config.CreatedAt)
	// A config never changes, so it is its own published revision.
	config.PublishedRevisionID, config.ModifiedAt = new(config.ID), config.CreatedAt
	return config, err
}

// all returns a workspace's configs by name. They are few, and the two databases collate differently.
func (s Store) all(ctx context.Context, who api.Principal) ([]api.ProviderConfig, error) {
	configs, err := db.All(ctx, s.DB, scanConfig, "SELECT "+configColumns+" FROM provider_configs WHERE workspace = $1", who.Workspace)
	slices.SortFunc(configs, func(a, b api.ProviderConfig) int { return strings.Compare(a.DisplayName, b.DisplayName) })
	return configs, err
}

// Configs lists the configs of one provider, or of all.
func (s Store) Configs(ctx context.Context, who api.Principal, query api.ProviderPage) (api.Page[api.ProviderConfig], error) {
	every := query.Provider == api.AllProviders
	if _, err := lookup(query.Provider); err != nil && !every {
		return api.Page[api.ProviderConfig]{}, err
	}
	configs, err := s.all(ctx, who)
	configs = slices.DeleteFunc(configs, func(config api.ProviderConfig) bool {
		return config.DisplayName <= query.PageToken || !every && config.ProviderID != query.Provider
	})
	return api.NewPage(configs, query.Paging, func(last api.ProviderConfig) string { return last.DisplayName }), err
}

func answersTo(config api.ProviderConfig, reference string) bool {
	return strings.EqualFold(reference, config.ID) || reference == config.DisplayName
}

// find returns the config with this id or name.
func (s Store) find(ctx context.Context, who api.Principal, ref api.ProviderConfigRef) (api.ProviderConfig, error) {
	configs, err := s.all(ctx, who)
	if err != nil {
		return api.ProviderConfig{}, err
	}
	var names []string
	for _, config := range configs {
		switch named, fits := answersTo(config, ref.Config), config.ProviderID == ref.Provider; {
		case named && fits:
			return config, nil
		case named:
			return api.ProviderConfig{}, exitcode.New(exitcode.Validation, "config_mismatch", "The provider config %q is for %s, not %s.", config.DisplayName, config.ProviderID, ref.Provider).
				WithHint("Use the provider %s, or a config from fruxon llm-providers configs list %s.", config.ProviderID, ref.Provider)
		case fits:
			names = append(names, config.DisplayName)
		}
	}
	return api.ProviderConfig{}, exitcode.New(exitcode.NotFound, "config_not_found", "There is no provider config %q in this workspace.", ref.Config).
		WithHint("%sfruxon llm-providers configs list shows the configs, and configs create adds one.", suggest.Sentence(ref.Config, names))
}

// Delete removes a config and its stored key, unless a deployed revision names it.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.ProviderConfigRef) (api.None, error) {
	config, err := s.find(ctx, who, ref)
	if err != nil {
		return api.None{}, err
	}
	if err := requireAdmin(who, config); err != nil {
		return api.None{}, err
	}
	users, err := s.deployedOn(ctx, who, config)
	if err != nil {
		return api.None{}, err
	}
	if len(users) > 0 {
		return api.None{}, exitcode.New(exitcode.Validation, "config_in_use", "The provider config %q is used by the deployed revision of: %s.", config.DisplayName, strings.Join(users, ", ")).
			WithHint("First deploy a revision with another tenantConfigId, or none.").WithDetails(users)
	}
	// The key goes first: with the row gone, nothing could name a key that was left behind.
	if config.KeyStored {
		if err := s.Secrets.Delete(ctx, account(who, config)); err != nil {
			return api.None{}, err
		}
	}
	_, err = s.DB.ExecContext(ctx, "DELETE FROM provider_configs WHERE workspace = $1 AND id = $2", who.Workspace, config.ID)
	return api.None{}, err
}

// deployedOn lists the agents whose deployed revision names the config.
func (s Store) deployedOn(ctx context.Context, who api.Principal, config api.ProviderConfig) ([]string, error) {
	users, err := db.All(ctx, s.DB, func(row db.Row) (agent string, err error) {
		var body struct {
			Definition struct {
				Provider struct {
					TenantConfigID string
					Fallbacks      []struct{ TenantConfigID string }
				}
			}
		}
		if err := row.Scan(&agent, db.JSON(&body)); err != nil {
			return "", err
		}
		used := answersTo(config, body.Definition.Provider.TenantConfigID)
		for _, fallback := range body.Definition.Provider.Fallbacks {
			used = used || answersTo(config, fallback.TenantConfigID)
		}
		if !used {
			return "", nil
		}
		return agent, nil
	}, `
		SELECT a.id, r.body FROM agents a
		JOIN revisions r ON r.workspace = a.workspace AND r.agent = a.id AND r.number = a.current_revision
		WHERE a.workspace = $1 ORDER BY a.id`, who.Workspace)
	return slices.DeleteFunc(users, func(agent string) bool { return agent == "" }), err
}
