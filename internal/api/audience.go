package api

import (
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// The forms of an agent's respondTo.
const (
	OwnerOnly       = "owner"
	Anyone          = "anyone"
	AllowlistPrefix = "allowlist:"
)

// ParseRespondTo returns the usual spelling of who may run an agent.
func ParseRespondTo(text string) (string, error) {
	text = strings.TrimSpace(text)
	lower := strings.ToLower(text)
	if lower == OwnerOnly || lower == Anyone {
		return lower, nil
	}
	if strings.HasPrefix(lower, AllowlistPrefix) {
		if users := strings.FieldsFunc(text[len(AllowlistPrefix):], func(r rune) bool { return r == ',' || r == ' ' }); len(users) > 0 {
			return AllowlistPrefix + strings.Join(slices.Compact(slices.Sorted(slices.Values(users))), ","), nil
		}
	}
	return "", exitcode.New(exitcode.Validation, "invalid_respond_to", "%.100q does not say who may run the agent.", text).
		WithHint("Set respondTo to owner, anyone, or allowlist:USER,USER.")
}

// Allowlist is the users that respondTo names.
func (a Agent) Allowlist() []string {
	if listed, isList := strings.CutPrefix(a.RespondTo, AllowlistPrefix); isList {
		return strings.Split(listed, ",")
	}
	return nil
}

// Admits reports whether a user who is no admin may run the agent.
func (a Agent) Admits(user string) bool {
	return a.Owner == user || a.RespondTo == Anyone || slices.Contains(a.Allowlist(), user)
}
