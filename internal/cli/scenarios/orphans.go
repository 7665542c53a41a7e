package scenarios

import (
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/scenario"
)

// checkOrphans finds the recordings whose scenario has dropped out of the suite, as by a misspelt name.
func checkOrphans(c *command.Call, paths []string, found []*scenario.Scenario, strict bool) error {
	used := map[string]bool{}
	for _, s := range found {
		used[s.RecordingFile()] = true
		if folder := scenario.RecordingsFolder(s.File); s.Case != "" && !slices.Contains(paths, folder) {
			paths = append(slices.Clip(paths), folder)
		}
	}
	var orphans []string
	for _, path := range paths {
		// A path that is no folder has none.
		unused, _ := agentfile.Find(path, func(file string) bool { return strings.HasSuffix(file, scenario.RecordingSuffix) && !used[file] })
		orphans = append(orphans, unused...)
	}
	if orphans = slices.Compact(slices.Sorted(slices.Values(orphans))); len(orphans) == 0 {
		return nil
	}
	return failOrNote(c, strict, exitcode.New(exitcode.Validation, "recording_unused", "No scenario or case was found for %s.",
		strings.Join(orphans[:min(len(orphans), 10)], ", ")).
		WithHint("Name its scenario NAME.test.yaml, beside it, or delete the recording.").WithDetails(orphans))
}

func failOrNote(c *command.Call, strict bool, fault *exitcode.Error) error {
	if strict {
		return fault
	}
	c.Notice(command.Notice{Reason: fault.Reason, Message: fault.Message, Hint: fault.Hint + " --strict makes this a failure."})
	return nil
}
