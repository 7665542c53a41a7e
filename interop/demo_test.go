//go:build interop

package interop

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/model/provider/providertest"
)

// demo runs the script of `make demo` on a model at address, and returns the run in its output.
func demo(t *testing.T, wantExit int, address, model, api string) stream {
	t.Helper()
	s := newSandbox(t)
	bin := t.TempDir()
	must(t, os.Symlink(build(t, "./cmd/fruxon"), filepath.Join(bin, "fruxon")))
	must(t, os.Symlink(build(t, "./examples/orders/server"), filepath.Join(bin, "orders-server")))
	for _, vendor := range []string{"OPENAI", "ANTHROPIC"} {
		s.setenv(vendor+"_BASE_URL", address)
		s.setenv(vendor+"_API_KEY", "only-for-this-test")
	}
	printed := s.run(wantExit, s.command("sh", filepath.Join(repository, "examples", "orders", "demo.sh"), bin, model, api))
	return framesIn(t, printed.stdout)
}

// framesIn picks the run out of the demo's output.
func framesIn(t *testing.T, printed string) stream {
	t.Helper()
	var frames strings.Builder
	for line := range strings.Lines(printed) {
		if strings.HasPrefix(line, `{"type":`) {
			frames.WriteString(line)
		}
	}
	return output{t: t, stdout: frames.String()}.stream()
}

// The stand-in holds each request to the rules of the model that it names.
func TestDemoOnTheNewestModels(t *testing.T) {
	t.Parallel()
	const chat, responses, messages = "/v1/chat/completions", "/v1/responses", "/v1/messages"
	lookup := providertest.ToolCall{Name: "orders__lookup_order", Arguments: json.RawMessage(`{"order_id":"A-1001"}`)}
	for name, test := range map[string]struct {
		model, api string
		paths      []string
	}{
		"responses":        {"openai/gpt-6.3-astra", "responses", []string{responses, responses}},
		"chat is refused":  {"openai/gpt-6.3-astra", "", []string{chat, responses, responses}},
		"chat still works": {"openai/gpt-5.2", "chat", []string{chat, chat}},
		"claude":           {"anthropic/claude-opus-5-6", "", []string{messages, messages}},
	} {
		t.Run(name, func(t *testing.T) {
			server := providertest.Start(t,
				providertest.Reply{Thinking: "I should look it up.", ToolCalls: []providertest.ToolCall{lookup}},
				providertest.Reply{Text: "It has shipped."},
			)
			run := demo(t, 0, server.URL, test.model, test.api)
			wantContains(t, run.text(), "It has shipped.")
			var paths []string
			for _, request := range server.Requests() {
				paths = append(paths, request.Path)
			}
			if !slices.Equal(paths, test.paths) {
				t.Fatalf("got requests to %v, want %v", paths, test.paths)
			}
			// Only the MCP server knows of a customer.
			wantContains(t, string(server.Requests()[len(paths)-1].Body), "customer")
		})
	}

	t.Run("no call is a failure", func(t *testing.T) {
		server := providertest.Start(t, providertest.Reply{Text: "It has shipped."})
		if run := demo(t, 1, server.URL, "openai/gpt-6.3-astra", "responses"); run.last().Type != "done" {
			t.Errorf("want a run that finished:\n%s", run.raw)
		}
	})
}
