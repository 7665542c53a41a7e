// Package agents holds the commands on agents and their revisions.
package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns the agents group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents", Summary: "Build, run and inspect agents.", Aliases: []string{"agent"}},
		listCommand(), getCommand(), createCommand(), updateCommand(), deleteCommand(),
		runCommand(), schemaCommand(), validateCommand(), checkCommand(),
		command.Group{Path: "agents revisions", Summary: "Store and deploy versions of an agent."},
		listRevisionsCommand(), createRevisionCommand(), getRevisionCommand(), deployRevisionCommand(),
	}
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}

type listInput struct {
	Query string `flag:"query,q" value:"TEXT" help:"Only agents whose id, name or description holds this text."`
	paging.Options
}

func listCommand() command.Command {
	return command.Spec[listInput, []api.Agent]{
		Path: "agents list", Summary: "List agents.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents list", Description: "See what the workspace holds"}},
		Run: func(c *command.Call, in listInput) ([]api.Agent, error) {
			agents, err := paging.List(c, in.Options, api.ListAgents, func(page api.Paging) api.AgentQuery {
				return api.AgentQuery{Query: in.Query, Paging: page}
			})
			return slices.DeleteFunc(agents, func(agent api.Agent) bool { return agent.DeletedAt != 0 }), err
		},
		IDs: command.Each(func(agent api.Agent) string { return agent.ID }),
		Text: func(p *render.Printer, agents []api.Agent) {
			p.Table([]string{"id", "name", "deployed", "description"}, command.Each(func(agent api.Agent) render.Row {
				return render.Row{agent.ID, agent.DisplayName, deployed(agent), render.Excerpt(agent.Description, 60)}
			})(agents))
		},
	}
}

func deployed(agent api.Agent) string {
	if agent.CurrentRevision == 0 {
		return "nothing yet"
	}
	return fmt.Sprint("revision ", agent.CurrentRevision)
}

// Detail is an agent, with what its deployed revision takes.
type Detail struct {
	api.Agent
	Parameters    []string `json:"parameters"`
	ResolvedTools []string `json:"resolvedTools"` // The declared tools that have their definition, secrets and program.
}

func getCommand() command.Command {
	return command.Spec[agentInput, Detail]{
		Path: "agents get", Summary: "Show an agent.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents get assistant", Description: "See its deployed revision and parameter names"}},
		Run:      get,
		IDs:      func(detail Detail) []string { return []string{detail.ID} },
		Text: func(p *render.Printer, detail Detail) {
			p.Fields(append(agentFields(detail.Agent), "Parameters", detail.Parameters, "Resolved tools", detail.ResolvedTools)...)
		},
	}
}

func get(c *command.Call, in agentInput) (Detail, error) {
	agent, err := command.Do(c, api.GetAgent, api.AgentRef(in))
	detail := Detail{Agent: agent, Parameters: []string{}, ResolvedTools: []string{}}
	if err != nil || agent.CurrentRevision == 0 {
		return detail, err
	}
	ref := api.RevisionRef{Agent: in.Agent, Revision: agent.CurrentRevision}
	parameters, err := command.Do(c, api.GetParameters, ref)
	if detail.Parameters = parameters.Parameters; err != nil {
		return detail, err
	}
	workspace, _ := c.Client() // It has just answered.
	if hosted, _ := workspace.Hosted(c.Ctx); !hosted {
		detail.ResolvedTools, err = command.Do(c, api.ResolvedTools, ref)
	}
	return detail, err
}

func agentFields(agent api.Agent) []any {
	return []any{
		"Agent", agent.ID, "Name", agent.DisplayName, "Description", agent.Description, "Tags", agent.Tags, "Responds to", agent.RespondTo,
		"Deployed", deployed(agent), "Changed", render.Time(agent.ModifiedAt),
	}
}

func printAgent(p *render.Printer, agent api.Agent) { p.Fields(agentFields(agent)...) }
func agentID(agent api.Agent) []string              { return []string{agent.ID} }

type createInput struct {
	File        string `flag:"file,f" required:"true" help:"JSON or YAML with id, displayName, description and tags; - for standard input."`
	Application string `flag:"application" value:"ID" help:"On the hosted service: the application that owns it."`
}

func createCommand() command.Command {
	return command.Spec[createInput, api.Agent]{
		Path: "agents create", Summary: "Create an agent with no body yet.", Effect: command.Write, Body: api.NewAgent{},
		Help:     "Then give it a body with agents revisions create or agents draft push.",
		Examples: []command.Example{{Command: `echo '{"id": "triage"}' | fruxon agents create --file -`, Description: "Create the agent triage"}},
		Run: func(c *command.Call, in createInput) (api.Agent, error) {
			file, err := c.ReadDocument(in.File)
			if err != nil {
				return api.Agent{}, err
			}
			var keys struct {
				Definition json.RawMessage `json:"definition"`
			}
			var agent api.NewAgent
			if err := file.Decode(&agent); err != nil {
				if json.Unmarshal(file.JSON, &keys) == nil && keys.Definition != nil {
					err = exitcode.From(err).WithHint("This file holds a body too. fruxon apply loads both at once.")
				}
				return api.Agent{}, err
			}
			workspace, err := c.Client()
			if err != nil {
				return api.Agent{}, err
			}
			agent.NetworkID = cmp.Or(in.Application, agent.NetworkID)
			return client.CreateAgent(c.Ctx, workspace, agent)
		},
		IDs: agentID, Text: printAgent,
	}
}

type updateInput struct {
	agentInput
	File        string   `flag:"file,f" help:"JSON or YAML with the fields to change; - for standard input."`
	Name        *string  `flag:"name" value:"TEXT" help:"The new display name."`
	Description *string  `flag:"description" value:"TEXT" help:"The new description."`
	RespondTo   *string  `flag:"respond-to" value:"WHO" help:"Who may run it: owner, anyone, or allowlist:USER,USER."`
	Tags        []string `flag:"tag" help:"A tag. Those given replace the old ones."`
}

func updateCommand() command.Command {
	return command.Spec[updateInput, api.Agent]{
		Path: "agents update", Summary: "Change an agent's name, description or tags.", Effect: command.Write, Body: api.AgentChanges{},
		Examples: []command.Example{{Command: `fruxon agents update assistant --description "Answers questions"`, Description: "Change one field"}},
		Run:      update, IDs: agentID, Text: printAgent,
	}
}

func update(c *command.Call, in updateInput) (api.Agent, error) {
	if in.File == "" && in.Name == nil && in.Description == nil && in.Tags == nil && in.RespondTo == nil {
		return api.Agent{}, exitcode.New(exitcode.Usage, "missing_flag", "fruxon agents update was given nothing to change.").
			WithHint("Pass --file, --name, --description, --respond-to or --tag.")
	}
	// The file that created the agent can be edited and passed again.
	var changes api.NewAgent
	if in.File != "" {
		file, err := c.ReadDocument(in.File)
		if err == nil {
			err = file.Decode(&changes)
		}
		if err != nil {
			return api.Agent{}, err
		}
	}
	if changes.ID != "" && changes.ID != in.Agent {
		return api.Agent{}, exitcode.New(exitcode.Validation, "id_mismatch", "The file is for the agent %q, not %q.", changes.ID, in.Agent).
			WithHint("An id cannot change. Create a new agent instead.")
	}
	if in.Name != nil {
		changes.DisplayName = in.Name
	}
	if in.Description != nil {
		changes.Description = in.Description
	}
	if in.Tags != nil {
		changes.Tags = in.Tags
	}
	changes.RespondTo = cmp.Or(in.RespondTo, changes.RespondTo)
	workspace, err := c.Client()
	if err == nil && changes.RespondTo != nil {
		err = workspace.RequireEngine(c.Ctx, "respondTo")
	}
	if err != nil {
		return api.Agent{}, err
	}
	return command.Do(c, api.UpdateAgent, api.AgentPayload[api.AgentChanges]{Agent: in.Agent, Body: changes.AgentChanges})
}

func deleteCommand() command.Command {
	return command.Spec[agentInput, command.Deleted]{
		Path: "agents delete", Summary: "Delete an agent and all that it stored.", Effect: command.Destructive,
		Examples: []command.Example{{Command: "fruxon agents delete assistant --yes", Description: "Delete without being asked"}},
		Confirm: func(in agentInput) string {
			return fmt.Sprintf("This deletes the agent %q, with its revisions, drafts and runs.", in.Agent)
		},
		Run: func(c *command.Call, in agentInput) (command.Deleted, error) {
			_, err := command.Do(c, api.DeleteAgent, api.AgentRef(in))
			return command.Deleted{ID: in.Agent, Deleted: true}, err
		},
		IDs: command.Deleted.IDs, Text: command.PrintDeleted,
	}
}
