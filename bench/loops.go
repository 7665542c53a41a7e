package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"fruxon/internal/model/provider/providertest"
)

const (
	loopCount  = 200
	loopRounds = 5
	// loopWindow loops are compared: the last, and those after the first such, in which the tool starts.
	loopWindow = 20
	loopAgent  = "id: desk\ndefinition: {maxToolLoops: %d, mcpServers: [kit], provider: {providerId: openai, model: fake-model}}\n"
)

// loopingModel asks for a tool again and again, and notes how long each loop keeps it waiting.
type loopingModel struct {
	mu       sync.Mutex
	asked    int
	answered time.Time
	waits    [loopCount + 1][]time.Duration // By loop, one for each run.
	sizes    [loopCount + 1]int
}

func (m *loopingModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	loop := m.asked % (loopCount + 1)
	m.asked++
	m.waits[loop], m.sizes[loop] = append(m.waits[loop], time.Since(m.answered)), len(body)
	reply := providertest.Reply{Text: "Finished."}
	if loop < loopCount {
		reply = providertest.Reply{ToolCalls: []providertest.ToolCall{{Name: "kit__echo", Arguments: fmt.Appendf(nil, `{"text":%q}`, strings.Repeat(deltaText, 200))}}}
	}
	r.Body = io.NopCloser(bytes.NewReader([]byte("{}")))
	providertest.New(reply).ServeHTTP(w, r)
	m.answered = time.Now()
}

// window is the median wait, and the middle request's size, of the loops up to last.
func (m *loopingModel) window(last int) (wait time.Duration, size float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var waits []time.Duration
	for _, each := range m.waits[last-loopWindow+1 : last+1] {
		waits = append(waits, each...)
	}
	return median(waits), float64(m.sizes[last-loopWindow/2])
}

// toolLoops passes if the time of a loop grows by no more than its request does.
func toolLoops(w *workspace, name string, rounds int) error {
	model := new(loopingModel)
	server := httptest.NewServer(model)
	defer server.Close()
	w.setUp("init")
	w.setUp("tools", "add", "kit", "--command", w.build("./interop/testdata/testserver"), "--read-only", "echo")
	w.write("desk.agent.yaml", fmt.Sprintf(loopAgent, loopCount))
	w.once(w.fruxon("apply", "desk.agent.yaml").with(modelAt(server.URL)...))
	for range min(rounds, loopRounds) {
		w.once(w.fruxon("agents", "draft", "run", "desk", "--strict").with(modelAt(server.URL)...).printing("Finished."))
	}
	if w.err != nil {
		return w.err
	}
	early, small := model.window(2 * loopWindow)
	late, large := model.window(loopCount)
	fmt.Printf("%-20s %10.2f %12.2f %7.3fx\n", name+" KB", large/1000, small/1000, large/small)
	return row(name, milliseconds(late), milliseconds(early), large/small)
}
