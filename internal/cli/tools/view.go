package tools

import (
	"fruxon/internal/render"
	"fruxon/internal/toolbox"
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
	Name        string     `json:"name"`
	Description string     `json:"description,omitempty"`
	Command     string     `json:"command"`
	Args        []string   `json:"args"`
	Dir         string     `json:"dir"`
	Env         []Variable `json:"env"`
	Status      Status     `json:"status" jsonschema:"enum=ready,enum=needs_secret,enum=no_executable"`
	Hint        string     `json:"hint,omitempty"`
}

// Variable is a declared variable, and where its value would come from now.
type Variable struct {
	Name              string         `json:"name"`
	AllowsEnvironment bool           `json:"allowsEnvironment"`
	Source            toolbox.Source `json:"source" jsonschema:"enum=keychain,enum=environment,enum=unset"`
}

// view starts no server and does not ask the keychain.
func view(definition toolbox.Definition) Tool {
	stdio := definition.Stdio
	tool := Tool{
		Name: definition.Name, Description: definition.Description, Status: Ready,
		Command: stdio.Program, Args: append([]string{}, stdio.Args...), Dir: stdio.Dir, Env: []Variable{},
	}
	if !stdio.Installed() {
		tool.Status = NoExecutable
		tool.Hint = "Install " + stdio.Program + ", or add the tool again with another --command and --replace."
	}
	for _, variable := range definition.Env {
		source := variable.Source()
		tool.Env = append(tool.Env, Variable{Name: variable.Name, AllowsEnvironment: variable.FromEnvironment, Source: source})
		if source == toolbox.Unset && tool.Status == Ready {
			tool.Status, tool.Hint = NeedsSecret, variable.HowToSet(tool.Name)
		}
	}
	return tool
}

func (t Tool) commandLine() string {
	return toolbox.Command{Program: t.Command, Args: t.Args}.String()
}

func (s Status) styled(p *render.Printer) render.Styled {
	if s == Ready {
		return p.Good(string(s))
	}
	return p.Warn(string(s))
}
