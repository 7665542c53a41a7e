// Package people holds the commands on participants, and on how agents reach them.
package people

import (
	"bytes"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/exitcode"
)

// Commands returns them.
func Commands() []command.Command {
	return slices.Concat(participantCommands(), rosterCommands(), slotCommands(), capabilityCommands(), pinCommands())
}

type fileInput struct {
	File string `flag:"file,f" required:"true" help:"The body, as JSON or YAML; - for standard input."`
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}

func readBody[T any](c *command.Call, in fileInput) (body T, err error) {
	file, err := c.ReadDocument(in.File)
	if err != nil {
		return body, err
	}
	return decode[T](file)
}

// decode refuses an unknown key at any depth.
func decode[T any](file *document.Document) (body T, err error) {
	if err := file.Decode(&body); err != nil {
		return body, err
	}
	strict := json.NewDecoder(bytes.NewReader(file.JSON))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(T)); err != nil {
		return body, exitcode.New(exitcode.Validation, api.ReasonUnknownKey, "%s: %w.", file.Name, err).WithHint("--schema shows what the file holds.")
	}
	return body, nil
}

func listAll[T any](c *command.Call, op api.Op[api.RosterQuery, api.Page[T]], agent string) ([]T, error) {
	return paging.List(c, paging.Options{All: true}, op, func(page api.Paging) api.RosterQuery { return api.RosterQuery{Agent: agent, Paging: page} })
}

func example(line, description string) []command.Example {
	return []command.Example{{Command: line, Description: description}}
}
