// Package drafts holds the commands on the caller's draft of an agent.
package drafts

import "fruxon/internal/command"

// Commands returns the agents draft group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents draft", Summary: "Edit and run your own draft of an agent."},
		runCommand(), pushCommand(),
	}
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}
