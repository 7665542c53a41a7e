package runner

import (
	"cmp"
	"context"

	"fruxon/internal/api"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/metrics"
	"fruxon/internal/server/spans"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// observer passes what a run has stored to its spans and to the server's metrics. Either may be nil.
type observer struct {
	spans     *spans.Stretch
	metrics   *metrics.Stretch
	storedAny bool
	ending    *runs.End
}

func (r *Run) observe() (o observer) {
	traced := r.runner.Spans.On()
	if !traced && r.runner.Metrics == nil {
		return o
	}
	resumed, began := len(r.Journal) > 0 || r.lease.Begun, db.Now()
	if !resumed {
		began = r.Record().StartTime
	}
	if traced {
		o.spans = r.beginSpans(resumed, began)
	}
	if r.runner.Metrics != nil {
		o.metrics = r.runner.Metrics.Begin(r.Who.Workspace, r.Record(), began)
	}
	return o
}

func (r *Run) beginSpans(resumed bool, began int64) *spans.Stretch {
	run := spans.Run{Run: r.Run, Record: r.Record(), Workspace: r.Who.Workspace, Resumed: resumed, Began: began}
	stretch := r.runner.Spans.Begin(run)
	if stretch != nil {
		stretch.Recall(r.Journal)
	}
	return stretch
}

// working marks the end of the run's wait for its turn.
func (o *observer) working() {
	if o.metrics != nil {
		o.metrics.Work(db.Now())
	}
}

// callContext makes a call's span the parent of what the call does.
func (o *observer) callContext(ctx context.Context, callID string) context.Context {
	if o.spans == nil {
		return ctx
	}
	return tracecontext.With(ctx, o.spans.ParentFor(callID))
}

func (o *observer) stored(step runs.Step) {
	o.storedAny, o.ending = true, cmp.Or(step.End, o.ending)
	if o.spans == nil && o.metrics == nil {
		return
	}
	for _, stored := range step.Entries {
		entry, _ := stored.(engine.Entry)
		if o.spans != nil {
			o.spans.Stored(entry)
		}
		if o.metrics != nil {
			o.metrics.Stored(entry)
		}
	}
	// Now, so that whoever hears of the end finds it counted.
	if step.End != nil && o.metrics != nil {
		o.metrics.End(step.End.Time, step.End.Status)
		o.metrics = nil
	}
}

// endObserving closes the stretch, also if the run is left to another process.
func (r *recorder) endObserving(reply string) {
	r.writing.Lock()
	defer r.writing.Unlock()
	o := r.observer
	r.observer = observer{}
	end := cmp.Or(o.ending, &runs.End{Status: api.InProgress, Time: db.Now()})
	// With nothing stored, whoever takes the run next begins it anew, under the same span.
	if o.spans != nil && o.storedAny {
		o.spans.End(end.Time, end.Status, reply, end.Error)
	}
	if o.metrics != nil {
		o.metrics.End(end.Time, end.Status)
	}
}

// observeAbandoned tells of the end of a paused run that did not go on.
func (r *Runner) observeAbandoned(ctx context.Context, lease *runs.Lease, status api.RunStatus, failure *exitcode.Error) {
	if r.Metrics != nil {
		r.Metrics.Abandoned(lease.Ticket().Workspace, lease.Record, status)
	}
	if !r.Spans.On() {
		return
	}
	if stretch := r.load(ctx, lease).beginSpans(true, db.Now()); stretch != nil {
		stretch.End(db.Now(), status, "", failure)
	}
}
