package working

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// BaseOption is embedded in the input of a command on a draft.
type BaseOption struct {
	BaseRevision *int `flag:"base-revision" min:"0" help:"The revision that the draft forks from, in place of the tracked or deployed one."`
}

// Draft is the caller's draft of an agent, as the workspace has it now.
type Draft struct {
	Agent    api.Agent
	Base     int
	Saved    *api.Draft // nil if there is none.
	Tracking *Tracking  // nil if this folder has none.

	call     *command.Call
	baseBody json.RawMessage
}

// Open finds the draft on base or, if that is nil, the one that the folder is working on.
func Open(c *command.Call, agent string, base *int) (*Draft, error) {
	found, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: agent})
	if err != nil {
		return nil, err
	}
	tracking, err := Tracked(c, agent)
	if err != nil {
		return nil, err
	}
	on := func(base int) (*Draft, error) {
		d := &Draft{Agent: found, Base: base, Tracking: tracking, call: c}
		saved, err := command.Do(c, api.GetDraft, d.Ref())
		d.Saved = saved
		return d, err
	}
	if base != nil {
		return on(*base)
	}
	current, err := on(found.CurrentRevision)
	if err != nil || tracking == nil || tracking.BaseRevision == current.Base {
		return current, err
	}
	older, err := on(tracking.BaseRevision)
	if exitcode.Is(err, exitcode.NotFound) || err == nil && older.Saved == nil {
		return current, nil
	} else if err != nil {
		return nil, err
	}
	// A draft whose work has been deployed is finished with.
	deployed, err := current.BaseBody()
	if err != nil || tracking.Knows(deployed) || jsontext.Equal(deployed, older.Saved.HeadData) {
		return current, err
	}
	return older, nil
}

// Ref names the draft in requests.
func (d *Draft) Ref() api.RevisionRef { return api.RevisionRef{Agent: d.Agent.ID, Revision: d.Base} }

// Version is 0 while there is no draft.
func (d *Draft) Version() int {
	if d.Saved == nil {
		return 0
	}
	return d.Saved.Version
}

// AsSeen names the draft in a request that must fail if it has moved since Open.
func (d *Draft) AsSeen() api.DraftRef {
	ref := api.DraftRef{RevisionRef: d.Ref(), IfMatch: new(d.Version())}
	if d.Saved == nil && d.Hosted() {
		ref.IfMatch = nil
	}
	return ref
}

// Hosted reports whether the draft is kept by the hosted service.
func (d *Draft) Hosted() bool {
	// Open has reached the workspace, so neither call can fail.
	workspace, _ := d.call.Client()
	hosted, _ := workspace.Hosted(d.call.Ctx)
	return hosted
}

// BaseBody is the body of the base revision, or nil for revision 0.
func (d *Draft) BaseBody() (json.RawMessage, error) {
	if d.baseBody != nil || d.Base == 0 {
		return d.baseBody, nil
	}
	revision, err := command.Do(d.call, api.GetRevision, d.Ref())
	d.baseBody = revision.Body
	return d.baseBody, err
}

// Body is what a run would use: the draft, else its base, else nil.
func (d *Draft) Body() (json.RawMessage, error) {
	if d.Saved != nil {
		return d.Saved.HeadData, nil
	}
	return d.BaseBody()
}

// RequireBody is Body for work that cannot do without one.
func (d *Draft) RequireBody() (json.RawMessage, error) {
	body, err := d.Body()
	if body == nil && err == nil {
		return nil, api.NothingToRun(d.Agent.ID)
	}
	return body, err
}

// Moved reports whether the workspace holds a body that this folder has not seen.
func (d *Draft) Moved() (bool, error) {
	tracking := d.Tracking
	if tracking == nil {
		return d.Saved != nil, nil
	}
	if tracking.Hash == "" {
		return tracking.BaseRevision != d.Base || tracking.Version != d.Version(), nil
	}
	// With the draft discarded, there is nothing of anyone's to overwrite.
	if d.Saved == nil && tracking.BaseRevision == d.Base {
		return false, nil
	}
	body, err := d.Body()
	return body != nil && !tracking.Knows(body), err
}

// NoteIfBehind warns that a newer revision than the draft's base is deployed.
func (d *Draft) NoteIfBehind() {
	if deployed := d.Agent.CurrentRevision; d.Base != deployed {
		d.call.Notice(command.Notice{
			Reason: "draft_behind", Message: fmt.Sprintf("This draft forks from revision %d, and revision %d is deployed.", d.Base, deployed),
			Hint: fmt.Sprintf("fruxon agents draft diff %s --deployed shows the difference, and fruxon agents draft pull %[1]s moves to the deployed one.", d.Agent.ID),
		})
	}
}

// Track records that path now holds body, the draft's present state.
func (d *Draft) Track(path string, body json.RawMessage) {
	workspace, _ := d.call.Client()
	d.Tracking = &Tracking{BaseRevision: d.Base, Version: d.Version(), File: path, Workspace: workspace.Workspace(), Hash: Hash(body)}
	d.Tracking.save(d.call, d.Agent.ID)
}
