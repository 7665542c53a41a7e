package provider_test

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

var longReply = reply{Text: "word ", Repeat: 200_000}

func TestALongReplyTakesLinearMemory(t *testing.T) {
	for _, id := range bothAPIs {
		f := play(t, id, longReply)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		turn := f.turn(hello)
		runtime.ReadMemStats(&after)
		equal(t, "length", len(turn.Text), len(longReply.Text)*longReply.Repeat)
		if each := (after.TotalAlloc - before.TotalAlloc) / uint64(longReply.Repeat); each > 2048 {
			t.Errorf("%s allocates %d bytes for each delta", id, each)
		}
	}
}

// BenchmarkLongReply sets each client, with HTTP and the fake server, beside
// json.Unmarshal of the same events in memory.
func BenchmarkLongReply(b *testing.B) {
	for id, path := range map[string]string{"openai": "/v1/chat/completions", "anthropic": "/v1/messages"} {
		b.Run(id+"/client", func(b *testing.B) {
			connected, err := provider.New(provider.Config{ID: id, Endpoint: provider.Endpoint{BaseURL: providertest.Start(b, longReply).URL, APIKey: key}})
			for err == nil && b.Loop() {
				_, err = connected.Next(b.Context(), hello, func(string) {})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
		b.Run(id+"/json", func(b *testing.B) {
			recorded := httptest.NewRecorder()
			providertest.New(longReply).ServeHTTP(recorded, httptest.NewRequest("POST", path, strings.NewReader("{}")))
			for b.Loop() {
				for line := range bytes.Lines(recorded.Body.Bytes()) {
					var event struct {
						Delta   struct{ Text string }
						Choices []struct{ Delta struct{ Content string } }
					}
					if data, found := bytes.CutPrefix(line, []byte("data: ")); found && data[0] == '{' && json.Unmarshal(data, &event) != nil {
						b.Fatalf("not JSON: %s", data)
					}
				}
			}
		})
	}
}
