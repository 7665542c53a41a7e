package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// queueRetryAfter is the wait that a full queue asks for.
const queueRetryAfter = 5 * time.Second

// Capacity is how much one process takes on. Zero is no limit.
type Capacity struct {
	Runs    int // That run at once.
	Servers int // The tool servers that those runs may declare between them.
	Queued  int // Runs that wait for a place.
}

// Load is what a process has taken on. An advisor works in the place of the run that asked it, and is not counted.
type Load struct{ Running, Queued int }

// Load reports how many runs this process runs now, and how many wait for a place.
func (r *Runner) Load() Load {
	r.queue.mutex.Lock()
	defer r.queue.mutex.Unlock()
	return Load{Running: r.queue.running, Queued: len(r.queue.waiting)}
}

// queue gives out places in the order of arrival, except that a run with no tool servers need not wait for those with.
type queue struct {
	most Capacity

	mutex            sync.Mutex
	running, servers int
	expected         int // Runs that were let in, and have yet to ask for a place.
	waiting          []*place
}

type place struct {
	servers int
	given   chan struct{}
}

// expect refuses a new run if the queue is full, and otherwise counts it until arrived is called.
func (q *queue) expect() (arrived func(), err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	taken := q.running + len(q.waiting) + q.expected
	if q.most.Runs > 0 && (len(q.waiting) >= q.most.Queued || taken-q.most.Runs >= q.most.Queued) {
		full := exitcode.New(exitcode.Server, api.ReasonQueueFull, "The server is busy, and its queue is full. No run was started.").
			WithHint("Try again shortly. Its operator can raise --max-runs or --max-queued.").AsRetryable()
		full.RetryAfter = queueRetryAfter
		return nil, full
	}
	q.expected++
	return sync.OnceFunc(func() { q.change(func() { q.expected-- }) }), nil
}

// join asks for a place. Whether or not it is given, leave must follow.
func (q *queue) join(servers int) *place {
	asked := &place{servers: servers, given: make(chan struct{})}
	q.change(func() { q.waiting = append(q.waiting, asked) })
	return asked
}

func (q *queue) leave(held *place) {
	q.change(func() {
		if at := slices.Index(q.waiting, held); at >= 0 {
			q.waiting = slices.Delete(q.waiting, at, at+1)
			return
		}
		q.running--
		q.servers -= held.servers
	})
}

// change makes a change, and gives out the places that are then free.
func (q *queue) change(apply func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	apply()
	serversAwaited := false
	q.waiting = slices.DeleteFunc(q.waiting, func(next *place) bool {
		if q.most.Runs > 0 && q.running >= q.most.Runs {
			return false
		}
		// A run with more servers than there is room for at all gets its turn alone.
		crowded := q.most.Servers > 0 && q.servers > 0 && q.servers+next.servers > q.most.Servers
		if next.servers > 0 && (crowded || serversAwaited) {
			serversAwaited = true
			return false
		}
		q.running++
		q.servers += next.servers
		close(next.given)
		return true
	})
}

// awaitPlace returns once the run may begin. Its lease is renewed meanwhile, so it can be cancelled.
func (r *Run) awaitPlace(ctx context.Context, tell func(api.StatusEvent)) error {
	// An advisor that waited for a place could wait for the very run that waits for it.
	if !r.consulted && r.refusal == nil {
		r.place = r.runner.queue.join(len(r.Body.Definition.MCPServers))
	}
	r.arrive()
	if r.place == nil {
		return nil
	}
	select {
	case <-r.place.given:
		return nil
	default:
	}
	tell(api.StatusEvent{Status: "queued", Message: "The server is busy, so the run waits for its turn."})
	select {
	case <-r.place.given:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *Run) leavePlace() {
	if r.place != nil {
		r.runner.queue.leave(r.place)
		r.place = nil
	}
}

func (r *Run) arrive() {
	if r.arrived != nil {
		r.arrived()
	}
}
