// Package drafts holds the commands on the caller's draft of an agent.
package drafts

import (
	"fruxon/internal/api"
	"fruxon/internal/cli/command"
)

// Commands returns the agents draft group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents draft", Summary: "Edit and run your own draft of an agent."},
		runCommand(), pullCommand(), pushCommand(), statusCommand(), diffCommand(), revisionsDiffCommand(), validateCommand(), schemaCommand(),
		historyCommand("undo", "Take back the last change to your draft.", api.UndoDraft),
		historyCommand("redo", "Take back the last undo.", api.RedoDraft),
		historyCommand("reset", "Return your draft to its base revision.", api.ResetDraft),
		discardCommand(),
	}
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}
