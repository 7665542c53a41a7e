package agents

import (
	"encoding/json"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

type listRevisionsInput struct {
	agentInput
	paging.Options
}

func listRevisionsCommand() command.Command {
	return command.Spec[listRevisionsInput, []api.RevisionSummary]{
		Path: "agents revisions list", Summary: "List an agent's revisions.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents revisions list assistant", Description: "See which one is deployed"}},
		Run: func(c *command.Call, in listRevisionsInput) ([]api.RevisionSummary, error) {
			return paging.List(c, in.Options, api.ListRevisions, func(page api.Paging) api.AgentPage { return api.AgentPage{Agent: in.Agent, Paging: page} })
		},
		IDs: command.Each(func(revision api.RevisionSummary) string { return strconv.Itoa(revision.AgentRevision) }),
		Text: func(p *render.Printer, revisions []api.RevisionSummary) {
			p.Table([]string{"revision", "deployed", "created", "by", "comment"}, command.Each(func(r api.RevisionSummary) render.Row {
				return render.Row{r.AgentRevision, r.IsCurrent, render.Time(r.CreatedAt), r.CreatedBy, render.Excerpt(r.Comment, 60)}
			})(revisions))
		},
	}
}

type createRevisionInput struct {
	agentInput
	File string `flag:"file,f" required:"true" help:"A body, agent file or persona, or - for standard input."`
	working.ModelOption
	Deploy bool `flag:"deploy" help:"Also deploy it. An agent's first revision always is."`
}

func createRevisionCommand() command.Command {
	return command.Spec[createRevisionInput, api.Revision]{
		Path: "agents revisions create", Summary: "Store a body as a new revision.", Help: "The agent must exist, and keeps its name and tags. fruxon apply does all of that from one file.",
		Effect: command.Write, Body: agentfile.Shape{},
		Examples: []command.Example{{Command: "fruxon agents revisions create assistant --file assistant.agent.yaml --deploy", Description: "Publish a file"}},
		Run:      createRevision,
		IDs:      func(revision api.Revision) []string { return []string{strconv.Itoa(revision.AgentRevision)} },
		Text: func(p *render.Printer, revision api.Revision) {
			state := "It is not deployed."
			if revision.IsCurrent {
				state = "It is deployed."
			}
			p.Line("Created revision %d of %s. %s", revision.AgentRevision, revision.AgentID, state)
		},
	}
}

func createRevision(c *command.Call, in createRevisionInput) (api.Revision, error) {
	file, err := in.ReadFile(c, in.Agent, in.File)
	if err != nil {
		return api.Revision{}, err
	}
	if err := working.RequireRunnable(c, in.Agent, file); err != nil {
		return api.Revision{}, err
	}
	if err := working.StoreKnowledge(c, in.Agent, file); err != nil {
		return api.Revision{}, err
	}
	return working.Publish(c, in.Agent, file, in.Deploy)
}

type getRevisionInput struct {
	agentInput
	Revision *int `arg:"revision" optional:"true" min:"1" help:"The revision's number. Left out, the deployed one."`
	Current  bool `flag:"current" help:"The deployed revision, as when no number is given."`
	AsDraft  bool `flag:"as-draft" help:"Print only the body, ready for agents draft push."`
}

func getRevisionCommand() command.Command {
	return command.Spec[getRevisionInput, any]{
		Path: "agents revisions get", Summary: "Show a revision with its body.", Effect: command.Read, Shapes: []any{api.Revision{}, json.RawMessage{}},
		Examples: []command.Example{{Command: "fruxon agents revisions get assistant 1 --as-draft", Description: "Get a body to edit"}},
		Run:      getRevision,
	}
}

func getRevision(c *command.Call, in getRevisionInput) (any, error) {
	ref := api.RevisionRef{Agent: in.Agent}
	if in.Revision != nil && in.Current {
		return nil, exitcode.New(exitcode.Usage, "conflicting_flags", "A number and --current each choose a revision.").WithHint("Pass one of the two.")
	}
	agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: in.Agent})
	if err != nil {
		return nil, err
	} else if in.Revision != nil {
		ref.Revision = *in.Revision
	} else if ref.Revision = agent.CurrentRevision; ref.Revision == 0 {
		return nil, api.NotDeployed(in.Agent)
	}
	revision, err := command.Do(c, api.GetRevision, ref)
	if err != nil || !in.AsDraft {
		revision.CurrentRevision, revision.IsCurrent = agent.CurrentRevision, agent.CurrentRevision == ref.Revision
		return revision, err
	}
	return revision.AsDraft()
}

type deployInput struct {
	agentInput
	Revision int `arg:"revision" min:"1" help:"The revision's number."`
}

func deployRevisionCommand() command.Command {
	return command.Spec[deployInput, api.Deployment]{
		Path: "agents revisions deploy", Summary: "Make a revision the one that runs.", Effect: command.Write,
		Examples: []command.Example{{Command: "fruxon agents revisions deploy assistant 1", Description: "Go back to the first revision"}},
		Run: func(c *command.Call, in deployInput) (api.Deployment, error) {
			return working.Deploy(c, api.RevisionRef{Agent: in.Agent, Revision: in.Revision})
		},
		Text: func(p *render.Printer, deployment api.Deployment) {
			p.Line("Deployed revision %d of %s.", deployment.Agent.CurrentRevision, deployment.Agent.ID)
		},
	}
}
