package drafts

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// overwriteGuard is on every command that writes the working file.
var overwriteGuard = command.Guard{When: "the file has edits that were not pushed", Bypass: "--yes"}

type pullInput struct {
	agentInput
	File     string `flag:"file,f" help:"Where to write: JSON, or YAML by its name. Left out, the tracked file, or AGENT.draft.json."`
	Revision *int   `flag:"revision,r" min:"0" help:"Work on top of this revision, in place of the deployed one."`
}

// Pulled says where a working file came from.
type Pulled struct {
	Agent        string `json:"agent"`
	BaseRevision int    `json:"base_revision"`
	Version      *int   `json:"version"` // null until the first push.
	Source       string `json:"source" jsonschema:"enum=existing_draft,enum=revision"`
	File         string `json:"file"`
}

func pullCommand() command.Command {
	return command.Spec[pullInput, Pulled]{
		Path: "agents draft pull", Summary: "Write your draft to a file.", Effect: command.Write, Guard: &overwriteGuard, Body: api.Body{},
		Help:     "The file becomes the tracked one, which push, status and diff use. A file that is there keeps its comments and its prompt files.",
		Examples: []command.Example{{Command: "fruxon agents draft pull assistant", Description: "Get assistant.draft.json to edit"}},
		Run:      pull,
		Text: func(p *render.Printer, pulled Pulled) {
			p.Line("Wrote %s from %s (revision %d).", pulled.File, map[string]string{"existing_draft": "your draft", "revision": "the stored body"}[pulled.Source], pulled.BaseRevision)
		},
	}
}

func pull(c *command.Call, in pullInput) (Pulled, error) {
	draft, err := working.Open(c, in.Agent, in.Revision)
	if err == nil && in.Revision == nil && draft.Base != draft.Agent.CurrentRevision {
		c.Notice(command.Notice{
			Reason: "draft_left_behind", Message: fmt.Sprintf("Your draft on revision %d is kept, but this folder moves to the deployed revision.", draft.Base),
			Hint: fmt.Sprintf("fruxon agents draft pull %s --revision %d --file FILE gets it back.", in.Agent, draft.Base),
		})
		draft, err = working.Open(c, in.Agent, &draft.Agent.CurrentRevision)
	}
	if err != nil {
		return Pulled{}, err
	}
	pulled := Pulled{Agent: in.Agent, BaseRevision: draft.Base, Version: versionOf(draft), Source: "existing_draft", File: working.FileFor(in.Agent, in.File, draft.Tracking)}
	if pulled.File == "-" {
		return pulled, exitcode.New(exitcode.Validation, "invalid_flag_value", "pull writes a file.").WithHint("fruxon agents export %s --draft prints the draft.", in.Agent)
	}
	body, err := draft.RequireBody()
	if err == nil && draft.Saved == nil {
		pulled.Source = "revision"
		body, err = api.Revision{RevisionHead: api.RevisionHead{AgentID: in.Agent, AgentRevision: draft.Base}, Body: body}.AsDraft()
	}
	if err != nil {
		return pulled, err
	}
	if err := draft.ConfirmOverwrite(pulled.File); err != nil {
		return pulled, err
	}
	return pulled, draft.WriteFile(pulled.File, body)
}

func versionOf(draft *working.Draft) *int {
	if draft.Saved == nil {
		return nil
	}
	return &draft.Saved.Version
}
