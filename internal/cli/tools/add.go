package tools

import (
	"strings"

	"fruxon/internal/command"
	"fruxon/internal/render"
	"fruxon/internal/toolbox"
)

type addInput struct {
	Name        string   `arg:"name" help:"What agents call the tool in mcpServers."`
	Command     string   `flag:"command" value:"PROGRAM" required:"true" help:"The server's program: a path, or a name on PATH. No shell reads it."`
	ArgLists    []string `flag:"args" value:"A,B" help:"Arguments, split at commas."`
	Args        []string `flag:"arg" value:"TEXT" help:"One argument, commas and all. These follow those of --args."`
	Env         []string `flag:"env" value:"NAME" help:"A variable that the server gets: its stored secret, or else its value in the run's environment."`
	Description string   `flag:"description" value:"TEXT" help:"What the tool is for."`
	Replace     bool     `flag:"replace" help:"Overwrite a different tool of this name. Another command or folder loses its secrets."`
}

// Added is the tool as it now stands.
type Added struct {
	Tool
	Change         toolbox.Change `json:"change" jsonschema:"enum=added,enum=replaced,enum=unchanged"`
	DeletedSecrets []string       `json:"deletedSecrets,omitempty"`
}

func addCommand() command.Command {
	return command.Spec[addInput, Added]{
		Path: "tools add", Summary: "Approve an MCP server's command under a name.", Effect: command.Write,
		Help: "The server speaks MCP on stdio, and runs in the current folder whenever an agent lists its name in mcpServers. " +
			"Nothing is started now. Adding the same definition again changes nothing.",
		Examples: []command.Example{
			{Command: "fruxon tools add orders --command ./orders-server", Description: "Add a server that you built"},
			{Command: "fruxon tools add search --command node --args server.js,--stdio --env SEARCH_KEY", Description: "Add one that needs a secret"},
		},
		Run: add, Text: printAdded,
		IDs: func(added Added) []string { return []string{added.Name} },
	}
}

func add(c *command.Call, in addInput) (Added, error) {
	var args []string
	for _, list := range in.ArgLists {
		if list != "" {
			args = append(args, strings.Split(list, ",")...)
		}
	}
	definition, err := toolbox.Define(toolbox.Proposal{
		Name: in.Name, Description: in.Description, Program: in.Command, Args: append(args, in.Args...), Env: in.Env,
	})
	if err != nil {
		return Added{}, err
	}
	catalog, err := openCatalog(c)
	if err != nil {
		return Added{}, err
	}
	addition, err := catalog.Add(c.Ctx, definition, in.Replace)
	if err != nil {
		return Added{}, err
	}
	return Added{Tool: view(addition.Definition), Change: addition.Change, DeletedSecrets: addition.DeletedSecrets}, nil
}

func printAdded(p *render.Printer, added Added) {
	fields := []any{"Tool", added.Name + " (" + string(added.Change) + ")", "Command", added.commandLine(), "Runs in", added.Dir}
	for _, variable := range added.Env {
		origin := " from the keychain if stored there, else from the environment"
		if !variable.AllowsEnvironment {
			origin = " from the keychain only, as it is a model provider's key"
		}
		fields = append(fields, "Gets", variable.Name+origin)
	}
	p.Fields(append(fields, "Deleted secrets", added.DeletedSecrets, "Status", added.Status.styled(p), "Next", added.Hint)...)
}
