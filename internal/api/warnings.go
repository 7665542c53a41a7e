package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/base/suggest"
)

// Warning tells of a part of a request that had no effect.
type Warning struct {
	Reason     string `json:"reason"` // unknown_field or no_user_id.
	Field      string `json:"field"`
	Suggestion string `json:"suggestion,omitempty"` // The field that was likely meant.
	Message    string `json:"message"`
}

// RunNotes is what a failed request to run an agent says beside its error.
type RunNotes struct {
	ExecutionRecordID string    `json:"executionRecordId,omitempty"` // Left out if no run was started.
	SessionID         string    `json:"sessionId,omitempty"`
	Warnings          []Warning `json:"warnings,omitempty"`
}

// RunFailure carries RunNotes to the answer.
type RunFailure struct {
	Cause error
	Notes RunNotes
}

func (f RunFailure) Error() string { return f.Cause.Error() }
func (f RunFailure) Unwrap() error { return f.Cause }

// RunWarnings finds what a RunRequest's JSON says in vain.
func RunWarnings(body []byte) (warnings []Warning) {
	const most = 20
	var sent map[string]json.RawMessage
	_ = json.Unmarshal(body, &sent) // Decode reports a body that is no object.
	known := runFields()
	for _, field := range slices.Sorted(maps.Keys(sent)) {
		// Decode reads a name in any letter case.
		matches := func(name string) bool { return strings.EqualFold(name, field) }
		if !slices.ContainsFunc(known, matches) {
			warnings = append(warnings, unknownField(field, known))
		} else if matches("chatUser") && string(sent[field]) != "null" && ChatUserID(sent[field]) == "" {
			warnings = append(warnings, Warning{
				Reason: "no_user_id", Field: field, Suggestion: "userId", Message: "chatUser holds no id, and was ignored. Send userId.",
			})
		}
		if len(warnings) == most {
			break
		}
	}
	return warnings
}

func runFields() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[RunRequest]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func unknownField(field string, known []string) Warning {
	warning := Warning{Reason: "unknown_field", Field: fmt.Sprintf("%.100s", field)}
	switch plain := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(warning.Field)); plain {
	case "params", "input", "inputs", "message", "messages", "prompt", "variables":
		warning.Suggestion = "parameters"
	case "conversationid", "threadid":
		warning.Suggestion = "sessionId"
	case "enduser", "enduserid":
		warning.Suggestion = "userId"
	default:
		warning.Suggestion = suggest.Closest(plain, known)
	}
	warning.Message = fmt.Sprintf("The field %q is not known, and was ignored.", warning.Field)
	if warning.Suggestion != "" {
		warning.Message += " Did you mean " + warning.Suggestion + "?"
	}
	return warning
}
