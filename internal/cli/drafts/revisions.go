package drafts

import (
	"fruxon/internal/api"
	"fruxon/internal/cli/command"
)

type revisionsDiffInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
	From  int    `arg:"from" min:"1" help:"A revision's number."`
	To    *int   `arg:"to" optional:"true" min:"1" help:"Another's. Left out, the deployed one."`
}

// revisionsDiffCommand is here because it answers as agents draft diff does.
func revisionsDiffCommand() command.Command {
	return command.Spec[revisionsDiffInput, Difference]{
		Path: "agents revisions diff", Summary: "Compare two revisions.", Effect: command.Read, Help: "A difference is exit 0.",
		Examples: []command.Example{{Command: "fruxon agents revisions diff assistant 1", Description: "See what has changed since the first"}},
		Run:      diffRevisions, Text: printDifference,
	}
}

func diffRevisions(c *command.Call, in revisionsDiffInput) (Difference, error) {
	if in.To == nil {
		agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: in.Agent})
		if err != nil {
			return Difference{}, err
		}
		if agent.CurrentRevision == 0 {
			return Difference{}, api.NotDeployed(in.Agent)
		}
		in.To = &agent.CurrentRevision
	}
	from, err := revisionSide(c, in.Agent, in.From)
	if err != nil {
		return Difference{}, err
	}
	to, err := revisionSide(c, in.Agent, *in.To)
	if err != nil {
		return Difference{}, err
	}
	return between(in.Agent, from, to), nil
}
