package working

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
	"fruxon/internal/project/agentfile"
)

// ModelOption is embedded in the input of a command that may be given a persona.
type ModelOption struct {
	Model string `flag:"model" value:"PROVIDER/MODEL" help:"The model of a persona that names none."`
}

// Fill completes a persona with the option's model.
func (o ModelOption) Fill(file *agentfile.File) error {
	if o.Model == "" {
		return nil
	}
	fallback, err := ParseModel(o.Model)
	file.FillModel(fallback)
	return err
}

// ReadFile reads a body, agent file or persona for an agent.
func (o ModelOption) ReadFile(c *command.Call, agent, path string) (*agentfile.File, error) {
	file, err := ReadFile(c, agent, path)
	if err != nil {
		return nil, err
	}
	return file, o.Fill(file)
}

// Complete gives a persona that names no model the one that the draft has, so that the two compare.
func (d *Draft) Complete(file *agentfile.File) {
	raw, _ := d.Body() // Whoever compares them asks again, and reports a failure.
	body, _ := api.ParseBody(raw)
	file.FillModel(body.Definition.Provider)
}

// ParseModel reads provider/model. The model's own name may hold more slashes.
func ParseModel(word string) (api.Provider, error) {
	if word == "" || word == provider.Scripted {
		return api.Provider{ProviderID: provider.Scripted}, nil
	}
	id, name, _ := strings.Cut(word, "/")
	if _, known := provider.Lookup(strings.ToLower(id)); known && strings.TrimSpace(name) != "" {
		return api.Provider{ProviderID: strings.ToLower(id), Model: name}, nil
	}
	ids := command.Each(func(info provider.Info) string { return info.ID })(provider.All())
	return api.Provider{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not a provider and a model.", word).
		WithHint("%sWrite PROVIDER/MODEL, with one of: %s.", suggest.Sentence(id, ids), strings.Join(ids, ", "))
}
