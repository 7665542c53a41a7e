package toolbox

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/source"
)

// Plan is what a person approves: a definition, and what must run to install it.
type Plan struct {
	Definition Definition
	Install    []string // Quoted for a POSIX shell.

	folder string // Where a package goes.
	step   installerCall
	lay    func(context.Context) error // It takes the place of step for a package that is copied.
}

// Plan checks any proposal, and pins a package to an exact version. It asks the
// user's package manager, but installs nothing and runs no code of the package.
func (c *Catalog) Plan(ctx context.Context, proposal Proposal) (Plan, error) {
	if proposal.From == "" {
		definition, err := Define(proposal)
		return Plan{Definition: definition}, err
	}
	if proposal.Program != "" {
		return Plan{}, invalidDefinition("A tool has a command or a source, not both.").WithHint("Leave out --command or --from.")
	}
	spec, err := source.Parse(proposal.From)
	if err != nil {
		return Plan{}, err
	}
	if spec.URL != "" {
		definition, err := defineAddress(proposal, spec.URL)
		return Plan{Definition: definition}, err
	}
	return c.planPackage(ctx, proposal, spec)
}

func (c *Catalog) planPackage(ctx context.Context, proposal Proposal, spec source.Spec) (Plan, error) {
	proposal.Program = spec.Package // It stands in until the installation's own is known.
	definition, err := Define(proposal)
	if err != nil {
		return Plan{}, err
	}
	if err := os.MkdirAll(c.packages(), 0o700); err != nil {
		return Plan{}, c.file.inaccessible(err)
	}
	manager := managerOf(spec.Scheme)
	found, err := manager.resolve(ctx, c.packages(), spec)
	if err != nil {
		return Plan{}, err
	}
	// The registry's answer becomes a path and an argument, so it is checked like any spec.
	spec.Version = ""
	pinned, err := source.Parse(spec.String() + "@" + found.version)
	if err != nil || pinned.Package != spec.Package {
		return Plan{}, exitcode.New(exitcode.Server, reasonResolveFailed, "The registry gave no exact version of %s.", spec).
			WithHint("Check the package manager's registry settings.")
	}
	folder := c.folderOf(pinned, proposal.InstallScripts)
	definition.Source, definition.Version, definition.Stdio.Program = spec.String(), pinned.Version, found.program(folder)
	step := manager.install(folder, pinned, proposal.InstallScripts)
	return Plan{Definition: definition, Install: []string{step.String()}, folder: folder, step: step}, nil
}

func defineAddress(proposal Proposal, address string) (Definition, error) {
	if len(proposal.Args) > 0 || len(proposal.Env) > 0 {
		return Definition{}, invalidDefinition("A tool with an address takes no arguments or variables.").WithHint("Declare a secret header with --header NAME.")
	}
	definition, err := describe(proposal)
	if err != nil {
		return Definition{}, err
	}
	definition.URL, definition.Source = address, address
	for _, header := range proposal.Headers {
		variable, err := headerVariable(proposal.Name, header)
		if err != nil {
			return Definition{}, err
		}
		if twin := definition.variable(variable.Name); twin == nil {
			definition.Env = append(definition.Env, variable)
		} else if twin.Header != variable.Header {
			return Definition{}, invalidDefinition("The headers %s and %s would share the variable %s.", twin.Header, variable.Header, twin.Name).WithHint("Leave one out.")
		}
	}
	slices.SortFunc(definition.Env, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	return definition, nil
}

// headerVariable is named TOOL_HEADER, so that a value exported for one server
// does not go to every other that wants the same header.
func headerVariable(tool, header string) (Variable, error) {
	if strings.ContainsAny(header, ":= ") {
		return Variable{}, exitcode.New(exitcode.Validation, "secret_in_argument", "A header is given by its name alone, never with a value.").
			WithHint("Give only NAME. The result then says how to set the value.")
	}
	if header == "" || len(header) >= longestName || !consistsOf(header, func(r rune) bool { return isWordCharacter(r) || r == '-' }) {
		return Variable{}, invalidDefinition("A header's name is not valid.").WithHint("Use letters, digits, - and _, and one name at a time.")
	}
	header = http.CanonicalHeaderKey(header)
	reserved := []string{"Accept", "Connection", "Content-Length", "Content-Type", "Host", "Last-Event-Id", "Transfer-Encoding"}
	if slices.Contains(reserved, header) || strings.HasPrefix(header, "Mcp-") {
		return Variable{}, invalidDefinition("The header %s belongs to the protocol.", header).WithHint("Leave it out.")
	}
	name := strings.Map(func(r rune) rune {
		if isWordCharacter(r) {
			return r
		}
		return '_'
	}, strings.ToUpper(tool+"_"+header))
	if name[0] <= '9' {
		name = "_" + name
	}
	return Variable{Name: name, Header: header, FromEnvironment: !isProviderKey(name)}, checkVariableName(name)
}
