package working

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

// HasEdits reports whether a file holds work that the workspace has not seen.
// One that does not parse is someone's work in progress.
func (d *Draft) HasEdits(path string) (bool, error) {
	file, err := agentfile.Load(path, "")
	if err != nil {
		return !exitcode.HasReason(err, exitcode.ReasonFileNotFound), nil
	}
	d.Complete(file)
	if err := file.CheckAgent(d.Agent.ID); err != nil || d.Tracking.Holds(path) && d.Tracking.Knows(file.Body) {
		return false, err
	}
	current, err := d.Body()
	return !jsontext.Equal(file.Body, current), err
}

// ConfirmOverwrite asks before a file's edits are replaced.
func (d *Draft) ConfirmOverwrite(path string) error {
	edited, err := d.HasEdits(path)
	if err != nil || !edited {
		return err
	}
	return d.call.ConfirmOr(fmt.Sprintf("%s has edits that were not pushed, and this overwrites them.", path),
		fmt.Sprintf("See them with fruxon agents draft diff %s --file %s. Push them first, or pass --yes to lose them.", d.Agent.ID, path), nil)
}

// WriteFile puts body, the draft's present state, in a file, and tracks it.
func (d *Draft) WriteFile(path string, body json.RawMessage) error {
	var identity agentfile.Identity
	if _, err := agentfile.Load(path, ""); err != nil && agentfile.IsAgentFile(path) {
		identity = agentfile.IdentityOf(d.Agent)
	}
	if err := agentfile.Save(path, identity, body); err != nil {
		return err
	}
	d.Track(path, body)
	return nil
}
