package main

import (
	"bufio"
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/model/provider/providertest"
)

var agentsSDKPackages = []string{"mcp==2.4.1", "openai==3.76.1", "openai-agents==0.30.0"}

//go:embed agentssdk.py
var agentsSDKProgram string

const (
	cpuTarget    = 1.0 / 3
	warmBatches  = 10
	runsPerBatch = 50

	echoed    = "order-4711"
	warmAgent = `id: desk
definition:
  systemPrompt: {template: Be brief.}
  userPrompt: {template: "Where is my order?"}
  mcpServers: [kit]
  provider: {providerId: openai, model: fake-model}
`
)

// contender is a process that does runs when it is asked to.
type contender struct {
	pid int
	run func(count int) error
	cpu time.Duration
}

// besideAgentsSDK compares the CPU time of a run of two model turns and one call, with the MCP server held open.
func besideAgentsSDK(w *workspace, name string, rounds int) error {
	var results atomic.Int64
	model := httptest.NewServer(oneCallModel(&results))
	defer model.Close()
	env := modelAt(model.URL)
	kit := w.build("./interop/testdata/testserver")
	w.setUp("init")
	w.setUp("tools", "add", "kit", "--command", kit, "--read-only", "echo", "--reuse")
	w.write("desk.agent.yaml", warmAgent)
	w.write("desk.py", agentsSDKProgram)
	w.once(w.fruxon("apply", "desk.agent.yaml").with(env...))
	python := w.pythonProgram("python", agentsSDKPackages)
	server := w.serve(env...)
	if w.err != nil {
		return w.err
	}
	defer server.stop()
	theirs, stop, err := startAgentsSDK(w.program(python, "desk.py", kit, modelAnswer).with(env...).with("OPENAI_AGENTS_DISABLE_TRACING=1"))
	if err != nil {
		return err
	}
	defer stop()
	ours := &contender{pid: server.process.Process.Pid, run: server.execute}

	if err := errors.Join(ours.run(runsPerBatch), theirs.run(runsPerBatch)); err != nil {
		return err
	}
	batches := min(rounds, warmBatches)
	for range batches {
		if err := errors.Join(ours.timeBatch(), theirs.timeBatch()); err != nil {
			return err
		}
	}
	if want := int64(2 * (1 + batches) * runsPerBatch); results.Load() != want {
		return fmt.Errorf("the model saw the tool's result %d times, not %d", results.Load(), want)
	}
	runs := float64(batches * runsPerBatch)
	return row(name+" CPU", milliseconds(ours.cpu)/runs, milliseconds(theirs.cpu)/runs, cpuTarget)
}

func (c *contender) timeBatch() error {
	before, err := cpuTime(c.pid)
	if err != nil {
		return err
	}
	if err := c.run(runsPerBatch); err != nil {
		return err
	}
	after, err := cpuTime(c.pid)
	c.cpu += after - before
	return err
}

// cpuTime is what a running process has used, in all its threads and without its children. It needs Linux.
func cpuTime(pid int) (time.Duration, error) {
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	user, userErr := strconv.Atoi(fields[11])
	system, systemErr := strconv.Atoi(fields[12])
	return time.Duration(user+system) * tick, errors.Join(userErr, systemErr)
}

// execute runs the agent desk, one run after another.
func (s served) execute(count int) error {
	for range count {
		request, err := http.NewRequest("POST", s.URL+api.TenantPrefix+"team/agents/desk:execute", strings.NewReader(`{"parameters":{}}`))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		said, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK || !bytes.Contains(said, []byte(modelAnswer)) {
			return fmt.Errorf("%s: %s", response.Status, said)
		}
	}
	return nil
}

func startAgentsSDK(program invocation) (_ *contender, stop func(), err error) {
	cmd := exec.Command(program.program, program.args...)
	cmd.Dir, cmd.Env, cmd.Stderr = program.dir, program.env, os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	lines := bufio.NewReader(stdout)
	run := func(count int) error {
		_, err := fmt.Fprintln(stdin, count)
		if err == nil {
			_, err = lines.ReadString('\n')
		}
		if err != nil {
			return fmt.Errorf("the SDK's program ended: %w", err)
		}
		return nil
	}
	stop = func() {
		_ = stdin.Close()
		_ = cmd.Wait() // Its runs tell whether it worked.
	}
	return &contender{pid: cmd.Process.Pid, run: run}, stop, nil
}

// oneCallModel asks for echo, and answers once it has the result, which it counts.
func oneCallModel(results *atomic.Int64) http.HandlerFunc {
	answer := modelHandler(new(atomic.Int64))
	arguments := `{"text":"` + echoed + `"}`
	wholeCall := `{"choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[` +
		`{"id":"call_1","type":"function","function":{"name":"echo","arguments":` + strconv.Quote(arguments) + `}}]}}],` +
		`"usage":{"prompt_tokens":5,"completion_tokens":3,"total_tokens":8}}`
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case bytes.Contains(body, []byte(`"role":"tool"`)):
			if bytes.Count(body, []byte(echoed)) > 1 { // Once in the call, and again in its result.
				results.Add(1)
			}
			answer(w, r)
		case bytes.Contains(body, []byte(`"stream":true`)):
			call := providertest.ToolCall{Name: "kit__echo", Arguments: []byte(arguments)}
			providertest.New(providertest.Reply{ToolCalls: []providertest.ToolCall{call}}).ServeHTTP(w, r)
		default:
			providertest.New(providertest.Reply{Body: wholeCall}).ServeHTTP(w, r)
		}
	}
}
