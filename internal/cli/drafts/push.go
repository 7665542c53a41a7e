package drafts

import (
	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/project/agentfile"
)

type pushInput struct {
	agentInput
	File string `flag:"file,f" help:"A body, agent file or persona, or - for standard input. Left out, the tracked file, or AGENT.draft.json."`
	working.ModelOption
	Force   bool `flag:"force" help:"Overwrite a draft that this folder has not seen. agents draft undo brings it back."`
	IfMatch *int `flag:"if-match" min:"0" help:"Save only if the draft has this version, whatever this folder last saw. 0 means no draft."`
	working.BaseOption
}

// Pushed is the draft after a push.
type Pushed struct {
	Agent        string         `json:"agent"`
	BaseRevision int            `json:"base_revision"`
	Version      int            `json:"version"` // Usable as the next --if-match.
	File         string         `json:"file"`
	Action       working.Action `json:"action" jsonschema:"enum=created,enum=replaced,enum=unchanged"`
	Valid        bool           `json:"valid"` // A draft may be unfinished; one that is not valid does not run.
}

func pushCommand() command.Command {
	return command.Spec[pushInput, Pushed]{
		Path: "agents draft push", Summary: "Save a file as your draft.", Effect: command.Write, Body: agentfile.Shape{},
		Help:     "If the draft has changed since this folder last pulled or pushed it, nothing is saved and the exit code is 13.",
		Examples: []command.Example{{Command: "fruxon agents draft push assistant --file assistant.agent.yaml", Description: "Save without deploying"}},
		Run:      push,
		Text: func(p *render.Printer, pushed Pushed) {
			p.Line("Draft of %s %s: version %d, on revision %d.", pushed.Agent, pushed.Action, pushed.Version, pushed.BaseRevision)
		},
	}
}

func push(c *command.Call, in pushInput) (Pushed, error) {
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err != nil {
		return Pushed{}, err
	}
	path := working.FileFor(in.Agent, in.File, draft.Tracking)
	file, err := in.ReadFile(c, in.Agent, path)
	if err != nil {
		return Pushed{}, err
	}
	if err := file.Storable(); err != nil {
		return Pushed{}, err
	}
	report, err := working.Vet(c, in.Agent, file)
	if err != nil {
		return Pushed{}, err
	}
	if in.IfMatch != nil && *in.IfMatch != draft.Version() {
		return Pushed{}, api.StaleDraft(in.Agent, *in.IfMatch, draft.Version())
	}
	if err := working.StoreKnowledge(c, in.Agent, file); err != nil {
		return Pushed{}, err
	}
	action, err := draft.Push(path, file.Body, in.Force || in.IfMatch != nil)
	if err != nil {
		return Pushed{}, err
	}
	working.NoteFindings(c, append(report.Errors, report.Warnings...))
	draft.NoteIfBehind()
	return Pushed{Agent: in.Agent, BaseRevision: draft.Base, Version: draft.Version(), File: path, Action: action, Valid: report.Valid}, nil
}
