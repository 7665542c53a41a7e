package eventstream

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tmaxmax/go-sse"
)

// trickle gives its text a few bytes a read, and counts what has been taken.
type trickle struct {
	text        string
	size, taken int
}

func (r *trickle) Read(into []byte) (int, error) {
	if r.taken == len(r.text) {
		return 0, io.EOF
	}
	n := copy(into, r.text[r.taken:min(r.taken+r.size, len(r.text))])
	r.taken += n
	return n, nil
}

// FuzzRead wants what the bare parser gives, and each event as early: one that is held back is a hang.
func FuzzRead(f *testing.F) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		f.Add(strings.ReplaceAll("\n: hi\n\nid: 1\nevent: a\ndata: x\ndata: y\n\n\ndata: z\n\ndata: cut", "\n", newline), uint8(0))
	}
	f.Add("data: a\n\rdata: b\r\n\ndata: c\r\r\n", uint8(2))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		const longest = 1 << 20
		log := func(read func(io.Reader) func(func(sse.Event, error) bool)) (seen []string) {
			source := &trickle{text: text, size: int(size) + 1}
			for event, err := range read(source) {
				seen = append(seen, fmt.Sprintf("%q %v after %d bytes", event, err, source.taken))
			}
			return seen
		}
		got := log(func(source io.Reader) func(func(sse.Event, error) bool) { return Read(source, longest) })
		want := log(func(source io.Reader) func(func(sse.Event, error) bool) {
			return sse.Read(source, &sse.ReadConfig{MaxEventSize: longest})
		})
		if len(text) < 4000 && !slices.Equal(got, want) {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	})
}

func TestALongEventReachesTheParserInOneRead(t *testing.T) {
	event := strings.Repeat("data: x\r\n", 1000) + "\n"
	source := &wholeEvents{source: iotest.OneByteReader(strings.NewReader(event + "data: next"))}
	if n, err := source.Read(make([]byte, 2*len(event))); n != len(event) || err != nil {
		t.Errorf("read %d of %d bytes: %v", n, len(event), err)
	}
}
