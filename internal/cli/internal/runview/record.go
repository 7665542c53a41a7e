package runview

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
)

// Resolve finds the run that a user's word stands for: an id, the start of one, or last. Every command that takes a record id asks here.
func Resolve(c *command.Call, agent, word string) (api.RecordRef, error) {
	const wholeID = 36
	ref := api.RecordRef{Agent: agent, Record: word}
	isPrefix := word != "" && len(word) < wholeID && strings.Trim(word, "0123456789abcdefABCDEF-") == ""
	if !isPrefix && word != api.LastRun {
		return ref, nil
	}
	workspace, err := c.Client()
	if err != nil {
		return ref, err
	}
	// The hosted service's ids need not be as long as ours, so there the word may be a whole one.
	hosted, err := workspace.Hosted(c.Ctx)
	if err != nil || hosted && isPrefix {
		return ref, err
	}
	found, err := command.Do(c, api.ResolveRecord, ref)
	return api.RecordRef(found), err
}
