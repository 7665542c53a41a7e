package tools

import (
	"fmt"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type removeInput struct {
	Name string `arg:"name" help:"The tool's name."`
}

// Removed names what was deleted.
type Removed struct {
	command.Deleted
	DeletedSecrets []string `json:"deletedSecrets,omitempty"`
}

func removeCommand() command.Command {
	return command.Spec[removeInput, Removed]{
		Path: "tools remove", Summary: "Delete a tool, its secrets and its package.", Effect: command.Destructive,
		Guard:    &command.Guard{When: "the tool has stored secrets", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon tools remove orders --yes", Description: "Delete without being asked"}},
		Run:      remove, IDs: Removed.IDs,
		Text: func(p *render.Printer, removed Removed) {
			p.Fields("Removed", removed.ID, "Deleted secrets", removed.DeletedSecrets)
		},
	}
}

func remove(c *command.Call, in removeInput) (Removed, error) {
	toolCatalog, definition, err := openTool(c, in.Name)
	if err != nil {
		return Removed{}, err
	}
	var stored []string
	for _, variable := range definition.Env {
		if variable.Stored {
			stored = append(stored, variable.Name)
		}
	}
	// A definition can be added again, but the keychain may hold a secret's only copy.
	if len(stored) > 0 {
		consequence := fmt.Sprintf("This deletes the tool %s and its stored secrets: %s.", in.Name, strings.Join(stored, ", "))
		if err := c.Confirm(consequence, stored); err != nil {
			return Removed{}, err
		}
	}
	deleted, err := tellingOfKept(c, packagesOf(toolCatalog)).Remove(c.Ctx, in.Name)
	return Removed{Deleted: command.Deleted{ID: in.Name, Deleted: true}, DeletedSecrets: deleted}, err
}
