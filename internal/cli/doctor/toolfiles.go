package doctor

import (
	"slices"

	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/toolfile"
)

// checkUnapprovedFiles only warns, as a project may carry a tool that its user does not want.
func (e *exam) checkUnapprovedFiles() {
	tools := catalog.Open(e.home, e.secrets).In(".")
	for _, path := range tools.Files() {
		name := toolfile.NameOf(path)
		_, err := tools.Get(name)
		if err != nil && slices.Contains([]string{catalog.ReasonNeedsApproval, toolfile.ReasonInvalid}, exitcode.From(err).Reason) {
			e.noteFileFault("Tool "+name, checks.Check{Status: checks.Warn}, err)
		}
	}
}

func (e *exam) noteFileFault(title string, check checks.Check, err error) {
	if err != nil {
		fault := exitcode.From(err)
		check.Title, check.Code, check.Detail, check.Hint = title, fault.Reason, fault.Message, fault.Hint
		e.Add(check)
	}
}
