//go:build interop

package interop

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/providertest"
)

// withSDKs runs a script of testdata where the vendors' SDKs are installed.
func withSDKs(t *testing.T, script string, stdin []byte, args ...string) output {
	t.Helper()
	python := filepath.Join(pipInstall(t, "openai==3.76.1", "anthropic==2.25.0"), "python")
	s := newSandbox(t)
	cmd := s.command(python, append([]string{filepath.Join(repository, "interop", "testdata", script)}, args...)...)
	cmd.Stdin = bytes.NewReader(stdin)
	return s.run(0, cmd)
}

// sdkReading is what an SDK made of a reply.
type sdkReading struct {
	Text, Thinking, Error string
	Calls                 []string
	OutputTokens          int64
}

func TestVendorSDKsReadTheStandIns(t *testing.T) {
	t.Parallel()
	calls := []providertest.ToolCall{{Name: "lookup", Arguments: json.RawMessage(`{"city":"Zürich"}`)}, {Name: "clock"}}
	wantCalls := []string{`lookup{"city":"Zürich"}`, "clock{}"}
	usage := model.Usage{InputTokens: 90, CachedTokens: 20, CacheWriteTokens: 10, OutputTokens: 30, ThinkingTokens: 5}
	// Each lacks a field that its type requires, to show that the SDK is validating.
	broken := map[string]string{
		"chat":      providertest.Events(`{"id":"c","object":"chat.completion.chunk","model":"m","choices":[]}`),
		"responses": providertest.Events(`{"type":"response.created","sequence_number":0,"response":{"id":"r"}}`),
		"messages":  "event: message_start\n" + providertest.Events(`{"type":"message_start","message":{"id":"m"}}`),
	}
	var servers []string
	var want []sdkReading
	for api, stream := range broken {
		expect := func(reply providertest.Reply, reading sdkReading) {
			reply.Usage = usage
			servers, want = append(servers, api+"="+providertest.Start(t, reply).URL), append(want, reading)
		}
		expect(providertest.Reply{Text: "It has \"shipped\".\n"}, sdkReading{Text: "It has \"shipped\".\n"})
		expect(providertest.Reply{ToolCalls: calls}, sdkReading{Calls: wantCalls})
		expect(providertest.Reply{Thinking: "Let me see.", Text: "One moment.", ToolCalls: calls},
			sdkReading{Thinking: "Let me see.", Text: "One moment.", Calls: wantCalls})
		expect(providertest.Reply{SSE: stream}, sdkReading{Error: "APIResponseValidationError"})
	}

	var readings []sdkReading
	withSDKs(t, "sdk_streams.py", nil, servers...).decode(&readings)
	for i, want := range want {
		got := readings[i]
		if want.Thinking == "" {
			got.Thinking = "" // Claude's stand-in thinks unasked, as the model does.
		}
		same := got.Text == want.Text && got.Thinking == want.Thinking && slices.Equal(got.Calls, want.Calls)
		if want.Error != "" {
			same = strings.HasPrefix(got.Error, want.Error)
		} else {
			same = same && got.Error == "" && got.OutputTokens == usage.OutputTokens
		}
		if !same {
			t.Errorf("%s:\n got %+v\nwant %+v", servers[i], got, want)
		}
	}
}
