// Package working ties a file in the working folder to an agent's draft, so
// that neither is overwritten by someone who has not seen it.
package working

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Folder holds a Tracking for each agent.
var Folder = filepath.FromSlash(userfile.TrackingFolder)

// Tracking is what this folder last saw of a draft. Its JSON is a storage
// format, whose first three keys the official client reads and writes too.
type Tracking struct {
	BaseRevision int    `json:"baseRevision"`
	Version      int    `json:"version"`
	File         string `json:"file"`
	Workspace    string `json:"workspace,omitempty"`
	Hash         string `json:"hash,omitempty"`         // Of the body last pulled or pushed.
	RevisionHash string `json:"revisionHash,omitempty"` // Of the body last stored from here as a revision.
}

// TrackingPath is where an agent's Tracking is kept.
func TrackingPath(agent string) string {
	return filepath.Join(Folder, api.EscapeSegment(agent)+trackingSuffix)
}

const trackingSuffix = ".meta.json"

// TrackedAgents lists the agents that this folder has pulled or pushed.
func TrackedAgents() (agents []string) {
	files, err := userfile.Folder(Folder)
	if err != nil {
		return nil
	}
	names, _ := fs.Glob(files, "*"+trackingSuffix) // Only a bad pattern fails.
	for _, name := range names {
		if agent, err := url.PathUnescape(strings.TrimSuffix(name, trackingSuffix)); err == nil {
			agents = append(agents, agent)
		}
	}
	return agents
}

// AgentOfFile returns the agent whose tracked file is path, or "".
func AgentOfFile(path string) string {
	for _, agent := range TrackedAgents() {
		if tracking, _ := ReadTracking(agent); tracking.Holds(path) { // An unreadable one is reported where it is needed.
			return agent
		}
	}
	return ""
}

// Hash identifies a body, whatever its spacing and key order.
func Hash(body json.RawMessage) string {
	value, _ := jsontext.Decode(body)
	digest := sha256.Sum256(jsontext.Of(value))
	return hex.EncodeToString(digest[:16])
}

// Knows reports whether the file has held this very body.
func (t *Tracking) Knows(body json.RawMessage) bool {
	hash := Hash(body)
	return t != nil && (hash == t.Hash || hash == t.RevisionHash)
}

// Holds reports whether path is the tracked file.
func (t *Tracking) Holds(path string) bool {
	if t == nil {
		return false
	}
	tracked, _ := filepath.Abs(t.File)
	given, _ := filepath.Abs(path)
	return tracked == given
}

// ReadTracking returns nil for an agent that this folder does not track.
func ReadTracking(agent string) (*Tracking, error) {
	path := TrackingPath(agent)
	data, err := document.ReadFile(path)
	if exitcode.HasReason(err, exitcode.ReasonFileNotFound) {
		return nil, nil
	}
	tracking := &Tracking{}
	if err == nil {
		err = json.Unmarshal(data, tracking)
	}
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "tracking_unreadable", "Cannot read %s: %w.", path, err).
			WithHint("Delete it. It only records which version of the draft this folder last saw.")
	}
	return tracking, nil
}

// Tracked is ReadTracking for the call's workspace alone.
func Tracked(c *command.Call, agent string) (*Tracking, error) {
	workspace, err := c.Client()
	if err != nil {
		return nil, err
	}
	tracking, err := ReadTracking(agent)
	if tracking != nil && tracking.Workspace != "" && tracking.Workspace != workspace.Workspace() {
		return nil, nil
	}
	return tracking, err
}

// save only warns when it fails: the change that it records has been made.
func (t *Tracking) save(c *command.Call, agent string) {
	err := document.WriteFile(TrackingPath(agent), jsontext.Indent(jsontext.Of(t)))
	// What one person last saw does not belong in git.
	if ignore := filepath.Join(Folder, ".gitignore"); err == nil && !userfile.Exists(ignore) {
		err = document.WriteFile(ignore, []byte("*\n"))
	}
	if err != nil {
		c.Notice(command.Notice{Reason: "tracking_unsaved", Message: "Cannot record the draft's version: " + err.Error(), Hint: "The next push from this folder may need --force."})
	}
}

// storedAsRevision notes that a revision was made from path, so that deploying
// it does not look like someone else's change.
func storedAsRevision(c *command.Call, path string, revision api.Revision) {
	tracking, _ := Tracked(c, revision.AgentID) // An unreadable one is reported where it is needed.
	switch hash := Hash(revision.Body); {
	case !tracking.Holds(path) && !tracking.Knows(revision.Body):
		return
	case revision.IsCurrent:
		tracking.BaseRevision, tracking.Version, tracking.Hash, tracking.RevisionHash = revision.AgentRevision, 0, hash, ""
	default:
		tracking.RevisionHash = hash
	}
	tracking.save(c, revision.AgentID)
}
