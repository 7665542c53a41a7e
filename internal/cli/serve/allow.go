package serve

import (
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Names are things of the serving machine.
type Names struct {
	Variables []string `flag:"variable" value:"NAME" help:"An environment variable that holds a provider's key."`
	Tools     []string `flag:"tool" value:"NAME" help:"A tool of this machine's catalog."`
}

// Allowances is what a workspace may use of the serving machine.
type Allowances struct {
	Workspace string   `json:"workspace"`
	Enforced  bool     `json:"enforced"` // False while the database holds one workspace, which may use everything.
	Variables []string `json:"variables"`
	Tools     []string `json:"tools"`
}

type allowInput struct {
	siteInput
	Names
}

func (in allowInput) check() error {
	if len(in.Variables)+len(in.Tools) == 0 {
		return exitcode.New(exitcode.Validation, "nothing_to_update", "Nothing was named.").
			WithHint("Pass --variable or --tool. fruxon serve allowances lists what is allowed.")
	}
	return nil
}

func (in siteInput) change(c *command.Call, host Host, add, withdraw Names) (Allowances, error) {
	site, err := in.site(c)
	if err != nil {
		return Allowances{}, err
	}
	return host.Allow(c.Ctx, site, add, withdraw)
}

func allowCommand(host Host) command.Command {
	return command.Spec[allowInput, Allowances]{
		Path: "serve allow", Summary: "Let a workspace use a variable or tool.", Effect: command.Write, Text: printAllowances,
		Help: "Where a database holds several workspaces, each uses only what is allowed here. " +
			"It opens the database itself, and holds from the next run on every replica.",
		Examples: []command.Example{{Command: "fruxon serve allow --name acme --database team.db --tool kit", Description: "Let acme's agents use kit"}},
		Run: func(c *command.Call, in allowInput) (Allowances, error) {
			if err := in.check(); err != nil {
				return Allowances{}, err
			}
			return in.change(c, host, in.Names, Names{})
		},
	}
}

func disallowCommand(host Host) command.Command {
	return command.Spec[allowInput, Allowances]{
		Path: "serve disallow", Summary: "Take a variable or tool from a workspace.", Effect: command.Write, Text: printAllowances,
		Examples: []command.Example{{Command: "fruxon serve disallow --name acme --database team.db --tool kit", Description: "Keep acme's agents from kit"}},
		Run: func(c *command.Call, in allowInput) (Allowances, error) {
			if err := in.check(); err != nil {
				return Allowances{}, err
			}
			return in.change(c, host, Names{}, in.Names)
		},
	}
}

func allowancesCommand(host Host) command.Command {
	return command.Spec[siteInput, Allowances]{
		Path: "serve allowances", Summary: "List a workspace's variables and tools.", Effect: command.Read, Text: printAllowances,
		Examples: []command.Example{{Command: "fruxon serve allowances --name acme --database team.db", Description: "See what acme may use"}},
		Run:      func(c *command.Call, in siteInput) (Allowances, error) { return in.change(c, host, Names{}, Names{}) },
	}
}

func printAllowances(p *render.Printer, allowed Allowances) {
	p.Line("Variables: %s", strings.Join(allowed.Variables, ", "))
	p.Line("Tools: %s", strings.Join(allowed.Tools, ", "))
	if !allowed.Enforced {
		p.Line("%s is the only workspace in its database, so it may use any other too.", allowed.Workspace)
	}
}
