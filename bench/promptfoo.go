package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"fruxon/internal/model/provider/providertest"
)

const (
	promptfooPackage = "promptfoo@0.126.0"
	promptfooNode    = "nodejs=24.16.0"
	libsqlVersion    = "0.5.29"

	liveCases   = 200
	concurrency = "4" // promptfoo's default.
	timeAim     = 1.0 / 15
	memoryAim   = 0.25

	modelAnswer     = "It has shipped."
	liveAgent       = "id: desk\ndefinition: {provider: {providerId: openai, model: fake-model}}\n"
	liveScenario    = "agent: desk\nsteps: [{turn: {text: Where is order %d}}]\nexpect: [{reply_contains: shipped}]\n"
	promptfooConfig = "prompts: ['{{text}}']\nproviders: ['openai:chat:fake-model']\nsharing: false\ntests:\n"
	promptfooCase   = "  - {vars: {text: Where is order %d}, assert: [{type: icontains, value: shipped}]}\n"
)

// besidePromptfoo runs the same cases in both programs. Its ratios are aims, so a miss is no error.
func besidePromptfoo(w *workspace, name string, rounds int) error {
	var asked atomic.Int64
	server := httptest.NewServer(modelHandler(&asked))
	defer server.Close()
	model := modelAt(server.URL)

	w.setUp("init")
	w.write("desk.agent.yaml", liveAgent)
	w.once(w.fruxon("apply", "desk.agent.yaml").with(model...))
	var tests strings.Builder
	for i := range liveCases {
		w.write(fmt.Sprintf("tests/%d.test.yaml", i), fmt.Sprintf(liveScenario, i))
		fmt.Fprintf(&tests, promptfooCase, i)
	}
	w.write("promptfooconfig.yaml", promptfooConfig+tests.String())
	ours := w.fruxon("agents", "sandbox", "test", "tests", "--parallel", concurrency).with(model...).printing(allPassed(liveCases))
	theirs := w.promptfoo("eval", "--max-concurrency", concurrency, "--no-cache", "--no-share", "--no-table", "--no-progress-bar").
		with(model...).printing(fmt.Sprintf("%d passed", liveCases))
	// With telemetry off, promptfoo still reports that it is off. As its proxy, our server refuses that request.
	theirs = theirs.with("HTTPS_PROXY="+server.URL, "HTTP_PROXY="+server.URL, "NO_PROXY=127.0.0.1")
	if w.err != nil {
		return w.err
	}
	rounds = min(rounds, suiteRounds)
	costs, err := medians([2]invocation{ours, theirs}, 1, rounds)
	if err != nil {
		return err
	}
	if want := int64(2 * (1 + rounds) * liveCases); asked.Load() != want {
		return fmt.Errorf("the model was asked %d times, not %d", asked.Load(), want)
	}
	aim(name, milliseconds(costs[0].time), milliseconds(costs[1].time), timeAim)
	aim(name+" MB", costs[0].peakMB, costs[1].peakMB, memoryAim)
	return nil
}

func aim(name string, figure, baseline, target float64) {
	if row(name, figure, baseline, target) != nil {
		fmt.Printf("%-20s misses its aim\n", name)
	}
}

// modelHandler gives every request the same answer at once, as a stream if it asks for one.
// Both forms are made ahead, as this server shares its cores with the program that is timed.
func modelHandler(asked *atomic.Int64) http.HandlerFunc {
	const path = "/v1/chat/completions"
	whole := []byte(`{"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"` + modelAnswer + `"}}],` +
		`"usage":{"prompt_tokens":5,"completion_tokens":3,"total_tokens":8}}`)
	stream := httptest.NewRecorder()
	providertest.New(providertest.Reply{Text: modelAnswer}).ServeHTTP(stream, httptest.NewRequest(http.MethodPost, path, strings.NewReader("{}")))
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || r.URL.Path != path {
			http.NotFound(w, r)
			return
		}
		asked.Add(1)
		reply, kind := whole, "application/json"
		if bytes.Contains(body, []byte(`"stream":true`)) {
			reply, kind = stream.Body.Bytes(), "text/event-stream"
		}
		w.Header().Set("Content-Type", kind)
		_, _ = w.Write(reply) // A program that has left fails its own case.
	}
}

// promptfoo installs it in .cache, once, with a Node.js that is new enough for it.
func (w *workspace) promptfoo(args ...string) invocation {
	dir, err := filepath.Abs(filepath.Join(".cache", "bench", promptfooPackage))
	w.err = errors.Join(w.err, err)
	node, marker := filepath.Join(dir, "node"), filepath.Join(dir, ".complete")
	if _, err := os.Stat(marker); err != nil {
		w.once(w.program("micromamba", "create", "--yes", "--quiet", "--prefix", node, "--override-channels", "--channel", "conda-forge", promptfooNode).
			withUserSettings().with("MAMBA_REGISTER_ENVS=false"))
		// Of its optional packages, which are large, it needs only the database's native part.
		platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		if runtime.GOOS == "linux" {
			platform += "-gnu"
		}
		w.once(w.program("npm", "install", "--prefix", dir, "--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund",
			promptfooPackage, "@libsql/"+platform+"@"+libsqlVersion).withUserSettings())
		if w.err == nil {
			w.err = os.WriteFile(marker, nil, 0o600)
		}
	}
	return w.program(filepath.Join(node, "bin", "node"), append([]string{filepath.Join(dir, "node_modules", ".bin", "promptfoo")}, args...)...).with(
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1",
		"PROMPTFOO_DISABLE_REMOTE_GENERATION=1", "PROMPTFOO_CACHE_ENABLED=false", "NO_COLOR=1")
}
