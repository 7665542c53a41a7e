// Package eventstream reads server-sent events in time that is in step with their length.
package eventstream

import (
	"bufio"
	"io"
	"iter"

	"github.com/tmaxmax/go-sse"
)

// ErrTooLong is the failure of an event that is beyond the limit.
var ErrTooLong = bufio.ErrTooLong

// Read yields the events of source, each of at most longest bytes.
func Read(source io.Reader, longest int) iter.Seq2[sse.Event, error] {
	return sse.Read(&wholeEvents{source: source}, &sse.ReadConfig{MaxEventSize: longest})
}

// wholeEvents holds a read back until an event ends. The parser scans all of an
// unfinished event after each read, which is quadratic when a long one trickles in.
type wholeEvents struct {
	source   io.Reader
	previous byte
	inEvent  bool
}

func (w *wholeEvents) Read(into []byte) (int, error) {
	for filled := 0; ; {
		n, err := w.source.Read(into[filled:])
		ended := w.endsAnEvent(into[filled : filled+n])
		if filled += n; ended || err != nil || filled == len(into) {
			return filled, err
		}
	}
}

func (w *wholeEvents) endsAnEvent(fresh []byte) (ended bool) {
	previous, inEvent := w.previous, w.inEvent
	for _, c := range fresh {
		if c != '\n' && c != '\r' {
			inEvent = true
		} else if inEvent && (previous == '\n' || previous == '\r' && c == '\r') {
			ended, inEvent = true, false
		}
		previous = c
	}
	w.previous, w.inEvent = previous, inEvent
	return ended
}
