package tools

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcpconfig"
)

type addInput struct {
	Name           string   `arg:"name" help:"What agents call the tool in mcpServers."`
	From           string   `flag:"from" value:"SPEC" help:"npm:, uvx: or pipx: and a package, with an optional @VERSION, or an https:// address. A GitHub link is for tools import."`
	Command        string   `flag:"command" value:"PROGRAM" help:"The server's program: a path, or a name on PATH. No shell reads it."`
	ArgLists       []string `flag:"args" value:"A,B" help:"Arguments, split at commas."`
	Args           []string `flag:"arg" value:"TEXT" help:"One argument, commas and all. These follow those of --args."`
	Env            []string `flag:"env" value:"NAME" help:"A variable that the server gets: its stored secret, or else its value in the run's environment."`
	Headers        []string `flag:"header" value:"NAME" help:"A secret header for an address. Its value is the variable <TOOL>_<HEADER>."`
	ReadOnly       []string `flag:"read-only" value:"FUNCTION" help:"Count this function as read-only, whatever the server says."`
	Writes         []string `flag:"writes" value:"FUNCTION" help:"Count this function as writing, whatever the server says."`
	InstallScripts bool     `flag:"install-scripts" help:"Let the package and its dependencies run install or build scripts."`
	AcceptDefaults bool     `flag:"accept-defaults" help:"Answer a form that the server sends during a call with the form's own defaults."`
	Reuse          bool     `flag:"reuse" help:"Let a workspace's runs share one started server, and whatever it remembers."`
	Description    string   `flag:"description" value:"TEXT" help:"What the tool is for."`
	Global         bool     `flag:"global" help:"Define it for every project on this machine, to run in this folder."`
	Replace        bool     `flag:"replace" help:"Overwrite a different tool of this name. Another command, folder, address or version loses its secrets."`
	ConfineOptions
}

// Added is the tool as it now stands.
type Added struct {
	Tool
	Change         catalog.Change `json:"change" jsonschema:"enum=added,enum=replaced,enum=unchanged"`
	DeletedSecrets []string       `json:"deletedSecrets,omitempty"`

	definition catalog.Definition
}

func addedFrom(addition catalog.Addition) Added {
	return Added{Tool: view(addition.Definition), Change: addition.Change, DeletedSecrets: addition.DeletedSecrets, definition: addition.Definition}
}

func unchanged(tool catalog.Definition) Added {
	return addedFrom(catalog.Addition{Definition: tool, Change: catalog.Unchanged})
}

func addCommand() command.Command {
	return command.Spec[addInput, Added]{
		Path: "tools add", Summary: "Approve an MCP server under a name.", Effect: command.Write,
		Help: "Give --from or --command. A package, as in --from npm:@modelcontextprotocol/server-everything, is pinned to an exact version and installed now. " +
			"The server runs in the current folder whenever an agent lists its name in mcpServers, and is not started now. " +
			"In a git checkout, or under a fruxon.lock, it belongs to that project. Adding the same definition again changes nothing.",
		Examples: []command.Example{
			{Command: "fruxon tools add orders --command ./orders-server", Description: "Add a server that you built"},
			{Command: "fruxon tools add search --command node --args server.js,--stdio --env SEARCH_KEY", Description: "Add one that needs a secret"},
			{Command: "fruxon tools add wiki --from https://wiki.example.com/mcp --header Authorization", Description: "Add a hosted one"},
		},
		Run: add, Text: printAdded,
		IDs: func(added Added) []string { return []string{added.Name} },
	}
}

func add(c *command.Call, in addInput) (Added, error) {
	proposal, err := in.proposal()
	if err != nil {
		return Added{}, err
	}
	installer, err := openInstaller(c)
	if err != nil {
		return Added{}, err
	}
	if proposal.Confine, err = in.policy(installer.catalog.Home()); err != nil {
		return Added{}, err
	}
	proposal.Unconfined = in.Unconfined
	tool, err := installer.plan(proposal, in.Replace)
	if err != nil {
		return Added{}, err
	}
	if err := tool.Definition.CheckConfinement(); err != nil {
		return Added{}, err
	}
	added, err := installer.install(question{}, tool)
	if err != nil {
		return Added{}, err
	}
	noteSecretArguments(c, proposal.Args)
	return added[0], nil
}

// noteSecretArguments only warns, as it goes by form.
func noteSecretArguments(c *command.Call, args []string) {
	previous := ""
	for i, arg := range args {
		if mcpconfig.LooksSecret(previous, arg) {
			c.Notice(command.Notice{
				Reason: "secret_in_argument", Message: fmt.Sprintf("Argument %d looks like a secret, and arguments are stored and shown as plain text.", i+1),
				Hint: "If it is one, define the tool again with --env NAME --replace, and store it with fruxon tools secret set.",
			})
		}
		previous = arg
	}
}

func (in addInput) proposal() (catalog.Proposal, error) {
	proposal := catalog.Proposal{
		Name: in.Name, Description: in.Description, Program: in.Command, From: in.From,
		Env: in.Env, Headers: in.Headers, InstallScripts: in.InstallScripts, ReadOnly: map[string]bool{}, Global: in.Global,
	}
	proposal.AcceptDefaults, proposal.Reuse = in.AcceptDefaults, in.Reuse
	if in.From == "" && in.Command == "" {
		return proposal, exitcode.New(exitcode.Usage, "missing_flag", "A tool needs --from or --command.").
			WithHint("Give a source, as in --from npm:PACKAGE, or a program with --command.")
	}
	for _, list := range in.ArgLists {
		if list != "" {
			proposal.Args = append(proposal.Args, strings.Split(list, ",")...)
		}
	}
	proposal.Args = append(proposal.Args, in.Args...)
	for _, function := range in.Writes {
		proposal.ReadOnly[function] = false
	}
	for _, function := range in.ReadOnly {
		if slices.Contains(in.Writes, function) {
			return proposal, exitcode.New(exitcode.Validation, "invalid_tool", "%q is given to both --read-only and --writes.", function).WithHint("Leave one out.")
		}
		proposal.ReadOnly[function] = true
	}
	return proposal, nil
}

func printAdded(p *render.Printer, added Added) {
	tool := added.definition
	fields := []any{"Tool", added.Name + " (" + string(added.Change) + ")"}
	if tool.URL != "" {
		fields = append(fields, "Address", tool.URL)
	} else {
		fields = append(fields, "Source", tool.Source, "Version", tool.Version, "Command", added.commandLine(), "Runs in", added.Dir)
		fields = append(fields, "Confined", added.Confinement.String())
	}
	fields = append(fields, "Reused", reuseNote(added.Reuse))
	for _, variable := range added.Env {
		origin := " from the keychain if stored there, else from the environment"
		if !variable.AllowsEnvironment {
			origin = " from the keychain only, as it is a model provider's key"
		}
		fields = append(fields, "Gets", variable.Name+origin)
	}
	p.Fields(append(fields, "Deleted secrets", added.DeletedSecrets, "Status", added.Status.styled(p), "Next", added.Hint)...)
}
