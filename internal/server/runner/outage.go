package runner

import (
	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

func isOutage(err error) bool { return exitcode.HasReason(err, db.ReasonUnavailable) }

// orUnfinished tells a caller who could not wait out an outage of the database that the run has not failed.
// It waits where it is or, if nobody has taken it yet, is found as stale.
func (r *Run) orUnfinished(err error) error {
	if !isOutage(err) {
		return err
	}
	return unfinished(r.Record(), nil, "The run %s has not failed, and goes on once the database is back.")
}

// inDoubt is the failure of a start whose commit was not answered.
func inDoubt(record api.Record, err error) error {
	return unfinished(record, err, "The run %s may have been recorded, and then goes on once the database is back.")
}

func unfinished(record api.Record, cause error, fate string) error {
	run := &api.Unfinished{ExecutionRecordID: record.ID, SessionID: record.SessionID, Cause: cause}
	return exitcode.New(exitcode.Server, db.ReasonUnavailable, "The server's database does not answer. "+fate, record.ID).
		WithHint("Do not start another run. fruxon agents executions wait %s %s follows this one, as does a repeat with the same Idempotency-Key.",
			record.AgentID, record.ID).
		WithDetails(run).WithCause(run).AsRetryable()
}
