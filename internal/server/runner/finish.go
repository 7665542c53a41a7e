package runner

import (
	"context"
	"fmt"

	"fruxon/internal/api"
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
func (r *recorder) finish(reply engine.Reply, err error) (parent *runs.Lease) {
	close(r.ended)
	r.writing.Lock()
	defer r.writing.Unlock()
	ctx, record := withWorkspace(context.Background(), r.run.who), r.lease.Record
	step, closing := r.outcome(reply, err)
	frames := []api.EventData{closing}
	if err == nil || r.frames.turns > 0 {
		frames = []api.EventData{api.UsageEvent(r.tally.Usage), closing}
	}
	waiting := r.tally.WaitingFor
	asks := waiting != nil && waiting.Subtask == nil
	step.Also = func(tx db.Querier) (err error) {
		if asks {
			err = gates.Open(ctx, tx, r.run.who.Workspace, *waiting.Gate)
		} else if waiting == nil {
			err = r.noteEnd(ctx, tx, step.End.Status == api.Completed, reply.Text)
		}
		// A parent is woken by a pause too, so that it names the question that is open now.
		if err == nil {
			parent, err = r.run.runner.wakeParent(ctx, tx, r.run.who.Workspace, record)
		}
		return err
	}
	if unstored := r.commit(ctx, step, frames); unstored != nil {
		r.lease.Drop(unstored)
		r.live.add(api.NewEvent(api.NewErrorEvent(r.failure(unstored))))
		return nil
	}
	if asks && r.run.input.Sandbox == nil {
		r.run.announce(ctx, *waiting.Gate)
	}
	return parent
}

// failure leads to resume where a new run would repeat this one's writes.
func (r *recorder) failure(err error) *exitcode.Error {
	failure := *exitcode.From(err)
	resume := fmt.Sprintf("fruxon agents executions resume %s %s goes on from where it stopped.", r.lease.Record.AgentID, r.lease.Record.ID)
	if failure.Reason == db.ReasonUnwritable {
		failure.Hint += " Then " + resume
	} else if failure.Retryable && r.wrote {
		failure.Hint = "A new run would repeat the calls that this one made. " + resume
	}
	failure.Retryable = failure.Retryable && !r.wrote
	return &failure
}

func (r *recorder) outcome(reply engine.Reply, err error) (runs.Step, api.EventData) {
	record := r.lease.Record
	step := runs.Step{End: &runs.End{Status: api.Completed, Time: db.Now()}}
	result := api.RunResult{Response: reply.Text, SessionID: record.SessionID, ExecutionRecordID: record.ID, Status: api.RunCompleted, EndTime: step.End.Time}
	r.tally.Truncated = reply.Truncated
	if err != nil {
		step.End.Status, step.End.Error = api.Failed, r.secrets.failure(r.failure(err))
		if step.End.Error.Reason == exitcode.Cancelled().Reason {
			step.End.Status = api.Cancelled
		} else if step.End.Error.Reason == budgetExceeded && r.frames.turns == 0 {
			step.End.Status = api.Rejected
		}
		return step, api.NewErrorEvent(step.End.Error)
	}
	if reply.Gate != nil {
		waiting := r.run.waitingFor(*reply.Gate, r.secrets)
		step.Entries = []any{engine.Entry{At: step.End.Time, Gate: reply.Gate}}
		step.End.Status, r.tally.WaitingFor, result.Status = api.Waiting, &waiting, api.RunPaused
		if waiting.Gate.Kind == api.ApprovalGate {
			result.HumanApprovalRequestID = waiting.Gate.ID
		}
	}
	result.Trace = api.RunTotal{AgentID: record.AgentID, AgentRevision: record.AgentRevision, Duration: step.End.Time - record.StartTime, Tally: r.tally}
	return step, result
}

// noteEnd keeps the reply, if there is one, in the run's topic and test chat.
func (r *recorder) noteEnd(ctx context.Context, tx db.Querier, replied bool, text string) error {
	who, record, replies := r.run.who, r.lease.Record, 0
	if replied {
		replies = 1
		if err := topics.Say(ctx, tx, who, record, "assistant", r.secrets.replacer.Replace(text)); err != nil {
			return err
		}
	}
	return chats.End(ctx, tx, who, record.AgentID, record.SessionID, replies)
}
