package integrations

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/httpapi"
)

// account binds a credential to its config and origin: a row whose origin was
// changed behind our back finds no credential.
func account(who api.Principal, config api.IntegrationConfig) string {
	return "integration/" + who.Workspace + "/" + config.ID + "/" + config.Origin
}

func requireAdmin(who api.Principal) error {
	if who.Admin {
		return nil
	}
	return exitcode.New(exitcode.Auth, "admin_required", "Only an admin may store or delete an integration's credential.").
		WithHint("Ask an admin to do it.")
}

func checkMetadata(metadata api.IntegrationMetadata) error {
	for _, setting := range metadata.ParametersMetadata {
		if setting.Secret {
			return httpapi.Unsupported("secret settings, such as " + setting.Name).WithHint("Declare a credential in configMetadata.authMetadata.")
		}
	}
	for i, method := range metadata.AuthMetadata {
		if err := cmp.Or(checkID("an auth method", method.ID), checkMethod(method)); err != nil {
			return err
		}
		if slices.ContainsFunc(metadata.AuthMetadata[:i], func(other api.AuthMethod) bool { return other.ID == method.ID }) {
			return invalidAuth("Two auth methods have the id %s.", method.ID).WithHint("Give each its own.")
		}
	}
	return httpapi.CheckParameters(metadata.ParametersMetadata)
}

func invalidAuth(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_auth", format, args...)
}

func checkMethod(method api.AuthMethod) error {
	settings := method.AuthSettings
	switch place := settings.Parameters; {
	case !slices.Contains([]string{api.NoAuth, api.BearerAuth, api.APIKeyAuth}, method.Type):
		return httpapi.Unsupported(`the auth type "` + method.Type + `"`).WithHint("Set type to BEARER_TOKEN or API_KEY, or use a hosted workspace.")
	case len(method.ParametersMetadata) > 1:
		return httpapi.Unsupported("auth methods with several parameters")
	case len(method.ParametersMetadata) == 1 && method.ParametersMetadata[0].DefaultValue != nil:
		return invalidAuth("The credential of %s has a defaultValue, which anyone could read.", method.ID).WithHint("Remove it, and store the value with fruxon integrations configs create.")
	case method.Type == api.APIKeyAuth && (place.HeaderName == "") == (place.QueryName == ""), method.Type != api.APIKeyAuth && place.QueryName != "":
		return invalidAuth("The auth method %s does not name one place for its credential.", method.ID).
			WithHint("An API_KEY takes header_name or query_name in authSettings.parameters. A BEARER_TOKEN needs neither.")
	case strings.ContainsFunc(settings.Scheme+settings.ValuePrefix, unicode.IsControl):
		return invalidAuth("The authSettings of %s hold a control character.", method.ID).WithHint("Remove it.")
	case place.HeaderName != "":
		return httpapi.CheckHeaderName(place.HeaderName)
	}
	return nil
}

func findMethod(owner api.NewIntegration, id string) (api.AuthMethod, error) {
	methods := owner.ConfigMetadata.AuthMetadata
	if at := slices.IndexFunc(methods, func(method api.AuthMethod) bool { return method.ID == id }); at >= 0 {
		return methods[at], nil
	}
	if id == "" && len(methods) == 0 {
		return api.AuthMethod{Type: api.NoAuth}, nil
	}
	return api.AuthMethod{}, invalidAuth("The integration %s has no auth method %q.", owner.ID, id).WithHint("fruxon integrations get %s shows its methods.", owner.ID)
}

// storeCredential puts a new config's credential in the keychain, and notes in the config how and where it is sent.
func (s Store) storeCredential(ctx context.Context, who api.Principal, owner api.NewIntegration, request api.NewIntegrationConfig, config *api.IntegrationConfig) error {
	auth := cmp.Or(request.Auth, &api.ConfigAuth{})
	method, err := findMethod(owner, auth.MethodID)
	if err != nil {
		return err
	}
	if config.AuthMethodID = method.ID; method.Type == api.NoAuth {
		if len(auth.Parameters) > 0 || request.Origin != "" {
			return invalidAuth("This config takes no credential, and so no origin.").WithHint("Leave them out.")
		}
		return nil
	}
	if err := requireAdmin(who); err != nil {
		return err
	}
	if auth.Level != "" && auth.Level != "APPLICATION" {
		return httpapi.Unsupported("credentials of the level " + auth.Level)
	}
	value := strings.TrimSpace(auth.Parameters[method.SecretName()])
	if value == "" || len(auth.Parameters) > 1 || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return exitcode.New(exitcode.Validation, "invalid_key", "The credential %s is empty, or is not one line of ASCII text.", method.SecretName()).
			WithHint("Pipe the value alone to --stdin. In a file, it is the only key of auth.parameters.")
	}
	if config.Origin, err = s.chooseOrigin(ctx, who, owner, request.Origin, config.Parameters); err != nil {
		return err
	}
	return s.Secrets.Set(ctx, account(who, *config), value)
}

// chooseOrigin gives the origin that was asked for, or else the one that the integration's tools call under these settings.
func (s Store) chooseOrigin(ctx context.Context, who api.Principal, owner api.NewIntegration, asked string, given httpapi.Values) (string, error) {
	tools, err := s.Functions(ctx, who, owner.ID)
	if err != nil {
		return "", err
	}
	var requests []httpapi.Tool
	for _, tool := range tools {
		if tool.Descriptor.APITool != nil {
			requests = append(requests, httpapi.Tool(tool.NewIntegrationTool))
		}
	}
	return httpapi.ChooseOrigin(asked, requests, httpapi.Settings(who.Workspace, owner.ConfigMetadata.ParametersMetadata, given))
}

// forgetCredentials comes before rows are deleted, as then nothing could name what was left behind.
func (s Store) forgetCredentials(ctx context.Context, who api.Principal, configs ...api.IntegrationConfig) error {
	for _, config := range configs {
		if config.Origin == "" {
			continue
		}
		if err := requireAdmin(who); err != nil {
			return err
		}
		if err := s.Secrets.Delete(ctx, account(who, config)); err != nil {
			return err
		}
	}
	return nil
}

// Settings gives what a script gets of a config, or of none. The credential is no part of it.
func (s Store) Settings(ctx context.Context, who api.Principal, owner api.NewIntegration, reference string) (_ httpapi.Values, err error) {
	declared := owner.ConfigMetadata.ParametersMetadata
	var config api.IntegrationConfig
	if reference != "" {
		config, err = s.GetConfig(ctx, who, api.IntegrationConfigRef{Integration: owner.ID, Config: reference})
	} else if (api.IntegrationMetadata{ParametersMetadata: declared}).NeedsConfig() {
		err = httpapi.NeedsConfig(owner.ID)
	}
	return httpapi.Settings(who.Workspace, declared, config.Parameters), err
}

// Connect gathers what an integration's tools need under the config that a slot names, or under none.
func (s Store) Connect(ctx context.Context, who api.Principal, owner api.NewIntegration, reference string) (via httpapi.Connection, err error) {
	var config api.IntegrationConfig
	if reference != "" {
		if config, err = s.GetConfig(ctx, who, api.IntegrationConfigRef{Integration: owner.ID, Config: reference}); err != nil {
			return via, err
		}
	} else if owner.ConfigMetadata.NeedsConfig() {
		return via, httpapi.NeedsConfig(owner.ID)
	}
	via = httpapi.Connection{Settings: httpapi.Settings(who.Workspace, owner.ConfigMetadata.ParametersMetadata, config.Parameters)}
	if s.Dialer != nil {
		via.Dial = s.Dialer(who.Workspace)
	}
	if !config.HasAuth {
		return via, nil
	}
	method, err := findMethod(owner, config.AuthMethodID)
	if err != nil {
		return via, err
	}
	value, found, err := s.Secrets.Get(ctx, account(who, config))
	if err == nil && !found {
		err = exitcode.New(exitcode.Auth, "needs_secret", "The keychain has no credential for the config %q of %s.", config.DisplayName, owner.ID).
			WithHint("Use the keychain that it was stored in (see FRUXON_KEYRING), or store it again with fruxon integrations configs create %s --replace --stdin, and the config's --name and settings.", owner.ID)
	}
	via.Credential = &httpapi.Credential{Method: method, Value: value, Origin: config.Origin}
	return via, err
}
