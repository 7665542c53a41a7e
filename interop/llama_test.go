//go:build interop && live

package interop

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	modelRepository = "HuggingFaceTB/SmolLM2-360M-Instruct"
	modelName       = "smollm2"
)

// The model must call a tool and keep to a schema. What else it says is logged, not judged.
func TestLiveLlamaServer(t *testing.T) {
	address := startLlama(t)
	withAgent := func(t *testing.T, api string, definition object) *sandbox {
		s := newSandbox(t)
		s.setenv("OPENAI_BASE_URL", address)
		definition["provider"] = object{"providerId": "openai", "model": modelName, "api": api}
		s.deploy("assistant", definition)
		return s
	}

	t.Run("plain", func(t *testing.T) {
		wantLive(t, withAgent(t, "responses", object{}).ask(0, "assistant", "What is the capital of France?"))
	})

	t.Run("session", func(t *testing.T) {
		const question = "What is my name?"
		s := withAgent(t, "chat", object{})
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

	for _, api := range []string{"chat", "responses"} {
		t.Run("demo on "+api, func(t *testing.T) {
			front, paths := watch(t, address)
			cmd := exec.Command("make", "-C", repository, "demo", "MODEL=openai/"+modelName, "API="+api)
			cmd.Env = append(os.Environ(), "OPENAI_BASE_URL="+front, "OPENAI_API_KEY=")
			run := framesIn(t, mustRun(t, cmd))
			wantLive(t, run)
			wantContains(t, run.result("lookup_order", "succeeded"), "Desk lamp")
			for _, path := range paths() {
				wantContains(t, path, api)
			}
		})
	}

	// The prompt alone does not get JSON from this model, so the server must have enforced the schema.
	// Only Chat can show that: llama.cpp ignores text.format on Responses.
	t.Run("schema", func(t *testing.T) {
		moods := []string{"mood_glad_7", "mood_cross_3", "mood_flat_5"}
		schema := object{
			"type": "object", "properties": object{"mood": object{"type": "string", "enum": moods}},
			"required": []string{"mood"}, "additionalProperties": false,
		}
		s := withAgent(t, "chat", object{"outputContract": object{"format": "JSON", "schema": schema}})
		run := s.ask(0, "assistant", "My parcel is lost again. How do I feel?")
		wantLive(t, run)
		var reply map[string]string
		output{t: t, stdout: run.text()}.decode(&reply)
		if len(reply) != 1 || !slices.Contains(moods, reply["mood"]) || len(run.all("step_trace")) != 1 {
			t.Errorf("want one of %v from one model turn, with no repair:\n%s", moods, run.raw)
		}
	})
}

// watch puts a proxy before a server, to learn the paths that are asked for.
func watch(t *testing.T, address string) (front string, paths func() []string) {
	t.Helper()
	target, err := url.Parse(strings.TrimSuffix(address, "/v1"))
	must(t, err)
	var mu sync.Mutex
	var asked []string
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.In.URL.Path)
		r.SetURL(target)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/v1", func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(asked)
	}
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
