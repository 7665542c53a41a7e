package execution

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// Outcome is where a run stands.
type Outcome struct {
	api.RunResult
	Record api.Record
}

// Outcome looks a run up, and starts nothing.
func (s Service) Outcome(ctx context.Context, who api.Principal, ref api.RecordRef) (Outcome, error) {
	record, err := s.Stores.Runs.Get(ctx, who, ref)
	if err != nil {
		return Outcome{}, err
	}
	if err := s.Door.MayReadOutcome(who, record.StartedBy); err != nil {
		return Outcome{}, err
	}
	result := api.RunResult{ExecutionRecordID: record.ID, SessionID: record.SessionID, Trace: api.RunTotal{Tally: record.Tally}}
	switch record.Status {
	case api.InProgress:
		result.Status = api.RunInProgress
	case api.Completed, api.Waiting:
		err = s.Stores.Runs.LastFrame(ctx, who.Workspace, record.ID, &result)
		if result.Status != api.RunCompleted && result.Status != api.RunPaused { // It was answered a moment ago.
			result.Status = api.RunInProgress
		}
	default:
		result.Status = api.RunFailed
	}
	return Outcome{result, record}, err
}

// Handle names a run in one word, for protocols that have room for no more.
func Handle(ref api.RecordRef) string { return ref.Agent + "-" + ref.Record }

// ParseHandle is the reverse of Handle.
func ParseHandle(handle string) (api.RecordRef, error) {
	at := len(handle) - len(uuid.Nil.String())
	if at < 2 || handle[at-1] != '-' || uuid.Validate(handle[at:]) != nil {
		return api.RecordRef{}, exitcode.New(exitcode.NotFound, "record_not_found", "%.100q names no run.", handle).
			WithHint("Pass the id as an earlier answer gave it.")
	}
	return api.RecordRef{Agent: handle[:at-1], Record: handle[at:]}, nil
}

// Unfinished says in plain words why a run that is paused or under way has no reply yet.
func Unfinished(result api.RunResult) string {
	waiting := result.Trace.WaitingFor
	switch {
	case result.Status != api.RunPaused:
		return "This is not done yet: the agent is still at work."
	case waiting == nil || waiting.Gate == nil:
		return "This is not done yet: the agent is waiting for a person."
	case waiting.Gate.Kind == api.ApprovalGate:
		return fmt.Sprintf("This is not done yet: a person must approve the call of %s (request %s).", waiting.Gate.ToolKey, waiting.Gate.ID)
	}
	return fmt.Sprintf("This is not done yet: the agent is waiting for an answer from %s (request %s).", waiting.Gate.Advisor, waiting.Gate.ID)
}
