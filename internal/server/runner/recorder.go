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
// its frames and the new tally, and only then shown to the live reader. A replay,
// which changes nothing, shows its entries first and commits several at once.
type recorder struct {
	run     *run
	lease   *runs.Lease
	live    *feed
	stop    context.CancelCauseFunc
	secrets *masker
	ended   chan struct{}

	writing sync.Mutex // Held through a commit, so that frames are stored in order.
	frames  *framer
	tally   api.Tally
	held    []any // A replay's entries, which wait with its text.
	wrote   bool  // A call that may write has been made.

	pending  sync.Mutex // Never held through a commit, so that text flows meanwhile.
	unstored eventBuffer
}

func newRecorder(r *run, live *feed, stop context.CancelCauseFunc) *recorder {
	record := &recorder{
		run: r, lease: r.lease, live: live, stop: stop, ended: make(chan struct{}), tally: r.lease.Record.Tally,
		secrets: newMasker(r.body, r.input.Parameters), frames: newFramer(r.body, r.journal), wrote: slices.ContainsFunc(r.journal, mayHaveWritten),
	}
	record.tally.MissingTools, record.tally.WaitingFor = nil, nil // A resumed run looks for its tools afresh.
	go record.keepAlive()
	return record
}

// keepAlive stores waiting text and renews the lease until the run ends.
func (r *recorder) keepAlive() {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for renewed := time.Now(); ; {
		select {
		case <-r.ended:
			return
		case <-ticker.C:
		}
		err := r.flush()
		if err == nil && time.Since(renewed) >= renewEvery {
			var asked bool
			if asked, err = r.lease.Renew(context.Background()); asked {
				err = exitcode.Cancelled()
			}
			renewed = time.Now()
		}
		if err != nil {
			r.stop(err)
		}
	}
}

func (r *recorder) flush() error {
	r.writing.Lock()
	defer r.writing.Unlock()
	waiting := r.takeUnstored()
	if len(waiting) == 0 && r.held == nil {
		return nil
	}
	return r.store(context.Background(), runs.Step{Frames: waiting})
}

func (r *recorder) store(ctx context.Context, step runs.Step) error {
	step.Entries, step.Tally = append(r.held, step.Entries...), r.tally
	if err := r.lease.Append(ctx, step); err != nil {
		return err
	}
	r.held = nil
	r.run.runner.news.tell(r.lease.Record.ID)
	return nil
}

func (r *recorder) takeUnstored() []api.Event {
	r.pending.Lock()
	defer r.pending.Unlock()
	return r.unstored.take()
}

// Text implements engine.Sink.
func (r *recorder) Text(delta string) { r.say(r.secrets.stream(delta)) }

func (r *recorder) say(text string) {
	r.pending.Lock()
	defer r.pending.Unlock()
	r.unstored.addText(text)
	r.live.text(text)
}

// Retrying implements engine.Sink.
func (r *recorder) Retrying(cause *exitcode.Error, wait time.Duration) {
	r.status(api.StatusEvent{Status: "retrying", Reason: cause.Reason, Message: fmt.Sprintf("%s Trying again in %s.", cause.Message, wait.Round(time.Millisecond))})
}

func (r *recorder) status(status api.StatusEvent) { r.show(r.secrets.event(status)) }

func (r *recorder) show(events ...api.Event) {
	r.pending.Lock()
	defer r.pending.Unlock()
	r.unstored.add(events...)
	r.live.add(events...)
}

// missing reports a declared tool that the run goes without.
func (r *recorder) missing(tool string, cause *exitcode.Error) {
	r.writing.Lock()
	r.tally.MissingTools = appendNew(r.tally.MissingTools, tool)
	r.writing.Unlock()
	r.status(api.StatusEvent{Status: "tool_missing", Tool: tool, Reason: cause.Reason, Message: cause.Message, Hint: cause.Hint})
}

// Append implements engine.Journal.
func (r *recorder) Append(ctx context.Context, entry engine.Entry) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.tally = count(r.tally, entry)
	if r.run.input.changesNothing() {
		r.hold(entry)
		return nil
	}
	r.wrote = r.wrote || mayHaveWritten(entry)
	step := runs.Step{Entries: []any{entry}, Durable: entry.Intent != nil && (entry.Intent.MayWrite || entry.Intent.Approved)}
	if entry.Turn != nil && entry.Turn.Cost.TotalCost > 0 {
		step.Also = func(tx db.Querier) error {
			return budgets.Spend(ctx, tx, r.run.who.Workspace, r.lease.Record.AgentID, r.lease.Record.Origin, entry.Turn.Cost.TotalCost)
		}
	}
	return r.commit(ctx, step, r.frames.of(entry))
}

// mayHaveWritten counts a consult too, as the advisor has tools of its own.
func mayHaveWritten(entry engine.Entry) bool {
	call := entry.Intent
	return call != nil && (call.MayWrite || call.Approved || call.Function.Tool == builtIn && call.Function.Name == askName)
}

// hold leaves an entry to the next commit, as a step that is lost can be replayed again.
func (r *recorder) hold(entry engine.Entry) {
	r.held = append(r.held, entry)
	r.show(r.events(r.frames.of(entry))...)
}

func (r *recorder) commit(ctx context.Context, step runs.Step, frames []api.EventData) error {
	events := r.events(frames)
	step.Frames = append(r.takeUnstored(), events...)
	if err := r.store(ctx, step); err != nil {
		return err
	}
	r.live.add(events...)
	return nil
}

// events masks frames, and first lets out the text that comes before them.
func (r *recorder) events(frames []api.EventData) []api.Event {
	r.say(r.secrets.held())
	events := make([]api.Event, len(frames))
	for i, frame := range frames {
		events[i] = r.secrets.event(frame)
	}
	return events
}
