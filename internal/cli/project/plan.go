package project

import (
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/knowledge"
)

// Action is what loading a file does to the workspace.
type Action string

const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
)

// Outcome is what became of one file.
type Outcome struct {
	Kind       string   `json:"kind"`
	ID         string   `json:"id"`
	File       string   `json:"file"`
	Action     Action   `json:"action" jsonschema:"enum=created,enum=updated,enum=unchanged"`
	Changes    []string `json:"changes,omitempty"`     // What differed. For an agent: metadata, documents, and body or author.
	Revision   int      `json:"revision"`              // An agent's deployed revision afterwards; in a dry run, before.
	WebhookKey string   `json:"webhook_key,omitempty"` // The secret of a webhook trigger that was just created. It is shown only here.
	// Documents says how an agent's definition.knowledge differed from its asset.
	Documents *knowledge.Changes `json:"documents,omitempty"`
}

type applyOptions struct {
	working.ModelOption
	Draft bool `flag:"draft" help:"Save each body as your draft, and deploy nothing."`
	Force bool `flag:"force" help:"With --draft: overwrite a draft that this folder has not seen."`
}

// step is an Outcome that has not happened yet.
type step struct {
	Outcome
	file      *agentfile.File
	options   applyOptions
	documents *knowledge.Plan
	do        func(*Outcome) error // Set for what is not an agent.
}

// plan checks every file, and changes nothing.
func plan(c *command.Call, sources []source, options applyOptions) ([]step, error) {
	files, err := readAgents(c, ofKind(sources, agentKind), options.ModelOption)
	if err != nil {
		return nil, err
	}
	var steps []step
	for _, file := range files {
		s := step{Outcome: Outcome{Kind: agentKind, ID: file.ID, File: file.Name}, file: file, options: options}
		if err := s.compare(c); err != nil {
			return nil, err
		}
		if err := s.compareDocuments(c); err != nil {
			return nil, err
		}
		steps = append(steps, s)
	}
	network, err := planNetwork(c, sources, steps)
	if options.Draft && len(network) > 0 {
		c.Notice(command.Notice{Reason: "no_draft_form", Message: "Participants and triggers have no drafts, so their files were only checked.", Hint: "Leave out --draft to apply them."})
		return steps, err
	}
	return append(steps, network...), err
}

// readAgents reports the faults of all the files together.
func readAgents(c *command.Call, sources []source, fallback working.ModelOption) ([]*agentfile.File, error) {
	var files []*agentfile.File
	var faults []lint.Finding
	fileOf := map[string]string{}
	for _, found := range sources {
		path := found.path
		file, err := agentfile.Load(path, found.project)
		if exitcode.Is(err, exitcode.Validation) {
			faults = append(faults, lint.Unparsed(path, exitcode.From(err)))
			continue
		} else if err != nil {
			return nil, err
		}
		if err := fallback.Fill(file); err != nil {
			return nil, err
		}
		report, err := working.Vet(c, file.ID, file)
		if err != nil {
			return nil, err
		}
		if file.RespondTo != nil {
			workspace, _ := c.Client() // Vet has reached it.
			if err := workspace.RequireEngine(c.Ctx, "respondTo"); err != nil {
				return nil, err
			}
		}
		if file.ID == "" {
			report.Fail("missing_agent_id", "/id", "The file has no id.", "Add id, beside definition, with the agent's name.")
		} else if invalid := lint.AgentID(file.ID); invalid != nil {
			report.Fail("invalid_agent_id", "/id", invalid.Error(), exitcode.From(invalid).Hint)
		} else if other, taken := fileOf[file.ID]; taken {
			report.Fail("duplicate_agent_id", "/id", fmt.Sprintf("%s has the id %s too.", other, file.ID), "Give each agent an id of its own.")
		}
		file.Locate(&report)
		working.NoteFindings(c, report.Warnings)
		fileOf[file.ID], files, faults = path, append(files, file), append(faults, report.Errors...)
	}
	return files, lint.Error(faults)
}

func (s *step) compare(c *command.Call) error {
	draft, err := working.Open(c, s.ID, nil)
	if exitcode.Is(err, exitcode.NotFound) {
		s.Action = Created
		return nil
	} else if err != nil {
		return err
	}
	s.Action, s.Revision = Unchanged, draft.Agent.CurrentRevision
	if !s.file.Matches(draft.Agent) {
		s.Action, s.Changes = Updated, append(s.Changes, "metadata")
	}
	if shared := draft.Agent.RespondTo; s.file.RespondTo == nil && shared != "" && shared != api.OwnerOnly {
		c.Notice(command.Notice{
			Reason: "respond_to_kept", Message: fmt.Sprintf("%s has no respondTo, so %s still responds to %s.", s.File, s.ID, shared),
			Hint: "State it in the file. respondTo: owner takes it back.",
		})
	}
	current, err := bodyOf(c, draft, s.options.Draft)
	if err != nil {
		return err
	}
	if !jsontext.Equal(current, s.file.Body) {
		s.Action, s.Changes = Updated, append(s.Changes, "body")
	} else if !s.options.Draft && draft.Saved != nil && !jsontext.Equal(draft.Saved.HeadData, current) {
		c.Notice(command.Notice{
			Reason: "draft_differs", Message: fmt.Sprintf("Your draft of %s differs from its file, and agents draft run uses the draft.", s.ID),
			Hint: fmt.Sprintf("fruxon agents draft discard %s --yes drops it.", s.ID),
		})
	}
	if !s.options.Draft && !slices.Contains(s.Changes, "body") {
		return s.compareAuthor(c)
	}
	if s.options.Draft && !s.options.Force {
		if err := draft.CheckPush(s.file.Body); err != nil {
			return exitcode.From(err).WithHint("Nothing was changed. See it with fruxon agents draft diff %s --file %s, and pass --force to overwrite it.", s.ID, s.File)
		}
	}
	return nil
}

// compareAuthor stores the same body again if the deployed one has stopped for want of its author's grants. Vet has found the caller's.
func (s *step) compareAuthor(c *command.Call) error {
	if body, _ := api.ParseBody(s.file.Body); body.Definition.ToolNames() == nil {
		return nil
	}
	access, err := working.Access(c, s.ID, s.Revision)
	if exitcode.HasReason(err, "route_not_found") { // An older server cannot say.
		return nil
	} else if err != nil || access.MissingGrants == nil {
		return err
	}
	stopped := api.AuthorNotGranted(api.RevisionRef{Agent: s.ID, Revision: s.Revision}, access.Author, access.MissingGrants[0])
	if access.NotShared != nil {
		c.Notice(command.Notice{Reason: stopped.Reason, Message: stopped.Message + " " + access.NotShared.Message, Hint: access.NotShared.Hint})
		return nil //nolint:nilerr // The notice has told of it.
	}
	s.Action, s.Changes = Updated, append(s.Changes, "author")
	c.Notice(command.Notice{
		Reason: "taken_over", Message: stopped.Message + " Applying " + s.File + " deploys the same body under your grants.",
		Hint: "The approvals that the withdrawn grant demanded went with it. To keep one, give the function humanApproval in the file.",
	})
	return nil
}

// carryOut returns the outcomes of the steps that it finished, also when one fails.
func carryOut(c *command.Call, steps []step, held turn) ([]Outcome, error) {
	outcomes := []Outcome{}
	for _, s := range steps {
		if s.Action != Unchanged {
			if err := held.confirm(); err != nil {
				return outcomes, err
			}
		}
		if err := s.carryOut(c); err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, s.Outcome)
	}
	return outcomes, held.confirm()
}

func (s *step) carryOut(c *command.Call) error {
	if s.Action == Unchanged {
		return nil
	}
	if s.do != nil {
		return s.do(&s.Outcome)
	}
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	changes := api.AgentChanges{DisplayName: s.file.DisplayName, Description: s.file.Description, Tags: s.file.Tags, RespondTo: s.file.RespondTo}
	if s.Action == Created {
		_, err = client.CreateAgent(c.Ctx, workspace, api.NewAgent{ID: s.ID, AgentChanges: changes})
	} else if slices.Contains(s.Changes, "metadata") {
		_, err = command.Do(c, api.UpdateAgent, api.AgentPayload[api.AgentChanges]{Agent: s.ID, Body: changes})
	}
	if err == nil && s.documents != nil {
		err = s.documents.Send(c.Ctx, workspace)
	}
	if err != nil || s.Action != Created && !slices.Contains(s.Changes, "body") && !slices.Contains(s.Changes, "author") {
		return err
	}
	if !s.options.Draft {
		revision, err := working.Publish(c, s.ID, s.file, true)
		s.Revision = revision.AgentRevision
		return err
	}
	draft, err := working.Open(c, s.ID, nil)
	if err == nil {
		_, err = draft.Push(s.File, s.file.Body, s.options.Force)
	}
	return err
}
