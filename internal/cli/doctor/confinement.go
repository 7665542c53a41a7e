package doctor

import (
	"fmt"
	"runtime"

	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/confine"
)

// checkConfinement says whether this system can confine, and what that means for each tool with a policy.
func (e *exam) checkConfinement() {
	const title = "Confinement"
	unable := confine.Check()
	if unable == nil {
		e.note(title, checks.OK, "Tools can be confined on %s, with %s.", runtime.GOOS, confine.Mechanism)
	} else {
		e.note(title, checks.Skip, "%s", exitcode.From(unable).Message)
	}
	for _, tool := range e.tools {
		if tool.Confine == nil {
			continue
		}
		title := title + " of " + tool.Name
		invalid := tool.Confine.Validate(e.home)
		switch {
		case unable != nil && tool.Unconfined:
			e.Add(checks.Check{
				Title: title, Status: checks.Warn, Code: "runs_unconfined",
				Detail: fmt.Sprintf("The tool %s runs with all your rights, as it was approved with --unconfined.", tool.Name),
				Hint:   "To confine it, use Linux 6.2 or later with Landlock, or macOS.",
			})
		case unable != nil:
			e.report(title, checks.Fail, unable)
		case invalid != nil:
			e.report(title, checks.Fail, invalid)
		default:
			e.note(title, checks.OK, "It runs confined. fruxon tools get %s shows what it may reach.", tool.Name)
		}
	}
}
