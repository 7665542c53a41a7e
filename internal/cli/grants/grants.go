// Package grants holds the commands on who may use the serving machine's tools and network.
package grants

import (
	"cmp"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns the grants group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "grants", Summary: "Let users use a server's tools, and tools its private network."},
		listCommand(), addCommand(), removeCommand(),
	}
}

type grantInput struct {
	Tool    string `flag:"tool" value:"NAME" help:"A catalog tool or an integration."`
	User    string `flag:"user" value:"NAME" help:"With --tool: whose bodies may use it, or * for everyone's."`
	Address string `flag:"address" value:"HOST" help:"In place of those: a private host, IP address or CIDR range that API tools and webhooks may reach."`
}

func (in grantInput) ref() (api.GrantRef, error) {
	switch {
	case in.Tool != "" && in.User != "" && in.Address == "":
		return api.GrantRef{Kind: api.ToolGrant, Subject: in.Tool, User: in.User}, nil
	case in.Address != "" && in.Tool == "" && in.User == "":
		return api.GrantRef{Kind: api.AddressGrant, Subject: in.Address, User: api.Everyone}, nil
	}
	return api.GrantRef{}, exitcode.New(exitcode.Usage, "missing_flag", "A grant is of a tool to a user, or of an address.").WithHint("Pass --tool and --user, or only --address.")
}

func printGrants(p *render.Printer, grants []api.Grant) {
	p.Table([]string{"kind", "subject", "user", "needs approval"}, command.Each(func(g api.Grant) render.Row { return render.Row{g.Kind, g.Subject, g.User, g.Approval} })(grants))
}

func listCommand() command.Command {
	return command.Spec[struct{}, []api.Grant]{
		Path: "grants list", Summary: "List what admins have allowed.", Effect: command.Read, Text: printGrants,
		Examples: []command.Example{{Command: "fruxon grants list", Description: "See which tools your bodies may use"}},
		Run: func(c *command.Call, _ struct{}) ([]api.Grant, error) {
			return command.Do(c, api.ListGrants, api.None{})
		},
	}
}

type addInput struct {
	grantInput
	Approval []string `flag:"approval" value:"FUNCTION" help:"A function that then waits for a person whatever a body says; * for all."`
	Replace  bool     `flag:"replace" help:"Lift the approvals that the present grant demands and this one does not."`
}

func addCommand() command.Command {
	return command.Spec[addInput, api.Grant]{
		Path: "grants add", Summary: "Allow a tool for a user, or a private address.", Effect: command.Write,
		Help:     "It needs an admin's key, and replaces the grant for the same tool and user. Running someone else's deployed agent needs no grant.",
		Examples: []command.Example{{Command: "fruxon grants add --tool orders --user ana --approval refund", Description: "Let ana build on orders, with every refund gated"}},
		Run: func(c *command.Call, in addInput) (api.Grant, error) {
			ref, err := in.ref()
			if err != nil {
				return api.Grant{}, err
			}
			noteTypos(c, in)
			return command.Do(c, api.PutGrant, api.Payload[api.NewGrant]{Body: api.NewGrant{Kind: ref.Kind, Subject: ref.Subject, User: ref.User, Approval: in.Approval, Replace: in.Replace}})
		},
		Text: func(p *render.Printer, grant api.Grant) { printGrants(p, []api.Grant{grant}) },
	}
}

func removeCommand() command.Command {
	return command.Spec[grantInput, command.Deleted]{
		Path: "grants remove", Summary: "Withdraw a grant.", Effect: command.Destructive, Text: command.PrintDeleted,
		Examples: []command.Example{{Command: "fruxon grants remove --tool orders --user ana --yes", Description: "Stop ana's bodies from using orders"}},
		Confirm: func(in grantInput) string {
			return "This withdraws the grant of " + cmp.Or(in.Tool, in.Address) + ", with any approvals that it demands. Agents that rely on it stop running."
		},
		Run: func(c *command.Call, in grantInput) (command.Deleted, error) {
			ref, err := in.ref()
			if err == nil {
				_, err = command.Do(c, api.DeleteGrant, ref)
			}
			if err == nil && ref.Kind == api.ToolGrant {
				if err := noteStopped(c, ref); err != nil {
					c.Notice(command.Notice{
						Reason: "agents_unchecked", Message: "The grant is withdrawn, but the agents that this stops are not known: " + err.Error(),
						Hint: "fruxon agents check AGENT tells for one.",
					})
				}
			}
			return command.Deleted{ID: ref.Subject, Deleted: true}, err
		},
	}
}

// noteTypos only warns, as a grant may come before its tool.
func noteTypos(c *command.Call, in addInput) {
	if in.Tool == "" {
		return
	}
	states, _ := command.Do(c, api.InspectTools, api.ToolQuery{Names: []string{in.Tool}, Functions: in.Approval != nil})
	for _, state := range states {
		if state.Status != api.ToolReady {
			c.Notice(command.Notice{Reason: state.Status, Message: state.Message, Hint: state.Hint})
			continue
		}
		names := command.Each(func(function api.ToolFunction) string { return function.Name })(state.Functions)
		for _, function := range in.Approval {
			if function != api.Everyone && !slices.Contains(names, strings.TrimPrefix(function, in.Tool+"__")) {
				c.Notice(command.Notice{Reason: "no_function", Message: in.Tool + " has no function " + function + ", so runs under this grant will be refused.", Hint: "Its functions: " + strings.Join(names, ", ") + "."})
			}
		}
	}
}

// noteStopped names each deployed agent that relied on a grant which is gone.
func noteStopped(c *command.Call, gone api.GrantRef) error {
	agents, _, err := client.Collect(0, func(page api.Paging) (api.Page[api.Agent], error) {
		return command.Do(c, api.ListAgents, api.AgentQuery{Paging: page})
	})
	if err != nil {
		return err
	}
	for _, agent := range agents {
		access, err := command.Do(c, api.GetAgentAccess, api.AccessQuery{Agent: agent.ID, Revision: agent.CurrentRevision})
		if err != nil {
			return err
		}
		if slices.Contains(access.MissingGrants, gone.Subject) && (gone.User == api.Everyone || gone.User == access.Author) {
			stopped := api.AuthorNotGranted(api.RevisionRef{Agent: agent.ID, Revision: agent.CurrentRevision}, access.Author, gone.Subject)
			c.Notice(command.Notice{Reason: "agent_stopped", Message: stopped.Message, Hint: stopped.Hint})
		}
	}
	return nil
}
