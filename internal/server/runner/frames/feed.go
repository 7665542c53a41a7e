package frames

import (
	"sync"

	"fruxon/internal/api"
)

// Feed queues events for a run's live reader. Text that piles up while the
// reader is busy becomes one event. A run with no reader has a nil feed.
type Feed struct {
	mu     sync.Mutex
	queue  eventBuffer
	closed bool
	wake   chan struct{}
}

// NewFeed returns an open, empty feed.
func NewFeed() *Feed { return &Feed{wake: make(chan struct{}, 1)} }

func (f *Feed) change(apply func()) {
	if f == nil {
		return
	}
	f.mu.Lock()
	apply()
	f.mu.Unlock()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *Feed) text(delta string)       { f.change(func() { f.queue.addText(delta) }) }
func (f *Feed) add(events ...api.Event) { f.change(func() { f.queue.add(events...) }) }

// Close ends Events, once it has yielded what is queued.
func (f *Feed) Close() { f.change(func() { f.closed = true }) }

// Events yields until the feed is closed and empty.
func (f *Feed) Events(yield func(api.Event) bool) {
	for closed := false; !closed; {
		<-f.wake
		f.mu.Lock()
		batch := f.queue.take()
		closed = f.closed
		f.mu.Unlock()
		for _, event := range batch {
			if !yield(event) {
				return
			}
		}
	}
}

// eventBuffer holds events in order, with neighbouring text joined.
type eventBuffer struct {
	events []api.Event
	text   []byte
}

func (b *eventBuffer) addText(delta string) { b.text = append(b.text, delta...) }

func (b *eventBuffer) add(events ...api.Event) {
	if len(b.text) > 0 {
		b.events = append(b.events, api.NewEvent(api.TextEvent{Chunk: string(b.text)}))
		b.text = b.text[:0]
	}
	b.events = append(b.events, events...)
}

func (b *eventBuffer) take() []api.Event {
	b.add()
	taken := b.events
	b.events = nil
	return taken
}
