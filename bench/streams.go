package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tmaxmax/go-sse"

	"fruxon/internal/api"
	"fruxon/internal/model/provider/providertest"
)

const (
	streamCount   = 1000
	streamWords   = 50
	wordEvery     = 100 * time.Millisecond
	streamLimitMB = 500
	streamLimit   = 60 * time.Second
)

// concurrentStreams has one server hold many runs at once, and checks every frame of each.
func concurrentStreams(w *workspace, name string, _ int) error { return measureStreams(w, name, "") }

// measureStreams uses the workspace's own SQLite, unless it is given a database.
func measureStreams(w *workspace, name, database string) error {
	ctx, cancel := context.WithTimeout(context.Background(), streamLimit)
	defer cancel()
	var answer strings.Builder
	for i := range streamWords {
		fmt.Fprintf(&answer, "word%d ", i)
	}
	model := httptest.NewServer(crowdedModel(ctx, answer.String()))
	defer model.Close()
	env := modelAt(model.URL)
	w.setUp("init")
	w.write("desk.agent.yaml", "id: desk\ndefinition: {userPrompt: {template: Hello}, provider: {providerId: openai, model: fake-model}}\n")
	if database != "" {
		env = append(env, "FRUXON_DATABASE_URL="+database)
	}
	server := w.serve(env...)
	if w.err != nil {
		return w.err
	}
	w.once(w.fruxon("apply", "desk.agent.yaml").with("FRUXON_BASE_URL="+server.URL, "FRUXON_WORKSPACE=team", "FRUXON_TOKEN="+server.Token))
	if w.err != nil {
		server.stop()
		return w.err
	}

	var readers sync.WaitGroup
	var frames, broken atomic.Int64
	faults, started := make([]error, streamCount), time.Now()
	for i := range faults {
		readers.Go(func() {
			if faults[i] = readStream(ctx, server.URL, server.Token, answer.String(), &frames); faults[i] != nil {
				broken.Add(1)
			}
		})
	}
	readers.Wait()
	took := time.Since(started)
	peak := server.stop()
	fmt.Printf("%-20s %10.2f   %d of %d streams whole, %d frames\n", name, milliseconds(took), streamCount-broken.Load(), streamCount, frames.Load())
	return errors.Join(cmp.Or(faults...), limitRow(name+" MB", peak, streamLimitMB))
}

// crowdedModel answers nobody until all have asked, which proves that the runs are open at once.
func crowdedModel(ctx context.Context, answer string) http.HandlerFunc {
	var asked atomic.Int64
	full := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == streamCount {
			close(full)
		}
		select {
		case <-full:
			providertest.New(providertest.Reply{Text: answer}).ServeHTTP(pacedWriter{w}, r)
		case <-ctx.Done():
		}
	}
}

// pacedWriter sends a model's deltas at a real one's pace.
type pacedWriter struct{ http.ResponseWriter }

func (p pacedWriter) Write(data []byte) (int, error) {
	for event := range bytes.SplitAfterSeq(data, []byte("\n\n")) {
		if _, err := p.ResponseWriter.Write(event); err != nil {
			return 0, err
		}
		if bytes.Contains(event, []byte("word")) {
			p.ResponseWriter.(http.Flusher).Flush()
			time.Sleep(wordEvery)
		}
	}
	return len(data), nil
}

// readStream requires frames numbered without a gap, the whole answer, and a good end.
func readStream(ctx context.Context, url, token, answer string, frames *atomic.Int64) error {
	request, err := http.NewRequestWithContext(ctx, "POST", url+api.TenantPrefix+"team/agents/desk:stream", strings.NewReader(`{"parameters":{}}`))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(response.Body) // The status is the fault.
		return fmt.Errorf("%s: %s", response.Status, said)
	}
	var text strings.Builder
	var last sse.Event
	count := 0
	for event, err := range sse.Read(response.Body, nil) {
		if err != nil {
			return err
		}
		if count++; event.LastEventID != strconv.Itoa(count) {
			return fmt.Errorf("frame %d is %+v", count, event)
		}
		var piece api.TextEvent
		if last = event; event.Type == piece.EventName() && json.Unmarshal([]byte(event.Data), &piece) == nil {
			text.WriteString(piece.Chunk)
		}
		frames.Add(1)
	}
	if last.Type != (api.RunResult{}).EventName() || text.String() != answer {
		return fmt.Errorf("a stream said %q, and ended with %+v", &text, last)
	}
	return nil
}
