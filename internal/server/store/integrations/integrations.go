// Package integrations stores HTTP API tools, Python tools and their configs.
package integrations

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/server/store/db"
	"fruxon/internal/tool/python"
)

// Store holds every workspace's integrations.
type Store struct {
	DB      *db.DB
	Secrets *keychain.Keychain
	Python  *python.Host // It checks the syntax of scripts.
	// Dialer, if set, gives what opens the connections of a workspace's tools. Nil is the default way.
	Dialer func(workspace string) func(ctx context.Context, network, address string) (net.Conn, error)
}

func scanJSON[T any](row db.Row) (value T, err error) {
	err = row.Scan(db.JSON(&value))
	return value, err
}

// page orders items here, as the two databases collate differently.
func page[T any](items []T, paging api.Paging, key func(T) string) api.Page[T] {
	items = slices.DeleteFunc(items, func(item T) bool { return key(item) <= paging.PageToken })
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	return api.NewPage(items, paging, key)
}

// decode refuses a key that we lack, which would otherwise be dropped in silence.
func decode(raw json.RawMessage, target any, command string) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return exitcode.New(exitcode.Validation, "invalid_request", "The definition is invalid: %s.", strings.TrimPrefix(err.Error(), "json: ")).
			WithHint("fruxon %s --schema shows what our engine takes.", command)
	}
	return nil
}

func checkID(kind, id string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if id == "" || len(id) > 64 || !strings.Contains(letters, id[:1]) || strings.Trim(id, letters+"0123456789_-") != "" {
		return exitcode.New(exitcode.Validation, "invalid_id", "%.80q cannot be the id of %s.", id, kind).
			WithHint("Use at most 64 letters, digits, _ and -, and begin with a letter.")
	}
	return nil
}

func view(definition api.NewIntegration) api.Integration {
	return api.Integration{
		ID: definition.ID, DisplayName: cmp.Or(definition.DisplayName, definition.ID), Description: definition.Description,
		Type: "CUSTOM", ConfigMetadata: jsontext.Of(definition.ConfigMetadata),
	}
}

// Definitions returns every integration of the workspace.
func (s Store) Definitions(ctx context.Context, who api.Principal) ([]api.NewIntegration, error) {
	return db.All(ctx, s.DB, scanJSON[api.NewIntegration], "SELECT definition FROM integrations WHERE workspace = $1", who.Workspace)
}

func (s Store) find(ctx context.Context, who api.Principal, id string) (api.NewIntegration, error) {
	all, err := s.Definitions(ctx, who)
	if err != nil {
		return api.NewIntegration{}, err
	}
	var ids []string
	for _, definition := range all {
		if ids = append(ids, definition.ID); definition.ID == id {
			return definition, nil
		}
	}
	return api.NewIntegration{}, exitcode.New(exitcode.NotFound, "integration_not_found", "There is no integration %q in this workspace.", id).
		WithHint("%sfruxon integrations list shows them, and integrations create adds one.", suggest.Sentence(id, ids))
}

// List returns the integrations whose id, name or description holds the query.
func (s Store) List(ctx context.Context, who api.Principal, query api.IntegrationQuery) (api.Page[api.Integration], error) {
	all, err := s.Definitions(ctx, who)
	if err == nil && query.HasConfigs {
		var configs []api.IntegrationConfig
		configs, err = s.configs(ctx, who, api.AllIntegrations)
		all = slices.DeleteFunc(all, func(definition api.NewIntegration) bool {
			return !slices.ContainsFunc(configs, func(config api.IntegrationConfig) bool { return config.IntegrationID == definition.ID })
		})
	}
	found := []api.Integration{}
	for _, definition := range all {
		if strings.Contains(strings.ToLower(definition.ID+"\n"+definition.DisplayName+"\n"+definition.Description), strings.ToLower(query.Query)) {
			found = append(found, view(definition))
		}
	}
	return page(found, query.Paging, func(integration api.Integration) string { return integration.ID }), err
}

// Get returns one integration.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.IntegrationRef) (api.Integration, error) {
	definition, err := s.find(ctx, who, ref.Integration)
	return view(definition), err
}

// Create adds an integration, with no tools yet.
func (s Store) Create(ctx context.Context, who api.Principal, request api.Payload[json.RawMessage]) (api.Integration, error) {
	var definition api.NewIntegration
	if err := decode(request.Body, &definition, "integrations create"); err != nil {
		return api.Integration{}, err
	}
	for i, method := range definition.ConfigMetadata.AuthMetadata {
		definition.ConfigMetadata.AuthMetadata[i].Type = cmp.Or(method.Type, method.ImpliedType())
	}
	if err := cmp.Or(checkID("an integration", definition.ID), checkMetadata(definition.ConfigMetadata)); err != nil {
		return api.Integration{}, err
	}
	added, err := db.Changed(ctx, s.DB, "INSERT INTO integrations (workspace, id, definition) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", who.Workspace, definition.ID, db.JSON(definition))
	if err == nil && !added {
		err = exitcode.New(exitcode.Conflict, "integration_exists", "The integration %s exists already.", definition.ID).
			WithHint("fruxon integrations get %s shows it. Choose another id, or delete that one.", definition.ID)
	}
	return view(definition), err
}

// Delete removes an integration with its tools, configs and credentials, unless a deployed revision uses it.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.IntegrationRef) (api.None, error) {
	if _, err := s.find(ctx, who, ref.Integration); err != nil {
		return api.None{}, err
	}
	configs, err := s.configs(ctx, who, ref.Integration)
	if err != nil {
		return api.None{}, err
	}
	uses := func(body api.Body) bool { return slices.Contains(body.Definition.ToolNames(), ref.Integration) }
	if err := s.requireUnused(ctx, who, "integration", ref.Integration, uses); err != nil {
		return api.None{}, err
	}
	if err := s.forgetCredentials(ctx, who, configs...); err != nil {
		return api.None{}, err
	}
	_, err = db.Changed(ctx, s.DB, "DELETE FROM integrations WHERE workspace = $1 AND id = $2", who.Workspace, ref.Integration)
	return api.None{}, err
}

func (s Store) requireUnused(ctx context.Context, who api.Principal, kind, name string, uses func(api.Body) bool) error {
	users, err := db.All(ctx, s.DB, func(row db.Row) (agent string, err error) {
		var body api.Body
		if err := row.Scan(&agent, db.JSON(&body)); err != nil || !uses(body) {
			return "", err
		}
		return agent, nil
	}, `
		SELECT a.id, r.body FROM agents a
		JOIN revisions r ON r.workspace = a.workspace AND r.agent = a.id AND r.number = a.current_revision
		WHERE a.workspace = $1 ORDER BY a.id`, who.Workspace)
	if users = slices.DeleteFunc(users, func(agent string) bool { return agent == "" }); err != nil || len(users) == 0 {
		return err
	}
	return exitcode.New(exitcode.Validation, kind+"_in_use", "The %s %q is used by the deployed revision of: %s.", kind, name, strings.Join(users, ", ")).
		WithHint("First deploy a revision that does not use it.").WithDetails(users)
}
