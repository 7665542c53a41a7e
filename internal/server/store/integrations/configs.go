package integrations

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/tool/httpapi"
)

const configColumns = "id, integration, name, parameters, auth_method, origin, created_by, created_at"

func scanConfig(row db.Row) (config api.IntegrationConfig, err error) {
	err = row.Scan(&config.ID, &config.IntegrationID, &config.DisplayName, db.JSON(&config.Parameters), &config.AuthMethodID, &config.Origin, &config.CreatedBy, &config.CreatedAt)
	// A config has no draft, so it is its own published revision.
	config.PublishedRevisionID, config.HasAuth = new(config.ID), config.Origin != ""
	return config, err
}

func (s Store) configs(ctx context.Context, who api.Principal, integration string) ([]api.IntegrationConfig, error) {
	configs, err := db.All(ctx, s.DB, scanConfig, "SELECT "+configColumns+" FROM integration_configs WHERE workspace = $1", who.Workspace)
	return slices.DeleteFunc(configs, func(config api.IntegrationConfig) bool {
		return integration != api.AllIntegrations && config.IntegrationID != integration
	}), err
}

// Configs lists the configs of one integration, or of all.
func (s Store) Configs(ctx context.Context, who api.Principal, query api.IntegrationPage) (api.Page[api.IntegrationConfig], error) {
	if query.Integration != api.AllIntegrations {
		if _, err := s.find(ctx, who, query.Integration); err != nil {
			return api.Page[api.IntegrationConfig]{}, err
		}
	}
	configs, err := s.configs(ctx, who, query.Integration)
	return page(configs, query.Paging, func(config api.IntegrationConfig) string { return config.IntegrationID + " " + config.DisplayName }), err
}

// GetConfig returns one config, by its id or name.
func (s Store) GetConfig(ctx context.Context, who api.Principal, ref api.IntegrationConfigRef) (api.IntegrationConfig, error) {
	configs, err := s.configs(ctx, who, ref.Integration)
	if err != nil {
		return api.IntegrationConfig{}, err
	}
	var names []string
	for _, config := range configs {
		if names = append(names, config.DisplayName); config.IntegrationID == ref.Integration && config.AnswersTo(ref.Config) {
			return config, nil
		}
	}
	return api.IntegrationConfig{}, exitcode.New(exitcode.NotFound, "config_not_found", "The integration %s has no config %q.", ref.Integration, ref.Config).
		WithHint("%sfruxon integrations configs list %s shows its configs, and configs create adds one.", suggest.Sentence(ref.Config, names), ref.Integration)
}

// CreateConfig adds a config, ready for agents to use.
func (s Store) CreateConfig(ctx context.Context, who api.Principal, request api.IntegrationPayload[api.NewIntegrationConfig]) (api.IntegrationConfig, error) {
	owner, err := s.find(ctx, who, request.Integration)
	if err != nil {
		return api.IntegrationConfig{}, err
	}
	config := api.IntegrationConfig{ID: uuid.NewString(), IntegrationID: owner.ID, DisplayName: cmp.Or(request.Body.DisplayName, owner.ID)}
	config.Parameters, err = readSettings(owner, request.Body.Parameters)
	if err := cmp.Or(checkName(config.DisplayName), err); err != nil {
		return api.IntegrationConfig{}, err
	}
	if request.Body.Replace {
		old, err := s.GetConfig(ctx, who, api.IntegrationConfigRef{Integration: owner.ID, Config: config.DisplayName})
		if err == nil {
			return s.replaceConfig(ctx, who, owner, request.Body, old, config.Parameters)
		} else if !exitcode.HasReason(err, api.ReasonConfigNotFound) {
			return api.IntegrationConfig{}, err
		}
	}
	// The credential goes first, so that no run finds the config without it.
	if err := s.storeCredential(ctx, who, owner, request.Body, &config); err != nil {
		return api.IntegrationConfig{}, err
	}
	created, err := scanConfig(s.DB.QueryRowContext(ctx, `
		INSERT INTO integration_configs (workspace, `+configColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING `+configColumns,
		who.Workspace, config.ID, config.IntegrationID, config.DisplayName, db.JSON(config.Parameters), config.AuthMethodID, config.Origin, who.User, db.Now()))
	if err != nil {
		_ = s.forgetCredentials(context.WithoutCancel(ctx), who, config) // The insert's failure is the one to report.
	}
	if db.Missing(err) {
		return created, configExists(owner.ID, config.DisplayName).WithHint("Choose another --name, or pass --replace to overwrite it.")
	}
	return created, err
}

func configExists(integration, name string) *exitcode.Error {
	return exitcode.New(exitcode.Conflict, "config_exists", "The integration %s has a config named %q already.", integration, name)
}

// replaceConfig keeps a config's id, which deployed revisions may hold, and leaves no moment without a credential.
func (s Store) replaceConfig(
	ctx context.Context, who api.Principal, owner api.NewIntegration, request api.NewIntegrationConfig,
	old api.IntegrationConfig, settings httpapi.Values,
) (api.IntegrationConfig, error) {
	if err := requireAdmin(who); err != nil && old.HasAuth {
		return api.IntegrationConfig{}, err
	}
	config := api.IntegrationConfig{ID: old.ID, Parameters: settings}
	if err := s.storeCredential(ctx, who, owner, request, &config); err != nil {
		return api.IntegrationConfig{}, err
	}
	replaced, err := scanConfig(s.DB.QueryRowContext(ctx,
		"UPDATE integration_configs SET parameters = $3, auth_method = $4, origin = $5, name = $6 WHERE workspace = $1 AND id = $2 RETURNING "+configColumns,
		who.Workspace, old.ID, db.JSON(config.Parameters), config.AuthMethodID, config.Origin, cmp.Or(request.DisplayName, old.DisplayName)))
	if err != nil || old.Origin == config.Origin {
		return replaced, err
	}
	return replaced, s.forgetCredentials(ctx, who, old)
}

func readSettings(owner api.NewIntegration, given map[string]string) (httpapi.Values, error) {
	settings := httpapi.Values{}
	var declared []api.Parameter
	var names []string
	for _, setting := range owner.ConfigMetadata.ParametersMetadata {
		if text, set := given[setting.Name]; set {
			settings[setting.Name] = lint.Convert(setting.Kind(), text)
		}
		setting.Required = setting.Required && setting.DefaultValue == nil
		declared, names = append(declared, setting), append(names, setting.Name)
	}
	hint := "Pass each as --param name=value, or under parameters in a file. The settings: " + string(jsontext.Of(append([]string{}, names...))) + "."
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, exitcode.New(exitcode.Validation, "invalid_parameters", "The integration %s has no setting %q.", owner.ID, name).WithHint("%s%s", suggest.Sentence(name, names), hint)
		}
	}
	if err := lint.ParameterError(owner.ID, lint.Parameters(api.Values(settings), declared)); err != nil {
		return nil, exitcode.From(err).WithHint("%s", hint)
	}
	return settings, nil
}

// checkName keeps names apart from ids, so that a reference means one config.
func checkName(name string) error {
	first, _ := utf8.DecodeRuneInString(name)
	printable := utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
	if (unicode.IsLetter(first) || unicode.IsDigit(first)) && printable && uuid.Validate(name) != nil && utf8.RuneCountInString(name) <= 100 {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_name", "%.120q cannot be the name of a config.", name).
		WithHint("Use one line of at most 100 characters that begins with a letter or digit, and is not a UUID.")
}

// DeleteConfig removes a config and its credential. A deployed revision that
// has its id holds it back; one that has its name will use the next of that name.
func (s Store) DeleteConfig(ctx context.Context, who api.Principal, ref api.IntegrationConfigRef) (api.None, error) {
	config, err := s.GetConfig(ctx, who, ref)
	if err != nil {
		return api.None{}, err
	}
	uses := func(body api.Body) bool {
		return slices.ContainsFunc(body.IntegrationSlots, func(slot api.IntegrationSlot) bool { return strings.EqualFold(slot.TenantConfigID, config.ID) })
	}
	if err := s.requireUnused(ctx, who, "config", config.DisplayName, uses); err != nil {
		return api.None{}, err
	}
	if err := s.forgetCredentials(ctx, who, config); err != nil {
		return api.None{}, err
	}
	_, err = db.Changed(ctx, s.DB, "DELETE FROM integration_configs WHERE workspace = $1 AND id = $2", who.Workspace, config.ID)
	return api.None{}, err
}
