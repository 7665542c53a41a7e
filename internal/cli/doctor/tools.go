package doctor

import (
	"fmt"
	"os"

	"fruxon/internal/cli/checks"
	"fruxon/internal/toolbox"
)

// checkTools reports every fault of a tool, so that one round of fixes is enough.
func (e *exam) checkTools() {
	for _, tool := range e.tools {
		title, before := "Tool "+tool.Name, len(e.Checks)
		if !tool.Stdio.Installed() {
			e.Add(checks.Check{
				Title: title, Status: checks.Fail, Code: "no_executable",
				Detail: fmt.Sprintf("The tool %s runs %s, which is missing or not executable.", tool.Name, tool.Stdio.Program),
				Hint:   "Install it, or add the tool again with another --command and --replace.",
			})
		}
		for _, variable := range tool.Env {
			if variable.Source() == toolbox.Unset {
				e.Add(checks.Check{
					Title: title, Status: checks.Fail, Code: toolbox.ReasonNeedsSecret,
					Detail: fmt.Sprintf("The tool %s has no value for %s.", tool.Name, variable.Name), Hint: variable.HowToSet(tool.Name),
				})
			}
		}
		if _, err := os.Stat(tool.Stdio.Dir); err != nil {
			e.Add(checks.Check{
				Title: title, Status: checks.Warn, Code: "tool_folder_gone",
				Detail: fmt.Sprintf("Its folder %s is gone, so it starts in your home folder.", tool.Stdio.Dir),
				Hint:   "If it uses relative paths, add it again with --replace from the right folder.",
			})
		}
		if len(e.Checks) == before {
			e.note(title, checks.OK, "%s is installed, and no variable is unset.", tool.Stdio.Program)
		}
	}
}
