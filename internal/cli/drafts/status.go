package drafts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/project/agentfile"
)

type fileInput struct {
	agentInput
	File string `flag:"file,f" help:"The working file. Left out, the tracked one, or AGENT.draft.json."`
	working.BaseOption
}

// Status compares the working file with the draft.
type Status struct {
	Agent            string `json:"agent"`
	BaseRevision     int    `json:"base_revision"`
	DeployedRevision int    `json:"deployed_revision"`
	LocalVersion     *int   `json:"local_version"` // The version that this folder last saw.
	ServerVersion    *int   `json:"server_version"`
	HistoryDepth     int    `json:"history_depth"`
	LocalEdits       bool   `json:"local_edits"`     // The file has changes to push.
	NeedsReconcile   bool   `json:"needs_reconcile"` // The workspace has changes to pull.
	Exists           bool   `json:"exists"`          // The workspace holds a draft.
	File             string `json:"file"`
	Next             string `json:"next,omitempty"`
}

func statusCommand() command.Command {
	return command.Spec[fileInput, Status]{
		Path: "agents draft status", Summary: "Say what there is to push or pull.", Effect: command.Read, Body: agentfile.Shape{},
		Examples: []command.Example{{Command: "fruxon agents draft status assistant", Description: "Branch on local_edits and needs_reconcile"}},
		Run:      status,
		Text: func(p *render.Printer, s Status) {
			draft := "none"
			if s.Exists {
				draft = fmt.Sprint("version ", *s.ServerVersion)
			}
			p.Fields("Draft", draft, "Forks from", fmt.Sprintf("revision %d (%d is deployed)", s.BaseRevision, s.DeployedRevision), "File", s.File,
				"Local edits", s.LocalEdits, "Needs reconcile", s.NeedsReconcile, "Next", s.Next)
		},
	}
}

func status(c *command.Call, in fileInput) (Status, error) {
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err != nil {
		return Status{}, err
	}
	s := Status{
		Agent: in.Agent, BaseRevision: draft.Base, DeployedRevision: draft.Agent.CurrentRevision, ServerVersion: versionOf(draft),
		Exists: draft.Saved != nil, File: working.FileFor(in.Agent, in.File, draft.Tracking),
	}
	if s.Exists {
		s.HistoryDepth = len(draft.Saved.History)
	}
	if tracking := draft.Tracking; tracking != nil && tracking.Version > 0 {
		s.LocalVersion = &tracking.Version
	}
	if s.LocalEdits, err = draft.HasEdits(s.File); err != nil {
		return s, err
	}
	if s.NeedsReconcile, err = draft.Moved(); err != nil {
		return s, err
	}
	switch {
	case s.LocalEdits && s.NeedsReconcile:
		s.Next = fmt.Sprintf("Both have changed. Read fruxon agents draft diff %s, merge it into the file, then fruxon agents draft push %[1]s --if-match %d.", in.Agent, draft.Version())
	case s.LocalEdits:
		s.Next = "fruxon agents draft push " + in.Agent
	case s.NeedsReconcile:
		s.Next = "fruxon agents draft pull " + in.Agent
	}
	draft.NoteIfBehind()
	return s, nil
}

type diffInput struct {
	fileInput
	Deployed bool `flag:"deployed" help:"Compare the deployed revision with your draft, or with --file."`
}

// Difference is what would turn one body into another.
type Difference struct {
	Agent   string            `json:"agent"`
	From    string            `json:"from"`
	To      string            `json:"to"`
	Changed bool              `json:"changed"`
	Changes []jsontext.Change `json:"changes"` // As a JSON Patch.
	Diff    string            `json:"diff"`    // As a unified diff of YAML.
}

func diffCommand() command.Command {
	return command.Spec[diffInput, Difference]{
		Path: "agents draft diff", Summary: "Compare your draft with the working file.", Effect: command.Read, Body: agentfile.Shape{},
		Help:     "With no working file, it compares the revision that the draft forks from with the draft. A difference is exit 0.",
		Examples: []command.Example{{Command: "fruxon agents draft diff assistant --deployed", Description: "See what deploying the draft would change"}},
		Run:      diff, Text: printDifference,
	}
}

type side struct {
	name string
	body json.RawMessage
}

func diff(c *command.Call, in diffInput) (Difference, error) {
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err != nil {
		return Difference{}, err
	}
	saved := side{name: "draft"}
	if draft.Saved == nil {
		saved.name = fmt.Sprint("revision ", draft.Base)
	}
	if saved.body, err = draft.Body(); err != nil {
		return Difference{}, err
	}
	from, to := saved, saved
	path := working.FileFor(in.Agent, in.File, draft.Tracking)
	_, absent := userfile.Stat(path)
	usesFile := in.File != "" || absent == nil && !in.Deployed
	if usesFile {
		file, err := working.ReadFile(c, in.Agent, path)
		if err != nil {
			return Difference{}, err
		}
		draft.Complete(file)
		to = side{path, file.Body}
	}
	if in.Deployed {
		from, err = revisionSide(c, in.Agent, draft.Agent.CurrentRevision)
	} else if !usesFile {
		from, err = revisionSide(c, in.Agent, draft.Base)
	}
	if to.body == nil {
		err = cmp.Or(err, error(api.NothingToRun(in.Agent)))
	}
	return between(in.Agent, from, to), err
}

func between(agent string, from, to side) Difference {
	changes := jsontext.Diff(from.body, to.body)
	return Difference{
		Agent: agent, From: from.name, To: to.name, Changed: len(changes) > 0, Changes: changes,
		Diff: document.UnifiedDiff(from.name, to.name, from.body, to.body),
	}
}

func revisionSide(c *command.Call, agent string, number int) (side, error) {
	if number == 0 {
		return side{name: "nothing"}, nil
	}
	revision, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: agent, Revision: number})
	return side{fmt.Sprint("revision ", number), revision.Body}, err
}

func printDifference(p *render.Printer, difference Difference) {
	if !difference.Changed {
		p.Line("No difference between %s and %s.", difference.From, difference.To)
	}
	for line := range strings.Lines(difference.Diff) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "+"):
			p.Line("%s", p.Good(line))
		case strings.HasPrefix(line, "-"):
			p.Line("%s", p.Bad(line))
		default:
			p.Line("%s", line)
		}
	}
}
