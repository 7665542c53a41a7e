package tools

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/toolbox"
)

// Status says whether a tool has what it needs to start.
type Status string

const (
	Ready        Status = "ready"
	NeedsSecret  Status = toolbox.ReasonNeedsSecret
	NoExecutable Status = "no_executable"
)

// Tool is a definition, with what it still lacks. It holds no variable's value.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Command     string          `json:"command,omitempty"`
	Args        []string        `json:"args"`
	Dir         string          `json:"dir,omitempty"`
	URL         string          `json:"url,omitempty"`
	Source      string          `json:"source,omitempty"`
	Version     string          `json:"version,omitempty"`
	ReadOnly    map[string]bool `json:"readOnly,omitempty"` // What overrules the server, by function.
	Env         []Variable      `json:"env"`
	Status      Status          `json:"status" jsonschema:"enum=ready,enum=needs_secret,enum=no_executable"`
	Hint        string          `json:"hint,omitempty"`
}

// Variable is a declared variable, and where its value would come from now.
type Variable struct {
	Name              string         `json:"name"`
	Header            string         `json:"header,omitempty"`
	AllowsEnvironment bool           `json:"allowsEnvironment"`
	Source            toolbox.Source `json:"source" jsonschema:"enum=keychain,enum=environment,enum=unset"`
}

// view starts no server and does not ask the keychain.
func view(definition toolbox.Definition) Tool {
	stdio := definition.Stdio
	tool := Tool{
		Name: definition.Name, Description: definition.Description, Status: Ready,
		Command: stdio.Program, Args: append([]string{}, stdio.Args...), Dir: stdio.Dir, Env: []Variable{},
		URL: definition.URL, Source: definition.Source, Version: definition.Version, ReadOnly: definition.ReadOnly,
	}
	if tool.URL == "" && !stdio.Installed() {
		tool.Status = NoExecutable
		tool.Hint = "Install " + stdio.Program + ", or add the tool again with another --command and --replace."
		if tool.Source != "" {
			tool.Hint = "Add it again as before, with --from " + definition.PinnedSource()
		}
	}
	for _, variable := range definition.Env {
		source := variable.Source()
		tool.Env = append(tool.Env, Variable{Name: variable.Name, Header: variable.Header, AllowsEnvironment: variable.FromEnvironment, Source: source})
		if source == toolbox.Unset && tool.Status == Ready {
			tool.Status, tool.Hint = NeedsSecret, variable.HowToSet(tool.Name)
		}
	}
	return tool
}

// withOutsideSecrets finds the secrets that were stored with the system's own
// tools. A failing keychain is a notice, and is asked only once.
func withOutsideSecrets(c *command.Call, catalog *toolbox.Catalog, definitions ...toolbox.Definition) []toolbox.Definition {
	for i := range definitions {
		var err error
		if definitions[i], err = catalog.Discover(c.Ctx, definitions[i]); err != nil {
			failure := exitcode.From(err)
			c.Notice(command.Notice{Reason: failure.Reason, Message: failure.Message, Hint: failure.Hint})
			break
		}
	}
	return definitions
}

func (t Tool) commandLine() string {
	return toolbox.Definition{URL: t.URL, Stdio: toolbox.Command{Program: t.Command, Args: t.Args}}.Runs()
}

func (s Status) styled(p *render.Printer) render.Styled {
	if s == Ready {
		return p.Good(string(s))
	}
	return p.Warn(string(s))
}
