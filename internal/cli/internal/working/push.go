package working

import (
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

// DefaultFile is an agent's working file when none is named or tracked.
func DefaultFile(agent string) string { return api.EscapeSegment(agent) + ".draft.json" }

// FileFor returns the named file, else the tracked one, else the default.
func FileFor(agent, named string, tracking *Tracking) string {
	switch {
	case named != "":
		return named
	case tracking != nil && tracking.File != "":
		return tracking.File
	}
	return DefaultFile(agent)
}

// ReadFile reads a body or agent file, which must not be another agent's.
func ReadFile(c *command.Call, agent, path string) (*agentfile.File, error) {
	name, data, err := c.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := agentfile.Parse(name, data, "")
	if err != nil || agent == "" {
		return file, err
	}
	return file, file.CheckAgent(agent)
}

// Vet returns the findings on a file that the call's workspace is about to run or deploy.
func Vet(c *command.Call, agent string, file *agentfile.File) (lint.Report, error) {
	report := file.Lint()
	workspace, err := c.Client()
	if err != nil {
		return report, err
	}
	hosted, err := workspace.Hosted(c.Ctx)
	if err != nil {
		return report, err
	}
	report.For(hosted)
	if body, _ := api.ParseBody(file.Body); !hosted && !workspace.Embedded() && body.Definition.ToolNames() != nil {
		states, _ := command.Do(c, api.InspectTools, api.ToolQueryFor(body)) // The server checks again; this only spares a change that is half made.
		for _, state := range states {
			if state.NotGranted {
				return report, refuseTool(c, agent, state.Name)
			}
		}
	}
	return report, workspace.CheckPortable(c.Ctx, file.Body)
}

// RequireRunnable fails with the file's errors, and passes its warnings on as notices.
func RequireRunnable(c *command.Call, agent string, file *agentfile.File) error {
	report, err := Vet(c, agent, file)
	if err != nil {
		return err
	}
	NoteFindings(c, report.Warnings)
	return lint.Error(report.Errors)
}

// NoteFindings shows findings that do not stop the command.
func NoteFindings(c *command.Call, findings []lint.Finding) {
	for _, finding := range findings {
		c.Notice(command.Notice{Reason: finding.Code, Message: finding.Place() + ": " + finding.Message, Hint: finding.Fix})
	}
}

// Action is what saving a body did to a draft.
type Action string

const (
	Created   Action = "created"
	Replaced  Action = "replaced"
	Unchanged Action = "unchanged"
)

// CheckPush fails if saving body would overwrite something that this folder has not seen.
func (d *Draft) CheckPush(body json.RawMessage) error {
	moved, err := d.Moved()
	if err != nil || !moved {
		return err
	}
	agent := d.Agent.ID
	if current, err := d.Body(); err != nil || jsontext.Equal(current, body) {
		return err
	}
	hint := "Nothing was changed. See the difference with fruxon agents draft diff %s --file FILE, take what you need into your file, then fruxon agents draft push %[1]s --file FILE --if-match %d."
	switch {
	case d.Tracking == nil:
		return exitcode.New(exitcode.Conflict, api.ReasonUntrackedDraft, "You have a draft of %s that was not pulled into or pushed from this folder.", agent).
			WithHint(hint, agent, d.Version())
	case d.Tracking.BaseRevision != d.Base:
		return exitcode.New(exitcode.Conflict, "stale_draft", "This folder last saw %s on revision %d, and it has changed on revision %d.", agent, d.Tracking.BaseRevision, d.Base).WithHint(hint, agent, d.Version())
	}
	return api.StaleDraft(agent, d.Tracking.Version, d.Version())
}

// Save makes body the draft, unless the draft has moved since Open.
func (d *Draft) Save(body json.RawMessage) (Action, error) {
	workspace, _ := d.call.Client()
	if err := workspace.CheckPortable(d.call.Ctx, body); err != nil {
		return "", err
	}
	saved, err := command.Do(d.call, api.PutDraft, api.DraftPayload[json.RawMessage]{DraftRef: d.AsSeen(), Body: body})
	if err != nil {
		return "", err
	}
	action := Replaced
	if d.Saved == nil {
		action = Created
	} else if saved.Version == d.Saved.Version {
		action = Unchanged
	}
	d.Saved = &saved
	return action, nil
}

// Push saves a file's body, and tracks the file. path is "-" for standard input.
func (d *Draft) Push(path string, body json.RawMessage, force bool) (Action, error) {
	if !force {
		if err := d.CheckPush(body); err != nil {
			return "", err
		}
	}
	action, err := d.Save(body)
	if err != nil {
		return "", err
	}
	if path == "-" {
		path = ""
	}
	d.Track(path, d.Saved.HeadData)
	return action, nil
}

// Publish stores a file's body as a revision, and deploys it if asked.
func Publish(c *command.Call, agent string, file *agentfile.File, deploy bool) (api.Revision, error) {
	revision, err := command.Do(c, api.CreateRevision, api.AgentPayload[json.RawMessage]{Agent: agent, Body: file.Body})
	if err != nil {
		return revision, err
	}
	noteMissingTools(c, file)
	noteMissingSkills(c, file)
	defer func() { storedAsRevision(c, file.Name, revision) }()
	if !deploy || revision.IsCurrent {
		return revision, nil
	}
	if _, err := Deploy(c, api.RevisionRef{Agent: agent, Revision: revision.AgentRevision}); err != nil {
		return revision, exitcode.From(err).WithHint("Revision %d was stored, but not deployed. Finish with fruxon agents revisions deploy %s %[1]d.", revision.AgentRevision, agent)
	}
	revision.IsCurrent = true
	return revision, nil
}

func noteMissingSkills(c *command.Call, file *agentfile.File) {
	body, _ := api.ParseBody(file.Body)
	var query api.SkillQuery
	for _, skill := range body.Definition.SkillRefs() {
		query.Names = append(query.Names, skill.Name+"="+skill.Source)
	}
	if query.Names == nil {
		return
	}
	states, _ := command.Do(c, api.InspectSkills, query) // As for tools, it is only advice.
	for _, state := range states {
		if state.Status != api.ToolReady {
			c.Notice(command.Notice{Reason: state.Status, Message: file.Name + ": " + state.Message, Hint: state.Hint})
		}
	}
}

// noteMissingTools says which tools of a file a run would go without. It starts none.
func noteMissingTools(c *command.Call, file *agentfile.File) {
	body, _ := api.ParseBody(file.Body)
	names := body.Definition.ToolNames()
	if len(names) == 0 {
		return
	}
	states, _ := command.Do(c, api.InspectTools, api.ToolQueryFor(body)) // It is only advice, and the hosted service has none to give.
	for _, state := range states {
		if state.Status != api.ToolReady {
			c.Notice(command.Notice{Reason: state.Status, Message: file.Name + ": " + state.Message, Hint: state.Hint})
		}
	}
}
