package trigger

import (
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// CheckForEngine adds what only our own engine refuses.
func CheckForEngine(settings api.TriggerSettings, report *lint.Report) {
	if settings.Kind == api.IntegrationTrigger {
		report.Fail(lint.Unsupported, "/kind", "Only the hosted service receives the events of integrations.", "Use a WEBHOOK trigger with a filter.")
	}
	if uuid.Validate(settings.DisplayName) == nil {
		report.Fail("invalid_name", "/displayName", "This displayName would be taken for an id.", "Choose one that is not a UUID.")
	}
}

// Error reports a trigger's findings as one failure, or returns nil for none.
func Error(findings []lint.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	messages := make([]string, len(findings))
	for i, finding := range findings {
		messages[i] = finding.Place() + ": " + finding.Message
	}
	return exitcode.New(exitcode.Validation, "invalid_trigger", "%s", strings.Join(messages, " ")).WithHint("%s", findings[0].Fix).WithDetails(findings)
}

// NotFound is the failure to find a trigger among those that have the given names.
func NotFound(name string, names []string) error {
	return exitcode.New(exitcode.NotFound, "trigger_not_found", "There is no trigger %q.", name).
		WithHint("%s", strings.TrimSpace(suggest.Sentence(name, names)+" fruxon triggers list shows them."))
}

// KindIsFixed refuses to change a trigger's kind.
func KindIsFixed(old api.TriggerSettings) error {
	return exitcode.New(exitcode.Validation, "invalid_trigger", "The trigger %q is a %s, and its kind cannot change.", old.DisplayName, old.Kind).WithHint("Delete it, and create another.")
}

// NotBound is the failure to find a binding.
func NotBound(t api.Trigger, agent string) error {
	return exitcode.New(exitcode.NotFound, "binding_not_found", "The trigger %q is not bound to %s.", t.DisplayName, agent).
		WithHint("fruxon triggers get %s shows its agents, and fruxon triggers bind adds one.", t.ID)
}
