package integrations

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/httpapi"
)

type createConfigInput struct {
	integrationInput
	Name       string   `flag:"name" value:"NAME" help:"What a slot's tenantConfigId can call it. The default is the integration's id."`
	Params     []string `flag:"param,p" value:"NAME=VALUE" help:"A setting that is not secret, such as a base URL."`
	AuthMethod string   `flag:"auth-method" value:"ID" help:"Which of the integration's auth methods to use, if it has several."`
	Origin     string   `flag:"origin" value:"URL" help:"The only scheme, host and port that the credential goes to. The default is the one that the integration's tools call."`
	Stdin      bool     `flag:"stdin" help:"Read the credential from standard input."`
	Replace    bool     `flag:"replace" help:"Overwrite the config of this name, as to change its credential. Its id stays."`
}

func createConfigCommand() command.Command {
	return command.Spec[createConfigInput, api.IntegrationConfig]{
		Path: "integrations configs create", Summary: "Store settings and a credential.", Effect: command.Write,
		Help:     "A body uses it through the tenantConfigId of an integrationSlots entry. The credential is never an argument, and no command reads it back.",
		Guard:    &command.Guard{When: "a credential is needed and --stdin is not given", Bypass: "--stdin"},
		Examples: []command.Example{{Command: "fruxon integrations configs create custom_shop --name live --stdin < key.txt", Description: "Store a key from a file"}},
		Run:      createConfig,
		IDs:      func(config api.IntegrationConfig) []string { return []string{config.ID} },
		Text:     printConfig,
	}
}

func createConfig(c *command.Call, in createConfigInput) (created api.IntegrationConfig, err error) {
	integration, err := command.Do(c, api.GetIntegration, api.IntegrationRef(in.integrationInput))
	if err != nil {
		return created, err
	}
	workspace, err := c.Client()
	if err != nil {
		return created, err
	}
	if in.Origin != "" || in.Replace {
		if err := workspace.RequireEngine(c.Ctx, "--origin or --replace for a config"); err != nil {
			return created, err
		}
	}
	hosted, err := workspace.Hosted(c.Ctx)
	if err != nil {
		return created, err
	}
	metadata := integration.Metadata()
	config := api.NewIntegrationConfig{DisplayName: cmp.Or(in.Name, in.Integration), Origin: in.Origin, Replace: in.Replace}
	if config.Parameters, err = readSettings(in.Params, metadata.ParametersMetadata); err != nil {
		return created, err
	}
	method, err := chooseMethod(in, metadata.AuthMetadata)
	if err != nil {
		return created, err
	}
	if method.ID != "" {
		config.Auth = &api.ConfigAuth{MethodID: method.ID, Level: "APPLICATION", Parameters: map[string]string{}}
	}
	if method.Type != api.NoAuth {
		// Settled first, so that a person sees where the value will go before typing it.
		if !hosted {
			if config.Origin, err = chooseOrigin(c, workspace.Workspace(), integration, config); err != nil {
				return created, err
			}
		}
		if config.Auth.Parameters[method.SecretName()], err = readCredential(c, in, cmp.Or(config.Origin, "the workspace "+workspace.Workspace())); err != nil {
			return created, err
		}
	}
	created, err = command.Do(c, api.CreateIntegrationConfig, api.IntegrationPayload[api.NewIntegrationConfig]{Integration: in.Integration, Body: config})
	if err != nil || !hosted {
		return created, err
	}
	revision, err := publishConfig(c, api.IntegrationConfigRef{Integration: in.Integration, Config: created.ID}, "")
	if err != nil {
		return created, exitcode.From(err).
			WithHint("The config was created, but no agent can use it until it is published. Run: fruxon integrations configs publish %s %s --yes",
				in.Integration, created.ID)
	}
	created.PublishedRevisionID = &revision.ID
	return created, nil
}

func readSettings(pairs []string, declared []api.Parameter) (map[string]string, error) {
	settings := map[string]string{}
	for _, pair := range pairs {
		name, value, paired := strings.Cut(pair, "=")
		if !paired {
			return nil, exitcode.New(exitcode.Validation, "invalid_parameters", "A --param has no =.").WithHint("Write it as --param name=value.")
		}
		if slices.ContainsFunc(declared, func(setting api.Parameter) bool { return setting.Name == name && setting.Secret }) {
			return nil, exitcode.New(exitcode.Validation, "secret_in_argument", "The setting %s is secret, so it cannot be an argument.", name).WithHint("Make this config in the hosted dashboard.")
		}
		settings[name] = value
	}
	return settings, nil
}

func methodIDs(methods []api.AuthMethod) string {
	return strings.Join(command.Each(func(method api.AuthMethod) string { return method.ID })(methods), ", ")
}

func chooseMethod(in createConfigInput, methods []api.AuthMethod) (api.AuthMethod, error) {
	method := api.AuthMethod{Type: api.NoAuth}
	if len(methods) > 0 || in.AuthMethod != "" {
		at := slices.IndexFunc(methods, func(method api.AuthMethod) bool {
			return method.ID == in.AuthMethod || in.AuthMethod == "" && len(methods) == 1
		})
		if at < 0 {
			return method, exitcode.New(exitcode.Validation, "invalid_auth", "--auth-method must name one of the auth methods of %s.", in.Integration).
				WithHint("Its methods: %s.", cmp.Or(methodIDs(methods), "none"))
		}
		method = methods[at]
	}
	switch {
	case method.Type == api.NoAuth && in.Stdin:
		return method, exitcode.New(exitcode.Validation, "invalid_auth", "This config of %s takes no credential.", in.Integration).
			WithHint("Leave --stdin out, or declare the auth in the integration's configMetadata.authMetadata.")
	case method.Type != api.NoAuth && (method.ID == "" || method.Type != api.BearerAuth && method.Type != api.APIKeyAuth || len(method.ParametersMetadata) > 1):
		return method, exitcode.New(exitcode.Validation, "unsupported_capability", "This command stores one token or key, and the auth method %s (%s) takes something else.", method.ID, method.Type).
			WithHint("Make this config in the hosted dashboard.")
	}
	return method, nil
}

func chooseOrigin(c *command.Call, workspace string, integration api.Integration, config api.NewIntegrationConfig) (string, error) {
	listed, err := listTools(c, integration.ID)
	if err != nil {
		return "", err
	}
	var tools []httpapi.Tool
	for _, entry := range listed {
		var tool httpapi.Tool
		if json.Unmarshal(entry.Descriptor, &tool.Descriptor) == nil && tool.Descriptor.APITool != nil {
			tools = append(tools, tool)
		}
	}
	given := httpapi.Values{}
	for name, value := range config.Parameters {
		given[name] = jsontext.Of(value)
	}
	declared := integration.Metadata().ParametersMetadata
	for _, setting := range declared {
		if setting.Required && setting.DefaultValue == nil && given[setting.Name] == nil {
			return "", exitcode.New(exitcode.Validation, "invalid_parameters", "%s is required.", setting.Name).WithHint("Pass --param %s=VALUE.", setting.Name)
		}
	}
	return httpapi.ChooseOrigin(config.Origin, tools, httpapi.Settings(workspace, declared, given))
}

func readCredential(c *command.Call, in createConfigInput, destination string) (value string, err error) {
	if in.Stdin {
		var data []byte
		data, err = c.ReadStdin()
		value = strings.TrimPrefix(string(data), "\uFEFF")
	} else {
		value, err = c.AskSecret(fmt.Sprintf("A credential is needed for %s. It goes to %s.", in.Integration, destination), "Pipe it to the same command, with --stdin.")
	}
	if value = strings.TrimSpace(value); err == nil && value == "" {
		err = exitcode.New(exitcode.Validation, "invalid_key", "The credential is empty.").WithHint("Pipe the value alone to --stdin.")
	} else if err == nil && strings.HasPrefix(strings.ToLower(value), "bearer ") {
		c.Notice(command.Notice{Reason: "bearer_prefix", Message: "The credential begins with the word Bearer.", Hint: "A bearer method adds that word itself, so it needs the token alone."})
	}
	return value, err
}
