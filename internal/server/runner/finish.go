package runner

import (
	"context"
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/gates"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
)

// finish ends or pauses the run, and returns the lease of any run that was
// waiting on it. An outcome that cannot be stored is reported as that failure.
func (r *recorder) finish(reply engine.Reply, failure error) (parent *runs.Lease) {
	r.writing.Lock()
	defer r.writing.Unlock()
	ctx := context.Background()
	unstored := exitcode.Catch(func() (err error) {
		parent, err = r.storeOutcome(ctx, reply, failure)
		return err
	})
	if unstored != nil {
		r.run.lease.Drop(unstored)
		r.ShowStored(r.Mask(api.NewErrorEvent(r.explain(unstored))))
		return nil
	}
	if gate := r.ownGate(); gate != nil {
		// The request is listed whether or not its announcement arrives.
		_ = exitcode.Catch(func() error {
			r.run.world.Announce(ctx, r.run, *gate)
			return nil
		})
	}
	return parent
}

// ownGate is the question at which the run has paused, unless that is an advisor's.
func (r *recorder) ownGate() *api.Gate {
	if waiting := r.usage.WaitingFor; waiting != nil && waiting.Subtask == nil {
		return waiting.Gate
	}
	return nil
}

func (r *recorder) storeOutcome(ctx context.Context, reply engine.Reply, failure error) (parent *runs.Lease, err error) {
	step, closing := r.outcome(reply, failure)
	data := []api.EventData{closing}
	if failure == nil || r.framer.Turns() > 0 {
		data = []api.EventData{api.UsageEvent(r.usage.Usage), closing}
	}
	workspace := r.run.Who.Workspace
	step.Also = func(tx db.Querier) (err error) {
		if gate := r.ownGate(); gate != nil {
			err = gates.Open(ctx, tx, workspace, *gate)
		} else if step.End.Status != api.Waiting {
			err = r.noteEnd(ctx, tx, step.End.Status == api.Completed, reply.Text)
		}
		if err != nil {
			return err
		}
		// A parent is woken by a pause too, so that it names the question that is open now.
		parent, err = r.run.runner.wakeParent(ctx, tx, workspace, r.run.Record())
		return err
	}
	err = r.commit(ctx, step, data)
	return parent, err
}

func (r *recorder) outcome(reply engine.Reply, failure error) (runs.Step, api.EventData) {
	record, end := r.run.Record(), &runs.End{Status: api.Completed, Time: db.Now()}
	step := runs.Step{End: end}
	r.usage.Truncated = reply.Truncated
	if failure != nil {
		end.Error = redact.Value(r.run.Masker(), r.explain(failure))
		end.Status = r.failedStatus(end.Error)
		return step, api.NewErrorEvent(end.Error)
	}
	result := api.RunResult{Response: reply.Text, SessionID: record.SessionID, ExecutionRecordID: record.ID, Status: api.RunCompleted, EndTime: end.Time}
	if reply.Gate != nil {
		waiting := r.run.waitingFor(*reply.Gate)
		step.Entries = []any{engine.Entry{At: end.Time, Gate: reply.Gate}}
		end.Status, r.usage.WaitingFor, result.Status = api.Waiting, &waiting, api.RunPaused
		if waiting.Gate.Kind == api.ApprovalGate {
			result.HumanApprovalRequestID = waiting.Gate.ID
		}
	} else if r.run.Body.Definition.OutputContract.WantsJSON() {
		result.Output = json.RawMessage(reply.Text)
	}
	result.Trace = api.RunTotal{AgentID: record.AgentID, AgentRevision: record.AgentRevision, Duration: end.Time - record.StartTime, Tally: r.usage.Tally}
	return step, result
}

func (r *recorder) failedStatus(failure *exitcode.Error) api.RunStatus {
	switch {
	case failure.Reason == exitcode.ReasonCancelled:
		return api.Cancelled
	case failure.Reason == api.ReasonBudgetExceeded && r.framer.Turns() == 0:
		return api.Rejected
	}
	return api.Failed
}

// explain leads to resume where a new run would repeat this one's writes.
func (r *recorder) explain(err error) *exitcode.Error {
	failure, record := *exitcode.From(err), r.run.Record()
	resume := fmt.Sprintf("fruxon agents executions resume %s %s goes on from where it stopped.", record.AgentID, record.ID)
	if failure.Reason == db.ReasonUnwritable {
		failure.Hint += " Then " + resume
	} else if failure.Retryable && r.wrote {
		failure.Hint = "A new run would repeat the calls that this one made. " + resume
	}
	failure.Retryable = failure.Retryable && !r.wrote
	return &failure
}

// noteEnd keeps the reply, if there is one, in the run's topic and test chat.
func (r *recorder) noteEnd(ctx context.Context, tx db.Querier, replied bool, text string) error {
	who, record, replies := r.run.Who, r.run.Record(), 0
	if replied {
		replies = 1
		if err := topics.Say(ctx, tx, who, record, "assistant", r.run.Masker().Text(text)); err != nil {
			return err
		}
	}
	if record.UserID != "" {
		return nil // A test chat with the same id is not this end user's.
	}
	return chats.End(ctx, tx, who, record.AgentID, record.SessionID, replies)
}
