package history

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// Result returns what a completed run was given, and what it answered.
func (s Service) Result(ctx context.Context, who api.Principal, ref api.RecordRef) (api.Result, error) {
	record, err := s.Stores.Runs.Get(ctx, who, ref)
	switch {
	case err != nil:
		return api.Result{}, err
	case record.Error != nil && record.Reason == api.ReasonInterrupted:
		return api.Result{}, exitcode.New(exitcode.NotFound, "no_result", "The run has no result yet: %s", record.Error.Message).
			WithHint("%s", record.Error.Hint)
	case record.Error != nil:
		return api.Result{}, exitcode.New(exitcode.NotFound, "no_result",
			"The run is %s, so it has no result: %s", record.Status, record.Error.Message).
			WithHint("fruxon agents executions trace %s %s shows how far it got.", ref.Agent, ref.Record)
	case record.Status != api.Completed:
		return api.Result{}, exitcode.New(exitcode.Conflict, "run_unfinished", "The run is %s, so it has no result yet.", record.Status).
			WithHint("fruxon agents executions wait %s %s follows it.", ref.Agent, ref.Record).AsRetryable()
	}
	run, err := s.reader(who).Run(ctx, record.ID)
	if err != nil {
		return api.Result{}, err
	}
	var done api.RunResult
	if err := s.Stores.Runs.LastFrame(ctx, who.Workspace, record.ID, &done); err != nil {
		return api.Result{}, err
	}
	result := api.Result{
		AgentExecutionRecordID: record.ID, AgentID: record.AgentID, AgentRevision: record.AgentRevision, CreatedAt: *record.EndTime,
		Parameters: run.ShownParameters(), Result: api.Value{StrValue: done.Response},
	}
	if run.Body.Definition.OutputContract.WantsJSON() && json.Valid([]byte(done.Response)) {
		result.Result.JSONValue = json.RawMessage(done.Response)
	}
	return result, nil
}
