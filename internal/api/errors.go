package api

import (
	"fmt"
	"time"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// NotDeployed is the failure of work that needs a revision, on an agent with none.
func NotDeployed(agent string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "not_deployed", "The agent %s has no deployed revision yet.", agent).
		WithHint("Create one with fruxon agents revisions create %s --file FILE.", agent)
}

// NothingToRun is the failure of work that needs a body, on an agent with none.
func NothingToRun(agent string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "no_body", "The agent %s has neither a draft nor a revision.", agent).
		WithHint("Give it a body with fruxon agents draft push %s --file FILE.", agent)
}

// StaleDraft is the failure of a change to a draft that has moved. Version 0 is no draft.
func StaleDraft(agent string, seen, current int) *exitcode.Error {
	state := func(version int) string {
		if version == 0 {
			return "no draft"
		}
		return fmt.Sprint("version ", version)
	}
	return exitcode.New(exitcode.Conflict, "stale_draft", "The draft of %s has changed: you last saw %s, and the workspace has %s.", agent, state(seen), state(current)).
		WithHint("Your file is untouched. See the difference with fruxon agents draft diff %[1]s, merge it into your file, then fruxon agents draft push %[1]s --if-match %d.", agent, current)
}

// TimedOut is the failure of a run that reached its time limit.
func TimedOut(limit time.Duration) *exitcode.Error {
	return exitcode.New(exitcode.Server, "timeout", "The run was stopped after %s.", limit).
		WithHint("Raise --timeout. Its tools may have run, so look at its trace before you repeat it.")
}

// UndeclaredSlot is the error for binding a slot that is none of declared.
func UndeclaredSlot(agent, slot string, declared []string) error {
	return exitcode.New(exitcode.NotFound, "slot_not_found", "The agent %s declares no slot %q.", agent, slot).
		WithHint("%sAdd it to the body's slots, and push or apply that first.", suggest.Sentence(slot, declared))
}
