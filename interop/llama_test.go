//go:build interop && live

package interop

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	modelRepository = "HuggingFaceTB/SmolLM2-135M-Instruct"
	modelName       = "smollm2"
)

// What a model says is logged, not judged: the checks hold for any model.
func TestLiveLlamaServer(t *testing.T) {
	address := startLlama(t)
	withAgent := func(t *testing.T, definition object) *sandbox {
		s := newSandbox(t)
		s.setenv("OPENAI_BASE_URL", address)
		definition["provider"] = object{"providerId": "openai", "model": modelName}
		s.deploy("assistant", definition)
		return s
	}

	t.Run("plain", func(t *testing.T) {
		wantLive(t, withAgent(t, object{}).ask(0, "assistant", "What is the capital of France?"))
	})

	t.Run("session", func(t *testing.T) {
		const question = "What is my name?"
		s := withAgent(t, object{})
		first := s.ask(0, "assistant", "Hello, my name is Ada.")
		second := s.ask(0, "assistant", question, "--session", first.last().SessionID)
		before, with, without := wantLive(t, first), wantLive(t, second), wantLive(t, s.ask(0, "assistant", question))
		if second.last().SessionID != first.last().SessionID {
			t.Errorf("the session changed:\n%s", second.raw)
		}
		// The server's own count shows that the history reached it.
		if with.InputTokens <= max(before.InputTokens, without.InputTokens) {
			t.Errorf("input tokens: %d with history, %d without, %d in the first run", with.InputTokens, without.InputTokens, before.InputTokens)
		}
	})

	t.Run("tool", func(t *testing.T) {
		const request = "Look up order A-1002."
		s := withAgent(t, object{"tools": []object{{"toolKey": object{"integrationId": "orders", "id": "lookup_order"}}}})
		s.fruxon(0, "tools", "add", "orders", "--command", build(t, "./examples/orders/server"))
		with := wantLive(t, s.ask(0, "assistant", request))
		without := wantLive(t, withAgent(t, object{}).ask(0, "assistant", request))
		if with.InputTokens <= without.InputTokens {
			t.Errorf("input tokens: %d with the tool, %d without, so the model never saw it", with.InputTokens, without.InputTokens)
		}
	})

	t.Run("demo", func(t *testing.T) {
		cmd := exec.Command("make", "-C", repository, "demo", "MODEL=openai/"+modelName)
		cmd.Env = append(os.Environ(), "OPENAI_BASE_URL="+address, "OPENAI_API_KEY=")
		var frames strings.Builder
		for line := range strings.Lines(mustRun(t, cmd)) {
			if strings.HasPrefix(line, `{"type":`) {
				frames.WriteString(line)
			} else if strings.HasPrefix(line, "The ") {
				t.Log(strings.TrimSpace(line))
			}
		}
		wantLive(t, output{t: t, stdout: frames.String()}.stream())
	})
}

// wantLive checks a finished run, and returns its usage frame.
func wantLive(t *testing.T, run stream) frame {
	t.Helper()
	usage, done := run.frames[len(run.frames)-2], run.last()
	if done.ModelSource != "live" || strings.TrimSpace(run.text()) == "" {
		t.Fatalf("want text from a live model:\n%s", run.raw)
	}
	var input, output int
	for _, step := range run.all("step_trace") {
		input, output = input+step.InputTokens, output+step.OutputTokens
	}
	if usage.Type != "usage" || input == 0 || output == 0 || usage.InputTokens != input || usage.OutputTokens != output {
		t.Fatalf("want usage before done, with the sum of the steps' tokens:\n%s", run.raw)
	}
	t.Logf("%d tokens in, %d out, %d text frames, %d tool calls (%d failed): %q",
		input, output, len(run.all("text")), len(run.all("tool_call")), done.ToolErrors, run.text())
	for _, result := range run.all("tool_result") {
		t.Logf("a call %s: %s", result.Status, result.Result)
	}
	return usage
}

// startLlama returns the base URL of llama.cpp's server.
func startLlama(t *testing.T) string {
	t.Helper()
	program := filepath.Join(condaInstall(t, "llama.cpp=9222=cpu*"), "llama-server")
	model := modelFile(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	host := listener.Addr().String()
	must(t, listener.Close())

	cmd := exec.Command(program, "--model", model, "--alias", modelName, "--offline", "--no-ui",
		"--chat-template-file", filepath.Join(repository, "interop", "testdata", "chatml_tools.jinja"),
		"--host", "127.0.0.1", "--port", strings.TrimPrefix(host, "127.0.0.1:"),
		"--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--temp", "0", "--predict", "96")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir}
	serve(t, cmd, func() bool {
		response, err := http.Get("http://" + host + "/health")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return "http://" + host + "/v1"
}

func modelFile(t *testing.T) string {
	t.Helper()
	const converter, name = "testdata/make_gguf.py", "model.gguf"
	source, err := os.ReadFile(converter)
	must(t, err)
	return filepath.Join(cached(t, "model", []string{modelRepository, string(source)}, func(dir string) {
		python := filepath.Join(pipInstall(t, "gguf==0.19.0", "numpy==2.4.6", "huggingface_hub==2.8.0"), "python")
		must(t, os.Mkdir(dir, 0o755))
		home := t.TempDir()
		cmd := exec.Command(python, converter, modelRepository, filepath.Join(dir, name))
		cmd.Env = append(os.Environ(), "HOME="+home, "HF_HOME="+home, "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_IMPLICIT_TOKEN=1")
		mustRun(t, cmd)
	}), name)
}
