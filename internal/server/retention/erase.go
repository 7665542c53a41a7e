package retention

import (
	"cmp"
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/sandboxes"
)

// Erase deletes an end user's runs, with their topics and attachments, and every agent's notes about them.
func (s Service) Erase(ctx context.Context, who api.Principal, request api.Payload[api.EndUser]) (api.Erasure, error) {
	person := request.Body
	person.StartedBy = cmp.Or(person.StartedBy, who.User)
	erasure := api.Erasure{EndUser: person, Remains: remains()}
	if person.UserID == "" {
		return erasure, exitcode.New(exitcode.Validation, "invalid_user_id", "No end user is named.").WithHint("Give the userId of their runs.")
	}
	if err := cmp.Or(lint.UserID(person.UserID), lint.UserID(person.StartedBy), s.Door.MayErase(who, person.StartedBy)); err != nil {
		return erasure, err
	}
	chosen := runs.Selection{EndUser: person}
	for after, more := "", true; more; more = after != "" {
		removal, next, err := s.removePage(ctx, who, chosen, after, false)
		if err != nil {
			return erasure, err
		}
		erasure.DeletedRuns, after = erasure.DeletedRuns+removal.DeletedCount, next
	}
	const mostNamed = 20
	left, err := s.Stores.Runs.Select(ctx, who, chosen, "", mostNamed)
	if err != nil {
		return erasure, err
	}
	if err := cmp.Or(sandboxes.DeleteForks(ctx, s.Stores.DB, who.Workspace, person), s.Stores.Attachments.Sweep(ctx, who.Workspace)); err != nil {
		return erasure, err
	}
	// Last, as it also empties SQLite's log of all the above.
	if erasure.DeletedMemories, err = s.Stores.Memories.ForgetEndUser(ctx, who.Workspace, person); err != nil || len(left) == 0 {
		return erasure, err
	}
	return erasure, stillOpen(left)
}

func stillOpen(left []api.Record) error {
	var keys []api.RecordKey
	for _, run := range left {
		key := api.RecordKey{Agent: run.AgentID, Record: run.ID}
		if isOpen(run) {
			keys = slices.Insert(keys, 0, key)
		} else {
			keys = append(keys, key) // It stays with one that is open.
		}
	}
	return exitcode.New(exitcode.Conflict, "run_open", "Some of this end user's runs are open, and were kept. The rest is erased.").
		WithHint("Stop each, as with fruxon agents executions cancel %s %s, and erase again.", keys[0].Agent, keys[0].Record).WithDetails(keys)
}

func remains() []string {
	return []string{
		"The approvals audit log, with the arguments of calls that waited for a person.",
		"Datasets, evaluations, scenarios and other users' forks that were made from their runs.",
		"The database's free space, logs and backups.",
		"Whatever the model's provider, tools and collectors of traces were sent.",
	}
}
