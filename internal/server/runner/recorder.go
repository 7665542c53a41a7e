package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/runner/media"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/attachments"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

const (
	// flushEvery is how far the stored text may lag behind the live stream.
	flushEvery = 100 * time.Millisecond
	// renewEvery is also how soon a run hears that it should stop.
	renewEvery = 500 * time.Millisecond
)

// recorder is a run's journal and sink. Each entry is committed together with
// its frames and the new tally, and only then shown to the live reader,
// except for those that it may hold.
type recorder struct {
	*frames.Output
	run *Run

	writing sync.Mutex // Held through a commit, so that frames are stored in order.
	framer  *frames.Framer
	usage   usage
	held    heldEntries
	wrote   bool // A call that may write has been made.

	observer observer
}

func newRecorder(run *Run, live *frames.Feed) *recorder {
	tally := run.Record().Tally
	tally.MissingTools, tally.WaitingFor = nil, nil // A resumed run looks for its tools afresh.
	return &recorder{
		Output: frames.NewOutput(live, run.Masker()), run: run, framer: frames.NewFramer(run.Body, run.Masker(), run.Journal),
		usage: usage{Tally: tally}, wrote: slices.ContainsFunc(run.Journal, mayHaveWritten),
	}
}

// keepAlive stores waiting text and renews the lease until it is told to end. It stops a run that has lost it, or is asked to.
func (r *recorder) keepAlive(stopRun context.CancelCauseFunc) (end func()) {
	ended := make(chan struct{})
	go func() {
		ticker := time.NewTicker(flushEvery)
		defer ticker.Stop()
		for renewed := time.Now(); ; {
			select {
			case <-ended:
				return
			case <-ticker.C:
			}
			err := exitcode.Catch(r.flush)
			if err == nil && time.Since(renewed) >= renewEvery {
				err = r.renew()
				renewed = time.Now()
			}
			if err != nil {
				stopRun(err)
			}
		}
	}()
	return func() { close(ended) }
}

func (r *recorder) renew() error {
	askedToStop, err := r.run.lease.Renew(context.Background())
	if askedToStop {
		return exitcode.Cancelled()
	}
	return err
}

func (r *recorder) flush() error {
	r.writing.Lock()
	defer r.writing.Unlock()
	waiting := r.TakeUnstored()
	if len(waiting) == 0 && r.held.entries == nil {
		return nil
	}
	return r.store(context.Background(), runs.Step{Frames: waiting})
}

func (r *recorder) used() usage {
	r.writing.Lock()
	defer r.writing.Unlock()
	return r.usage
}

func (r *recorder) status(status api.StatusEvent) { r.Show(r.Mask(status)) }

// Retrying implements engine.Sink.
func (r *recorder) Retrying(cause *exitcode.Error, wait time.Duration) {
	message := fmt.Sprintf("%s Trying again in %s.", cause.Message, wait.Round(time.Millisecond))
	r.status(api.StatusEvent{Status: "retrying", Reason: cause.Reason, Message: message})
}

func (r *recorder) missing(tool MissingTool) {
	r.writing.Lock()
	if !slices.Contains(r.usage.MissingTools, tool.Name) {
		r.usage.MissingTools = append(r.usage.MissingTools, tool.Name)
	}
	r.writing.Unlock()
	cause := tool.Cause
	r.status(api.StatusEvent{Status: "tool_missing", Tool: tool.Name, Reason: cause.Reason, Message: cause.Message, Hint: cause.Hint})
}

// Append implements engine.Journal.
func (r *recorder) Append(ctx context.Context, entry engine.Entry) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.count(entry)
	if r.mayHold(entry) {
		r.hold(entry)
		return nil
	}
	r.wrote = r.wrote || mayHaveWritten(entry)
	kept, images := media.Split(entry)
	step := runs.Step{Entries: []any{kept}, Durable: entry.Intent != nil && (entry.Intent.MayWrite || entry.Intent.Approved)}
	if reserved := r.run.reserved; reserved != nil || entry.Spent().Cost.TotalCost > 0 {
		r.run.reserved = nil
		step.Also = func(tx db.Querier) error { return r.spend(ctx, tx, entry, reserved) }
		defer reserved.StopRenewing()
	} else if len(images) > 0 {
		step.Also = func(tx db.Querier) error {
			return attachments.Keep(ctx, tx, r.run.Who.Workspace, r.run.Record().ID, images)
		}
	}
	return r.commit(ctx, step, r.framer.Of(entry))
}

func (r *recorder) count(entry engine.Entry) {
	r.usage.Tally = frames.Count(r.usage.Tally, entry)
	if turn := entry.Turn; turn != nil && turn.Usage.InputTokens == 0 && turn.Provider != api.ScriptedProvider {
		r.usage.uncounted = true
	}
	if asks(entry) {
		r.usage.AdvisorRuns = append(r.usage.AdvisorRuns, saved.AdvisorRunID(r.run.Record().ID, entry.Intent.CallID))
	}
}

func (r *recorder) spend(ctx context.Context, tx db.Querier, entry engine.Entry, reserved *budgets.Reservation) error {
	cost := entry.Spent().Cost.TotalCost
	if err := reserved.Settle(ctx, tx); err != nil || cost == 0 && entry.Turn == nil {
		return err
	}
	return r.charge(ctx, tx, cost)
}

func (r *recorder) charge(ctx context.Context, tx db.Querier, cost float64) error {
	record := r.run.Record()
	for _, origin := range r.run.Input.Rights.Budgets(record.Origin) {
		if err := budgets.Spend(ctx, tx, r.run.Who.Workspace, record.AgentID, origin, cost); err != nil {
			return err
		}
	}
	return nil
}

func asks(entry engine.Entry) bool {
	return entry.Intent != nil && entry.Intent.Function.Tool == api.BuiltInTools && entry.Intent.Function.Name == api.Ask
}

// mayHaveWritten counts a consult too, as the advisor has tools of its own, and a change of memory, as a new run may choose another title.
func mayHaveWritten(entry engine.Entry) bool {
	intent := entry.Intent
	if intent == nil {
		return false
	}
	builtInWrite := intent.Function.Tool == api.BuiltInTools && slices.Contains(api.BuiltInWrites(), intent.Function.Name)
	return intent.MayWrite || intent.Approved || builtInWrite || asks(entry)
}

func (r *recorder) commit(ctx context.Context, step runs.Step, data []api.EventData) error {
	events := r.AfterText(data)
	step.Frames = append(r.TakeUnstored(), events...)
	if err := r.store(ctx, step); err != nil {
		return err
	}
	r.ShowStored(events...)
	return nil
}

func (r *recorder) store(ctx context.Context, step runs.Step) error {
	step = r.withHeld(ctx, step)
	step.Tally = r.usage.Tally
	if err := r.run.lease.Append(ctx, step); err != nil {
		return err
	}
	r.held = heldEntries{}
	r.observer.stored(step)
	if r.run.witness != nil {
		r.run.witness(r.run.Record(), step)
	}
	r.run.runner.news.tell(r.run.Record().ID)
	if step.End != nil {
		r.run.runner.news.tell(endOf(r.run.Record().ID))
	}
	return nil
}
