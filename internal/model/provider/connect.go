package provider

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/anthropic"
	"fruxon/internal/model/provider/openai"
	"fruxon/internal/model/provider/reply"
	"fruxon/internal/model/provider/scripted"
	"fruxon/internal/model/provider/toolschema"
	"fruxon/internal/model/provider/wire"
)

// Config chooses a model.
type Config struct {
	ID           string
	Model        string
	Endpoint     Endpoint
	Settings     model.Settings
	BuiltInTools []string
}

// client is a model behind an HTTP API.
type client interface {
	model.Model
	Models(ctx context.Context) ([]string, error)
}

// New returns the model that config names. It sends nothing.
func New(config Config) (model.Model, error) {
	if config.ID == Scripted {
		return scripted.Model{Script: config.Settings.Script}, nil
	}
	api, err := connect(config)
	if err != nil {
		return nil, err
	}
	return reply.Wrap(api), nil
}

// ListModels asks a provider for the ids of all its models, sorted.
func ListModels(ctx context.Context, id string, endpoint Endpoint) ([]string, error) {
	if id == Scripted {
		return []string{Scripted}, nil
	}
	api, err := connect(Config{ID: id, Endpoint: endpoint})
	if err != nil {
		return nil, err
	}
	return api.Models(ctx)
}

// Refuses says why the provider cannot take a tool even with its schema
// adapted, as a clause such as "its input schema is not a JSON object". It is
// empty if the provider can.
func (i Info) Refuses(tool model.Tool) string {
	dialect := presetOf(i.ID).Dialect
	switch i.ID {
	case Scripted:
		return ""
	case anthropicID:
		dialect = toolschema.Anthropic
	}
	if _, err := dialect.Adapt(tool.InputSchema); err != nil {
		return err.Error()
	}
	return ""
}

func connect(config Config) (client, error) {
	info, known := Lookup(config.ID)
	if !known {
		var ids []string
		for _, other := range All() {
			ids = append(ids, other.ID)
		}
		return nil, exitcode.New(exitcode.Validation, "unsupported_capability", "There is no provider %q on this workspace.", config.ID).
			WithHint("Use one of: %s.", strings.Join(ids, ", "))
	}
	for _, tool := range config.BuiltInTools {
		if !slices.Contains(info.BuiltInTools, tool) {
			return nil, exitcode.New(exitcode.Validation, "unsupported_capability", "%s has no built-in tool %q.", info.Name, tool).
				WithHint("Remove it from definition.provider.builtInTools.")
		}
	}
	service, err := info.service(config.Endpoint)
	if err != nil {
		return nil, err
	}
	if info.ID == anthropicID {
		return anthropic.New(service, config.Model, config.Settings, slices.Contains(config.BuiltInTools, anthropic.WebSearch)), nil
	}
	return connectOpenAI(info, service, config)
}

func presetOf(id string) openai.Preset {
	switch id {
	case openRouterID:
		return openai.OpenRouter
	case googleID:
		return openai.Google
	case deepSeekID:
		return openai.DeepSeek
	case ollamaID:
		return openai.Ollama
	}
	return openai.Preset{}
}

// service checks an endpoint. Its errors quote neither value, as a key is
// easily pasted into the wrong variable.
func (i Info) service(endpoint Endpoint) (wire.Service, error) {
	address := strings.TrimRight(cmp.Or(endpoint.BaseURL, i.DefaultBaseURL), "/")
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return wire.Service{}, exitcode.New(exitcode.Validation, "invalid_base_url", "The address of %s is not an http or https URL.", i.Name).
			WithHint("Write it like %s, in %s or the provider config.", i.DefaultBaseURL, i.BaseURLVariable)
	}
	base.Path = cmp.Or(base.Path, "/")
	if i.ID == ollamaID && base.Path == "/" {
		base.Path = "/v1" // Ollama prints its address without it.
	}
	key := strings.TrimSpace(endpoint.APIKey)
	ownServer := i.ID == openAIID && !wire.AtVendor(base)
	switch {
	case key == "" && !i.KeyOptional && !ownServer:
		return wire.Service{}, exitcode.New(exitcode.Auth, model.ReasonAuth, "There is no API key for %s.", i.Name).
			WithHint("Set %s, or name a provider config in definition.provider.tenantConfigId.", i.KeyVariable)
	case strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }):
		return wire.Service{}, exitcode.New(exitcode.Auth, model.ReasonAuth, "The API key for %s holds a line break or another character that no key has.", i.Name).
			WithHint("Copy it again into %s or the provider config.", i.KeyVariable)
	}
	return wire.Service{ID: i.ID, Name: i.Name, BaseURL: base, APIKey: key, KeyVariable: i.KeyVariable, BaseURLVariable: i.BaseURLVariable}, nil
}
