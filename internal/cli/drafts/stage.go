package drafts

import (
	"context"
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
	"fruxon/internal/project/agentfile"
)

// confirmReplacing asks before run --file saves one file over the draft of another.
func confirmReplacing(c *command.Call, in runInput) error {
	if in.File == "" || in.Restore {
		return nil
	}
	tracking, _ := working.ReadTracking(in.Agent) // An unreadable one fails the run later, in its stream.
	if tracking == nil || tracking.File == "" || tracking.Holds(in.File) {
		return nil
	}
	return c.ConfirmOr(fmt.Sprintf("This replaces the draft of %s, which is tracked in %s, with %s.", in.Agent, tracking.File, in.File),
		"Pass --restore to leave the draft as it is, or --yes to replace it.", nil)
}

// noteUnpushedEdits keeps a run of the old draft from passing for a run of an edited file.
func noteUnpushedEdits(c *command.Call, draft *working.Draft) {
	tracking := draft.Tracking
	if tracking == nil || tracking.File == "" || tracking.Hash == "" {
		return
	}
	file, err := agentfile.Load(tracking.File, "")
	if err != nil {
		return
	}
	if draft.Complete(file); !tracking.Knows(file.Body) {
		c.Notice(command.Notice{
			Reason: "local_edits", Message: tracking.File + " has edits that this run does not include.",
			Hint: "Pass --file " + tracking.File + " to save and run them.",
		})
	}
}

// stage makes body the one that the request will run, and returns what undoes that.
func stage(c *command.Call, in runInput, draft *working.Draft, body json.RawMessage, request *api.RunRequest) (putBack func(), err error) {
	putBack = func() {}
	before := draft.Saved
	frame := ndjson.Draft{File: in.File, Tracked: draft.Tracking.Holds(in.File), Action: string(working.Unchanged), FromVersion: draft.Version(), Restore: in.Restore}
	action := working.Unchanged
	switch {
	case in.Restore && !draft.Hosted():
		// Our engine takes the body with the request, so a killed process leaves nothing to put back.
		request.Body = body
	case in.Restore || in.File == "":
		if action, err = draft.Save(body); err == nil {
			putBack = func() { restore(c, draft, before) }
		}
	default:
		action, err = draft.Push(in.File, body, c.Yes() && draft.Tracking == nil)
		if exitcode.HasReason(err, api.ReasonUntrackedDraft) {
			err = exitcode.From(err).WithHint("Pass --restore to leave that draft as it is, or --yes to replace it.")
		}
		frame.Sidecar = working.TrackingPath(in.Agent)
	}
	if err != nil || in.Final || in.File == "" {
		return putBack, err
	}
	frame.Action, frame.ToVersion = string(action), draft.Version()
	// Should stdout be gone, the next frame reports it, and by then putBack is in place.
	_ = c.Stream().Emit(frame)
	return putBack, nil
}

func restore(c *command.Call, draft *working.Draft, before *api.Draft) {
	c.Ctx = context.WithoutCancel(c.Ctx)
	var err error
	if before == nil {
		_, err = command.Do(c, api.DiscardDraft, draft.AsSeen())
	} else if !jsontext.Equal(before.HeadData, draft.Saved.HeadData) {
		_, err = command.Do(c, api.UndoDraft, draft.AsSeen())
	}
	if err != nil {
		c.Notice(command.Notice{Reason: "draft_not_restored", Message: "The draft was not put back: " + err.Error(), Hint: "fruxon agents draft undo " + draft.Agent.ID + " does that."})
	}
}
