// Package reply reads a model's turn as servers really send it, whichever API
// carried it: thinking and calls are taken out of the text, a repeated call
// counts once, and a turn that only looks like a success is marked.
package reply

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

const (
	writtenWarning  = "The model wrote a tool call as text, so no call was made. Check that the server parses this model's tool calls."
	streamedWarning = "The model's thinking had no opening tag, so some of it was streamed as text. It is no part of the reply. " +
		"Turn on the server's reasoning parser."
)

type reader struct {
	client model.Model
	// startsThinking is set once a turn has closed a tag that the server's chat template opened.
	startsThinking atomic.Bool
}

// Wrap returns a model whose turns are the client's, read by the rules of this package.
func Wrap(client model.Model) model.Model { return &reader{client: client} }

// Next implements model.Model.
func (r *reader) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	text := newSplitter(request, onText)
	text.waitForClose = r.startsThinking.Load()
	turn, err := r.client.Next(ctx, request, text.write)
	if err != nil {
		checkUsage(&turn)
		return model.Turn{Usage: turn.Usage}, err
	}
	if text.received != len(turn.Text) {
		// The client did not stream the text that it settled on.
		if text.sent > 0 {
			onText = func(string) {}
		}
		text = newSplitter(request, onText)
		text.write(turn.Text)
	}
	turn.ToolCalls = withoutRepeats(turn.ToolCalls)
	text.finish(&turn)
	r.startsThinking.Store(text.closedUnopened)

	switch {
	case turn.WrittenCall != "":
		turn.Flaw = model.CallAsText
		warn(&turn, writtenWarning)
	case strings.TrimSpace(turn.Text) == "" && len(turn.ToolCalls) == 0 && turn.Stop == "":
		turn.Flaw = model.EmptyReply
		warn(&turn, model.EmptyReply.Sentence())
	}
	if text.streamedThinking {
		warn(&turn, streamedWarning)
	}
	checkUsage(&turn)
	return turn, nil
}

func warn(turn *model.Turn, warning string) {
	if !slices.Contains(turn.Warnings, warning) {
		turn.Warnings = append(turn.Warnings, warning)
	}
}

// withoutRepeats drops each call that an earlier one equals, id and all.
// Without an id, nothing tells a repeat from a second call.
func withoutRepeats(calls []model.ToolCall) []model.ToolCall {
	if len(calls) < 2 {
		return calls
	}
	type likeness struct{ id, name, malformed, arguments string }
	alike := map[likeness][]int{}
	var kept []model.ToolCall
	for _, call := range calls {
		// Decoding sorts the keys but rounds long numbers, so it only narrows the search.
		var rounded any
		_ = json.Unmarshal(call.Arguments, &rounded)
		key := likeness{call.ID, call.Name, call.Malformed, string(jsontext.Of(rounded))}
		repeats := func(at int) bool { return jsontext.Equal(kept[at].Arguments, call.Arguments) }
		if call.ID == "" || !slices.ContainsFunc(alike[key], repeats) {
			alike[key] = append(alike[key], len(kept))
			kept = append(kept, call)
		}
	}
	return kept
}
