package access

import (
	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
)

// maySpeakAs keeps a self-only key from the notes and conversations of participants.
func maySpeakAs(who api.Principal, speaker saved.Speaker) error {
	if !who.SelfOnly || speaker.ID == "" {
		return nil
	}
	return exitcode.New(exitcode.Auth, "self_only", "This key speaks only for %s, and not for a participant.", who.User).
		WithHint("Leave out participantId or --as, and fork no participant's conversation. Or ask an admin for a key without --self-only.")
}
