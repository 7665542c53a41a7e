package otlp

import (
	"context"
	"net/http"
	"sync"
	"time"
)

const (
	// mostQueuedBytes is all that a collector that takes nothing can cost, beside one batch.
	mostQueuedBytes = 8 << 20
	mostBatchBytes  = 1 << 20
	// closeLimit keeps a command's wait for its collector under a second.
	closeLimit = 800 * time.Millisecond
)

// Exporter sends spans in the background, each at most once.
type Exporter struct {
	settings *Settings
	scope    Scope
	client   *http.Client
	lost     func(spans int, cause string)

	mu          sync.Mutex
	queue       [][]byte
	queuedBytes int
	overflowed  int

	arrived, filled chan struct{}
	closing, closed chan struct{}
	cutOff          context.CancelFunc
}

// Start returns an exporter, which must be closed. It tells lost of spans that it has given up, from one goroutine.
func Start(settings *Settings, scope Scope, lost func(spans int, cause string)) *Exporter {
	ctx, cutOff := context.WithCancel(context.Background())
	e := &Exporter{
		settings: settings, scope: scope, client: newClient(settings), lost: lost, cutOff: cutOff,
		arrived: make(chan struct{}, 1), filled: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go e.work(ctx)
	return e
}

// Add never waits. A span for which the queue has no room is lost.
func (e *Exporter) Add(span Span) {
	encoded := e.settings.encoding.span(span)
	e.mu.Lock()
	defer e.mu.Unlock()
	signal(e.arrived)
	if e.queuedBytes+cap(encoded) > mostQueuedBytes {
		e.overflowed++
		return
	}
	e.queue = append(e.queue, encoded)
	if e.queuedBytes += cap(encoded); e.queuedBytes >= mostBatchBytes {
		signal(e.filled)
	}
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// Close sends what is queued, for as long as closeLimit allows.
func (e *Exporter) Close() {
	close(e.closing)
	late := time.AfterFunc(closeLimit, e.cutOff)
	<-e.closed
	late.Stop()
	e.cutOff()
	e.client.CloseIdleConnections()
}

func (e *Exporter) work(ctx context.Context) {
	defer close(e.closed)
	for {
		select {
		case <-e.closing:
			e.drain(ctx)
			return
		case <-e.arrived:
		}
		select {
		case <-e.closing:
		case <-e.filled:
		case <-time.After(e.settings.delay):
		}
		e.drain(ctx)
	}
}

func (e *Exporter) drain(ctx context.Context) {
	for {
		batch, overflowed := e.take()
		if overflowed > 0 {
			e.lost(overflowed, "takes spans more slowly than they are made")
		}
		if len(batch) == 0 {
			return
		}
		if failure := e.send(ctx, batch); failure.spans > 0 {
			e.lost(failure.spans, failure.cause)
		}
	}
}

// take returns the oldest spans, and how many found no room since the last call.
func (e *Exporter) take() (batch [][]byte, overflowed int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for size := 0; len(e.queue) > 0 && size < mostBatchBytes; e.queue = e.queue[1:] {
		batch = append(batch, e.queue[0])
		size += cap(e.queue[0])
		e.queuedBytes -= cap(e.queue[0])
		e.queue[0] = nil
	}
	overflowed, e.overflowed = e.overflowed, 0
	return batch, overflowed
}
