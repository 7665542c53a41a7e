package providertest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"fruxon/internal/model"
)

// Reply is one answer of the fake model, in whichever API was asked. With
// Status or Body it is that response instead, and with SSE that stream.
type Reply struct {
	Text      string      `json:"text,omitempty"`
	Thinking  string      `json:"thinking,omitempty"` // Comes before the text, in the API's own form.
	Repeat    int         `json:"repeat,omitempty"`   // Sends Text this many times, a delta each. Without it, each word is a delta.
	ToolCalls []ToolCall  `json:"toolCalls,omitempty"`
	Usage     model.Usage `json:"usage,omitzero"` // Left out, it is about what a tokenizer would count.

	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	SSE     string            `json:"sse,omitempty"`

	DelayMs int  `json:"delayMs,omitempty"` // The wait before the response begins.
	Hang    bool `json:"hang,omitempty"`    // After the text, SSE or Body, stays silent until the client leaves.

	request Request // What it answers.
	fault   string  // Of a refusal, the rule that the request broke.
}

// ToolCall is a call that a Reply makes.
type ToolCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Load reads a JSON array of replies. An unknown key is an error.
func Load(path string) ([]Reply, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var replies []Reply
	if err := decoder.Decode(&replies); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return replies, nil
}

// Events writes each of data as one event, for Reply.SSE.
func Events(data ...string) string {
	var stream strings.Builder
	for _, event := range data {
		stream.WriteString("data: " + strings.ReplaceAll(event, "\n", "\ndata: ") + "\n\n")
	}
	return stream.String()
}

// eachDelta gives each piece of the text, and how often in a row it is sent.
func (r Reply) eachDelta(send func(text string, times int)) {
	if r.Repeat > 0 {
		send(r.Text, r.Repeat)
		return
	}
	for word := range strings.SplitAfterSeq(r.Text, " ") {
		if word != "" {
			send(word, 1)
		}
	}
}

func (r Reply) usageFor(request []byte) model.Usage {
	const bytesPerToken = 4
	return cmp.Or(r.Usage, model.Usage{
		InputTokens:  int64(len(request)/bytesPerToken + 1),
		OutputTokens: int64(len(r.Text)*max(r.Repeat, 1)/bytesPerToken + len(r.ToolCalls) + 1),
	})
}

// halves splits the arguments, since real servers send them in pieces.
func (c ToolCall) halves() [2]string {
	arguments := []rune(cmp.Or(string(c.Arguments), "{}"))
	return [2]string{string(arguments[:len(arguments)/2]), string(arguments[len(arguments)/2:])}
}
