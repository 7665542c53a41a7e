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
