package tools

import (
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/confine"
)

// Status says whether a tool has what it needs to start.
type Status string

const (
	Ready         Status = "ready"
	NeedsSecret   Status = catalog.ReasonNeedsSecret
	NeedsLogin    Status = catalog.ReasonNeedsLogin
	NoExecutable  Status = "no_executable"
	CannotConfine Status = confine.ReasonCannotConfine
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
	Project     string          `json:"project,omitempty"` // The folder that it belongs to. With none, it serves the whole machine.
	File        *ToolFile       `json:"file,omitempty"`
	ReadOnly    map[string]bool `json:"readOnly,omitempty"`    // What overrules the server, by function.
	Confinement *Confinement    `json:"confinement,omitempty"` // Without one, it has its user's rights.
	Env         []Variable      `json:"env"`
	Status      Status          `json:"status" jsonschema:"enum=ready,enum=needs_secret,enum=no_executable,enum=cannot_confine,enum=needs_login,enum=needs_approval,enum=invalid_tool_file"`
	Hint        string          `json:"hint,omitempty"`

	AcceptDefaults bool `json:"acceptDefaults,omitempty"` // Its forms are answered with their defaults.
	Reuse          bool `json:"reuse,omitempty"`          // Runs share one started server.
}

// Variable is a declared variable, and where its value would come from now.
type Variable struct {
	Name              string         `json:"name"`
	Header            string         `json:"header,omitempty"`
	AllowsEnvironment bool           `json:"allowsEnvironment"`
	Source            catalog.Source `json:"source" jsonschema:"enum=keychain,enum=environment,enum=unset"`
}

// view starts no server and does not ask the keychain.
func view(definition catalog.Definition) Tool {
	stdio := definition.Stdio
	tool := Tool{
		Name: definition.Name, Description: definition.Description, Status: Ready,
		Command: stdio.Program, Args: append([]string{}, stdio.Args...), Dir: stdio.Dir, Env: []Variable{},
		URL: definition.URL, Source: definition.Source, Version: definition.Version, ReadOnly: definition.ReadOnly,
	}
	tool.Confinement = confinementOf(definition)
	if err := definition.CheckConfinement(); err != nil {
		tool.Status, tool.Hint = CannotConfine, exitcode.From(err).Hint
	}
	tool.Project, tool.File = definition.Project(), fileOf(definition)
	if err := definition.CheckFile(); err != nil {
		tool.lacks(err)
	}
	if tool.File == nil && tool.URL == "" && !stdio.Installed() {
		tool.Status = NoExecutable
		tool.Hint = "Install " + stdio.Program + ", or add the tool again with another --command and --replace."
		if tool.Source != "" {
			tool.Hint = "Add it again as before, with --from " + definition.PinnedSource()
		}
	}
	for _, variable := range definition.Env {
		source := variable.Source()
		tool.Env = append(tool.Env, Variable{Name: variable.Name, Header: variable.Header, AllowsEnvironment: variable.FromEnvironment, Source: source})
		if source == catalog.Unset && tool.Status == Ready {
			tool.Status, tool.Hint = NeedsSecret, variable.HowToSet(tool.Name)
		}
	}
	if err := definition.CheckLogin(); err != nil && tool.Status == Ready {
		tool.Status, tool.Hint = NeedsLogin, exitcode.From(err).Hint
	}
	tool.AcceptDefaults, tool.Reuse = definition.AcceptDefaults, definition.Reuse
	return tool
}

// reuseNote is what a person is told of a reused tool. It is empty for any other.
func reuseNote(reused bool) string {
	if !reused {
		return ""
	}
	return "runs share one server, and whatever it remembers"
}

func (t *Tool) lacks(cause error) {
	fault := exitcode.From(cause)
	t.Status, t.Hint = Status(fault.Reason), fault.Message+" "+fault.Hint
}

// withOutsideSecrets finds the secrets that were stored with the system's own
// tools. A failing keychain is a notice, and is asked only once.
func withOutsideSecrets(c *command.Call, toolCatalog *catalog.Catalog, definitions ...catalog.Definition) []catalog.Definition {
	for i := range definitions {
		var err error
		if definitions[i], err = toolCatalog.Discover(c.Ctx, definitions[i]); err != nil {
			failure := exitcode.From(err)
			c.Notice(command.Notice{Reason: failure.Reason, Message: failure.Message, Hint: failure.Hint})
			break
		}
	}
	return definitions
}

func (t Tool) commandLine() string {
	if t.Command == "" && t.File != nil {
		return strings.Join(command.Each(func(f OfferedFunction) string { return f.Runs })(t.File.Functions), "; ")
	}
	return catalog.Definition{URL: t.URL, Stdio: catalog.Command{Program: t.Command, Args: t.Args}}.Runs()
}

func (s Status) styled(p *render.Printer) render.Styled {
	if s == Ready {
		return p.Good(string(s))
	}
	return p.Warn(string(s))
}
