package runner

import (
	"sync"

	"fruxon/internal/api"
)

// feed queues events for a run's live reader. Text that piles up while the
// reader is busy becomes one event.
type feed struct {
	mu     sync.Mutex
	queue  eventBuffer
	closed bool
	wake   chan struct{}
}

func newFeed() *feed { return &feed{wake: make(chan struct{}, 1)} }

func (f *feed) change(apply func()) {
	f.mu.Lock()
	apply()
	f.mu.Unlock()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func (f *feed) text(delta string)       { f.change(func() { f.queue.addText(delta) }) }
func (f *feed) add(events ...api.Event) { f.change(func() { f.queue.add(events...) }) }
func (f *feed) close()                  { f.change(func() { f.closed = true }) }

// events yields until the feed is closed and empty.
func (f *feed) events(yield func(api.Event) bool) {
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
		b.events, b.text = append(b.events, api.NewEvent(api.TextEvent{Chunk: string(b.text)})), b.text[:0]
	}
	b.events = append(b.events, events...)
}

func (b *eventBuffer) take() []api.Event {
	b.add()
	taken := b.events
	b.events = nil
	return taken
}
