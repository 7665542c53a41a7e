package runner

import (
	"context"
	"slices"

	"fruxon/internal/api"
)

// Repeatable reports whether a run has failed for a reason that may pass, and a new one would repeat none of its writes.
func (r *Runner) Repeatable(ctx context.Context, who api.Principal, ref api.RecordRef) (bool, error) {
	record, err := r.Runs.Get(ctx, who, ref)
	if err != nil || record.Status != api.Failed || record.Error == nil || !record.Error.Retryable {
		return false, err
	}
	// Whoever ended the run of a dead owner did not know what it had called.
	journal, err := r.reader(who.Workspace).Journal(ctx, record.ID)
	return err == nil && !slices.ContainsFunc(journal, mayHaveWritten), err
}
