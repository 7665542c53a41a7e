package drafts

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type historyInput struct {
	agentInput
	working.BaseOption
}

// Stepped is the draft after an undo, redo or reset.
type Stepped struct {
	Agent        string `json:"agent"`
	Action       string `json:"action"`
	BaseRevision int    `json:"base_revision"`
	Version      int    `json:"version"`
	File         string `json:"file"` // The tracked file, which was rewritten; empty if there is none.
	CanUndo      bool   `json:"can_undo"`
	CanRedo      bool   `json:"can_redo"`
}

func historyCommand(action, summary string, op api.Op[api.DraftRef, api.Draft]) command.Command {
	return command.Spec[historyInput, Stepped]{
		Path: "agents draft " + action, Summary: summary, Effect: command.Write, Guard: &overwriteGuard,
		Help:     "The tracked file, if there is one, is rewritten to match.",
		Examples: []command.Example{{Command: "fruxon agents draft " + action + " assistant", Description: summary[:len(summary)-1]}},
		Run: func(c *command.Call, in historyInput) (Stepped, error) {
			stepped, err := step(c, in, op)
			stepped.Action = action
			return stepped, err
		},
		Text: func(p *render.Printer, stepped Stepped) {
			p.Fields("Draft", fmt.Sprintf("version %d, after %s", stepped.Version, stepped.Action), "Rewrote", stepped.File)
		},
	}
}

func step(c *command.Call, in historyInput, op api.Op[api.DraftRef, api.Draft]) (Stepped, error) {
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err != nil {
		return Stepped{}, err
	}
	var path string
	if tracking := draft.Tracking; tracking != nil && draft.Saved != nil && tracking.BaseRevision == draft.Base {
		// Otherwise this would take back a change that the caller has never seen.
		if moved, err := draft.Moved(); err != nil {
			return Stepped{}, err
		} else if moved {
			return Stepped{}, api.StaleDraft(in.Agent, tracking.Version, draft.Version()).WithHint("See it first, with fruxon agents draft pull %s.", in.Agent)
		}
		path = tracking.File
	}
	if path != "" {
		if err := draft.ConfirmOverwrite(path); err != nil {
			return Stepped{}, err
		}
	}
	saved, err := command.Do(c, op, draft.AsSeen())
	if err != nil {
		return Stepped{}, err
	}
	draft.Saved = &saved
	if path == "" && draft.Tracking != nil && draft.Tracking.File == "" {
		draft.Track("", saved.HeadData)
	} else if path != "" {
		if err := draft.WriteFile(path, saved.HeadData); err != nil {
			return Stepped{}, exitcode.From(err).WithHint("The draft has changed, but the file has not. Do not repeat this: run fruxon agents draft pull %s.", in.Agent)
		}
	}
	return Stepped{Agent: in.Agent, BaseRevision: draft.Base, Version: saved.Version, File: path, CanUndo: saved.CanUndo, CanRedo: saved.CanRedo}, nil
}

// Discarded says whether there was a draft to drop.
type Discarded struct {
	Agent     string `json:"agent"`
	Discarded bool   `json:"discarded"`
}

func discardCommand() command.Command {
	return command.Spec[historyInput, Discarded]{
		Path: "agents draft discard", Summary: "Drop your draft and its history.", Effect: command.Destructive,
		Help:     "The working file is left as it is. Runs then use the deployed body.",
		Examples: []command.Example{{Command: "fruxon agents draft discard assistant --yes", Description: "Go back to running the deployed body"}},
		Confirm: func(in historyInput) string {
			return fmt.Sprintf("This drops your draft of %s, with its undo history.", in.Agent)
		},
		Run: discard,
		Text: func(p *render.Printer, result Discarded) {
			p.Line(map[bool]string{true: "Discarded your draft of %s.", false: "You had no draft of %s."}[result.Discarded], result.Agent)
		},
	}
}

func discard(c *command.Call, in historyInput) (Discarded, error) {
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err != nil || draft.Saved == nil {
		return Discarded{Agent: in.Agent}, err
	}
	base, err := draft.BaseBody()
	if err == nil {
		_, err = command.Do(c, api.DiscardDraft, draft.AsSeen())
	}
	if draft.Saved = nil; err == nil && draft.Tracking != nil && draft.Tracking.BaseRevision == draft.Base {
		draft.Track(draft.Tracking.File, base)
	}
	return Discarded{Agent: in.Agent, Discarded: true}, err
}
