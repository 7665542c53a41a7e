package project

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

type exportInput struct {
	Agents []string `arg:"agent" optional:"true" help:"The agents to export. Left out, every one that has a body."`
	Out    string   `flag:"out" value:"PATH" help:"A folder to write AGENT.agent.yaml in, or one agent's file. Left out, one agent is printed."`
	Draft  bool     `flag:"draft" help:"Export your draft, where you have one, in place of the deployed body."`
}

// ExportCommand is agents export, the inverse of apply.
func ExportCommand() command.Command {
	return command.Spec[exportInput, any]{
		Path: "agents export", Summary: "Write agents as files that apply loads.", Effect: command.Write, Shapes: []any{[]Outcome{}, agentfile.Shape{}, json.RawMessage{}},
		Help:     "An agent's file that is already under the folder is updated where it is, and keeps its comments and its prompt files.",
		Guard:    &command.Guard{When: "a file is there and differs", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon agents export --out agents", Description: "Put every agent in a folder for git"}},
		Run:      export,
		Text: func(p *render.Printer, result any) {
			outcomes, wrote := result.([]Outcome)
			if !wrote {
				text, _ := document.Encode(".yaml", jsontext.Of(result)) // Valid JSON always encodes.
				p.Print("%s", text)
			}
			for _, outcome := range outcomes {
				p.Line("%s %s", outcome.Action, outcome.File)
			}
		},
	}
}

type exported struct {
	agent api.Agent
	body  json.RawMessage
}

func export(c *command.Call, in exportInput) (any, error) {
	toFile := document.IsYAML(in.Out) || strings.EqualFold(filepath.Ext(in.Out), ".json")
	if (in.Out == "" || toFile) && len(in.Agents) != 1 {
		return nil, exitcode.New(exitcode.Usage, "missing_flag", "Exporting any number of agents but one needs a folder.").WithHint("Name one agent, or pass --out FOLDER.")
	}
	agents, err := fetch(c, in)
	if err != nil {
		return nil, err
	}
	if in.Out == "" {
		return agentfile.Compose(agentfile.IdentityOf(agents[0].agent), agents[0].body)
	}
	existing := filesByAgent(in.Out)
	outcomes := []Outcome{}
	var differing []string
	for _, e := range agents {
		outcome := Outcome{Kind: "agent", ID: e.agent.ID, File: existing[e.agent.ID], Revision: e.agent.CurrentRevision}
		if toFile {
			outcome.File = in.Out
		} else if outcome.File == "" {
			outcome.File = filepath.Join(in.Out, api.EscapeSegment(e.agent.ID)+".agent.yaml")
		}
		if outcome.Action = e.compare(c, outcome.File); outcome.Action == Updated {
			differing = append(differing, outcome.File)
		}
		outcomes = append(outcomes, outcome)
	}
	if differing != nil {
		if err := c.Confirm(fmt.Sprintf("This overwrites what differs in these files, or in their prompt files: %s.", strings.Join(differing, ", ")), differing); err != nil {
			return nil, err
		}
	}
	for i, e := range agents {
		if outcomes[i].Action != Unchanged {
			if err := agentfile.Save(outcomes[i].File, agentfile.IdentityOf(e.agent), e.body); err != nil {
				return outcomes[:i], command.Verdict(err)
			}
		}
	}
	return outcomes, nil
}

func (e exported) compare(c *command.Call, path string) Action {
	if !userfile.Exists(path) {
		return Created
	}
	if file, err := agentfile.Load(path, ""); err == nil {
		body, _ := api.ParseBody(e.body) // A stored one parses.
		file.FillModel(body.Definition.Provider)
		own, stored := file.Body, e.body
		if file.Knowledge != nil && !file.Knowledge.Elsewhere && file.Knowledge.Version != body.Definition.KnowledgeVersion {
			own, stored = agentfile.WithoutVersion(own), agentfile.WithoutVersion(stored)
			c.Notice(command.Notice{
				Reason: "documents_differ", Message: fmt.Sprintf("The documents of %s differ from the workspace's, and export writes none.", path),
				Hint: "fruxon apply stores the ones that are here.",
			})
		}
		if file.Describes(e.agent) && jsontext.Equal(own, stored) {
			return Unchanged
		}
	}
	return Updated
}

func filesByAgent(folder string) map[string]string {
	files := map[string]string{}
	sources, _ := find(folder) // The folder may be new, or empty.
	for _, found := range sources {
		if file, err := agentfile.Load(found.path, found.project); err == nil {
			files[file.ID] = found.path
		}
	}
	return files
}

func fetch(c *command.Call, in exportInput) ([]exported, error) {
	ids := in.Agents
	if ids == nil {
		all, err := paging.List(c, paging.Options{All: true}, api.ListAgents, func(page api.Paging) api.AgentQuery { return api.AgentQuery{Paging: page} })
		if err != nil {
			return nil, err
		}
		ids = command.Each(func(agent api.Agent) string { return agent.ID })(slices.DeleteFunc(all, func(agent api.Agent) bool { return agent.DeletedAt != 0 }))
	}
	var agents []exported
	for _, id := range ids {
		draft, err := working.Open(c, id, nil)
		if err != nil {
			return nil, err
		}
		body, err := bodyOf(c, draft, in.Draft)
		switch {
		case err != nil:
			return nil, err
		case body != nil:
			agents = append(agents, exported{draft.Agent, body})
		case in.Agents != nil:
			return nil, api.NotDeployed(id)
		default:
			c.Notice(command.Notice{Reason: "not_deployed", Message: id + " has no deployed revision, so it was left out.", Hint: "--draft exports drafts."})
		}
	}
	return agents, nil
}

func bodyOf(c *command.Call, draft *working.Draft, preferDraft bool) (json.RawMessage, error) {
	if preferDraft {
		return draft.Body()
	}
	if draft.Agent.CurrentRevision == 0 {
		return nil, nil
	}
	revision, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: draft.Agent.ID, Revision: draft.Agent.CurrentRevision})
	return revision.Body, err
}
