package provider

import (
	"context"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/provider/scripted"
)

// Config chooses a model.
type Config struct {
	ID           string
	Model        string
	Endpoint     Endpoint
	Settings     model.Settings
	BuiltInTools []string
}

// New returns the model that config names. It sends nothing.
func New(config Config) (model.Model, error) {
	if config.ID != Scripted {
		return nil, unsupported(config.ID)
	}
	return scripted.Model{Script: config.Settings.Script}, nil
}

// ListModels asks a provider for the ids of all its models.
func ListModels(ctx context.Context, id string, endpoint Endpoint) ([]string, error) {
	if id != Scripted {
		return nil, unsupported(id)
	}
	return []string{Scripted}, nil
}

// Refuses says why the provider cannot take a tool, or "" if it can.
func (i Info) Refuses(tool model.Tool) string {
	return ""
}

func unsupported(id string) error {
	return exitcode.New(exitcode.Validation, "unsupported_capability", "The provider %q is not supported.", id)
}
