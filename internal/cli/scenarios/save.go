package scenarios

import (
	"fruxon/internal/api"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/scenario"
)

// CaptureNew is agents executions capture for a command that can no longer ask whether to overwrite a file.
func CaptureNew(c *command.Call, run api.RecordRef, out string) (Captured, error) {
	for _, path := range []string{out, scenario.RecordingPath(out)} {
		if userfile.Exists(path) {
			return Captured{}, exitcode.New(exitcode.Conflict, "file_exists", "%s exists already.", path).WithHint("Choose another name.")
		}
	}
	return capture(c, captureInput{Agent: run.Agent, Record: run.Record, Out: out})
}
