package frames

import (
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/base/redact"
)

// Output is the one way by which a run's frames leave it. It masks them, shows
// them to the live reader, and keeps them until they are stored.
type Output struct {
	live   *Feed
	masker *redact.Masker

	mu       sync.Mutex // Never held through a commit, so that text flows meanwhile.
	text     *redact.Stream
	unstored eventBuffer
}

// NewOutput returns the output of a run that has these secrets.
func NewOutput(live *Feed, masker *redact.Masker) *Output {
	return &Output{live: live, masker: masker, text: masker.Stream()}
}

// Mask makes an event that can be shown.
func (o *Output) Mask(data api.EventData) api.Event {
	return api.NewEvent(redact.Value(o.masker, data))
}

// Text shows the next piece of what the model says.
func (o *Output) Text(delta string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.say(o.text.Next(delta))
}

func (o *Output) say(text string) {
	o.unstored.addText(text)
	o.live.text(text)
}

// AfterText masks frames, and first lets out the text that comes before them.
func (o *Output) AfterText(data []api.EventData) []api.Event {
	o.mu.Lock()
	o.say(o.text.Flush())
	o.mu.Unlock()
	events := make([]api.Event, len(data))
	for i, frame := range data {
		events[i] = o.Mask(frame)
	}
	return events
}

// Show shows events ahead of storing them.
func (o *Output) Show(events ...api.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unstored.add(events...)
	o.live.add(events...)
}

// ShowStored shows events that need no storing.
func (o *Output) ShowStored(events ...api.Event) { o.live.add(events...) }

// TakeUnstored returns what has been shown since the last call.
func (o *Output) TakeUnstored() []api.Event {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.unstored.take()
}
