package runner

import (
	"cmp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/exitcode"
)

// toolFolder is where a command sees the same tools as the run.
func (r *Run) toolFolder() string { return cmp.Or(r.Input.Project, r.Input.Folder) }

// namingFolder adds the run's folder to a hint that, if followed here, would change another project's tool.
func (r *Run) namingFolder(cause *exitcode.Error) *exitcode.Error {
	folder := r.toolFolder()
	if folder == "" || folder == cmp.Or(r.runner.Project, r.runner.Folder) || !strings.Contains(cause.Hint, "fruxon tools ") {
		return cause
	}
	named := *cause
	named.Hint = "The run's tools are those of another folder, so first run `cd " + shellescape.Quote(folder) + "`. " + cause.Hint
	return &named
}
