package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"fruxon/internal/model/provider/providertest"
)

const (
	deltaCount   = 200_000
	deltaText    = "word "
	deltaRounds  = 9
	deltaTarget  = 4
	deltaLimitMB = 60
)

// manyDeltas carries a long reply to stdout, beside a program that only reads and decodes it.
func manyDeltas(w *workspace, name string, rounds int) error {
	model := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		providertest.New(providertest.Reply{Text: deltaText, Repeat: deltaCount}).ServeHTTP(out, r)
	}))
	defer model.Close()
	w.setUp("init")
	w.write("desk.agent.yaml", liveAgent)
	w.once(w.fruxon("apply", "desk.agent.yaml").with(modelAt(model.URL)...))
	subject := w.fruxon("agents", "draft", "run", "desk").with(modelAt(model.URL)...).printing(`"type":"done"`)
	subject.check = wantWholeReply
	baseline := w.program(w.build("fruxon/bench/reader"), model.URL+"/v1/chat/completions").printing(fmt.Sprint(deltaCount*len(deltaText), " bytes"))
	if w.err != nil {
		return w.err
	}
	costs, err := medians([2]invocation{subject, baseline}, 1, min(rounds, deltaRounds))
	if err != nil {
		return err
	}
	return errors.Join(row(name, milliseconds(costs[0].time), milliseconds(costs[1].time), deltaTarget), limitRow(name+" MB", costs[0].peakMB, deltaLimitMB))
}

func wantWholeReply(stdout string) error {
	var text strings.Builder
	for line := range strings.Lines(stdout) {
		var frame struct{ Delta string }
		if err := json.Unmarshal([]byte(line), &frame); err != nil {
			return err
		}
		text.WriteString(frame.Delta)
	}
	if text.String() != strings.Repeat(deltaText, deltaCount) {
		return fmt.Errorf("the frames hold %d bytes that are not the model's reply", text.Len())
	}
	return nil
}

func modelAt(address string) []string {
	return []string{"OPENAI_BASE_URL=" + address + "/v1", "OPENAI_API_KEY=unused"}
}
