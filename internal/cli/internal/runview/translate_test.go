package runview

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/eventstream"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// FuzzFrames wants each event of any stream to be a classified failure, or a frame that is safe to print.
func FuzzFrames(f *testing.F) {
	f.Add("event: text\ndata: {\"chunk\":\"a\\u001b[2J\\r\"}\n\nevent: tool_call\ndata: {\"arguments\":{\"a\":\ndata: 1}}\n\nevent: tool_result\ndata: {\"result\":\"\x9b\"}\n\n")
	f.Add("event: done\ndata: {\"status\":\"WaitingForHuman\",\"trace\":{\"waitingFor\":{}}}\n\nevent: done\ndata: null\n\nevent: usage\ndata: [\n\n")
	f.Add("event: error\ndata: {\"message\":7}\n\nevent: step_trace\ndata: {}\n\nevent: status\ndata: {\"message\":\"\\u202e\"}\n\nevent: new\ndata: 1\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		var screen strings.Builder
		show := forPeople(render.NewPrinter(&screen, false), render.NewPrinter(&screen, false))
		for event, err := range eventstream.Read(strings.NewReader(stream), 1<<20) {
			if err != nil {
				break
			}
			frame, err := translate("a", api.Event{Name: event.Type, Data: json.RawMessage(event.Data)})
			if err != nil && (exitcode.From(err).Reason == "internal" || exitcode.From(err).Code == exitcode.OK) {
				t.Errorf("%q: unclassified: %v", event, err)
			}
			if err != nil || frame == nil {
				continue
			}
			if line, err := ndjson.Encode(frame); err != nil || !json.Valid(line) || !bytes.HasPrefix(line, []byte(`{"type":"`)) || bytes.ContainsAny(line, "\r\n") {
				t.Errorf("%q gave %q, %v", event, line, err)
			}
			show(frame)
		}
		if render.Safe(screen.String()) != screen.String() {
			t.Errorf("%q can drive a terminal", &screen)
		}
	})
}

func TestAReplyShowsAlikeHoweverItIsSplit(t *testing.T) {
	const reply, want = "a\r\nb\x1b[2Jc\rd\r\n", "a\nb\\u001b[2Jc\\u000dd\n"
	for cut := range len(reply) {
		var screen strings.Builder
		show := forPeople(render.NewPrinter(&screen, false), nil)
		show(ndjson.Text{Delta: reply[:cut]})
		if show(ndjson.Text{Delta: reply[cut:]}); screen.String() != want {
			t.Errorf("cut at %d, it shows as %q", cut, &screen)
		}
	}
}
