package working

import (
	"fmt"

	"fruxon/internal/cli/command"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/knowledge"
)

// StoreKnowledge gives the workspace the documents that a file's body names. Call it before that body is saved or run.
func StoreKnowledge(c *command.Call, agent string, file *agentfile.File) error {
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	problems, err := knowledge.Store(c.Ctx, workspace, agent, file)
	NoteSkipped(c, problems)
	return err
}

// NoteSkipped names the documents that were left out, as far as a driver can read.
func NoteSkipped(c *command.Call, problems []string) {
	const most = 20
	for _, problem := range problems[:min(len(problems), most)] {
		c.Notice(command.Notice{Reason: "document_skipped", Message: problem, Hint: "Convert it, or move it out of definition.knowledge."})
	}
	if more := len(problems) - most; more > 0 {
		c.Notice(command.Notice{
			Reason: "document_skipped", Message: fmt.Sprintf("%d more files were left out.", more),
			Hint: "fruxon apply PATH --dry-run -o json lists them all.",
		})
	}
}
