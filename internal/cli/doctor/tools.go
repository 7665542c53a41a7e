package doctor

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

// checkTools reports every fault of a tool, so that one round of fixes is enough.
func (e *exam) checkTools() {
	defer e.checkUnapprovedFiles()
	for _, tool := range e.tools {
		title, before := "Tool "+tool.Name, len(e.Checks)
		switch {
		case tool.File != nil:
			e.noteFileFault(title, checks.Check{Status: checks.Fail}, tool.CheckFile())
		case tool.URL != "":
			e.checkAddress(title, tool)
		case tool.Source != "":
			e.checkInstallation(title, tool)
		case !tool.Stdio.Installed():
			e.Add(checks.Check{
				Title: title, Status: checks.Fail, Code: "no_executable",
				Detail: fmt.Sprintf("The tool %s runs %s, which is missing or not executable.", tool.Name, tool.Stdio.Program),
				Hint:   "Install it, or add the tool again with another --command and --replace.",
			})
		}
		for _, variable := range tool.Env {
			if variable.Source() == catalog.Unset {
				e.Add(checks.Check{
					Title: title, Status: checks.Fail, Code: catalog.ReasonNeedsSecret,
					Detail: fmt.Sprintf("The tool %s has no value for %s.", tool.Name, variable.Name), Hint: variable.HowToSet(tool.Name),
				})
			}
		}
		if err := tool.CheckLogin(); err != nil {
			failure := exitcode.From(err)
			e.Add(checks.Check{Title: title, Status: checks.Fail, Code: failure.Reason, Detail: failure.Message, Hint: failure.Hint})
		}
		if _, err := os.Stat(tool.Stdio.Dir); tool.URL == "" && tool.File == nil && err != nil {
			instead := "your home folder"
			if tool.RunsConfined() {
				instead = "a scratch folder"
			}
			e.Add(checks.Check{
				Title: title, Status: checks.Warn, Code: "tool_folder_gone",
				Detail: fmt.Sprintf("Its folder %s is gone, so it starts in %s.", tool.Stdio.Dir, instead),
				Hint:   "If it uses relative paths, add it again with --replace from the right folder.",
			})
		}
		switch {
		case len(e.Checks) > before:
		case tool.URL != "":
			e.note(title, checks.OK, "No header is unset. Its server was not called; fruxon tools list %s does that.", tool.Name)
		case tool.File != nil:
			e.note(title, checks.OK, "%s is approved as it stands, and no variable is unset.", tool.File.Path)
		default:
			e.note(title, checks.OK, "%s is installed, and no variable is unset.", cmp.Or(tool.PinnedSource(), tool.Stdio.Program))
		}
	}
}

func (e *exam) checkAddress(title string, tool catalog.Definition) {
	if address, err := url.Parse(tool.URL); err != nil || address.RawQuery != "" {
		e.Add(checks.Check{
			Title: title, Status: checks.Warn, Code: "address_has_query",
			Detail: fmt.Sprintf("The address of the tool %s has a query, which the catalog and a lock file hold in the clear.", tool.Name),
			Hint:   "If it holds a key, add the tool again with --header and --replace.",
		})
	}
}

// checkInstallation also looks for the script that an interpreter is given.
func (e *exam) checkInstallation(title string, tool catalog.Definition) {
	whole := tool.Stdio.Installed()
	if args := tool.Stdio.Args; whole && len(args) > 0 && strings.HasPrefix(args[0], e.home+string(filepath.Separator)) {
		_, err := os.Stat(args[0])
		whole = err == nil
	}
	if !whole {
		e.Add(checks.Check{
			Title: title, Status: checks.Fail, Code: "no_executable",
			Detail: fmt.Sprintf("The installation of the tool %s, or its runtime, is gone.", tool.Name),
			Hint:   "Add it again as before, with --from " + tool.PinnedSource(),
		})
	}
}
