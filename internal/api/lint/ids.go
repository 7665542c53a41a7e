package lint

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fruxon/internal/exitcode"
)

// AgentID checks the id of a new agent.
func AgentID(id string) error {
	const longest = 64
	if id != "" && len(id) <= longest && id[0] >= 'a' && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_agent_id", "%.100q cannot be an agent's id.", id).
		WithHint("Set id to a lower-case letter, then up to %d lower-case letters, digits, _ or -.", longest-1)
}

// SessionID checks an id that a caller chose for a session.
func SessionID(id string) error {
	if isChosenID(id) {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_session_id", "%.100q cannot be a session's id.", id).
		WithHint("Pass the session_id of an earlier run, or up to %d printable characters.", longestChosenID)
}

// UserID checks an application's id for an end user.
func UserID(id string) error {
	if isChosenID(id) {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_user_id", "%.100q cannot be an end user's id.", id).
		WithHint("Pass up to %d bytes of printable text.", longestChosenID)
}

const longestChosenID = 200

func isChosenID(id string) bool {
	return len(id) <= longestChosenID && utf8.ValidString(id) && !strings.ContainsFunc(id, unicode.IsControl)
}
