package responses

import (
	"encoding/json"
	"slices"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

// step is one item of an earlier turn, as it can be sent back.
type step struct {
	item
	// bare is the same without ids, for when the reasoning before it does not go
	// back: the API refuses an id whose reasoning is missing. Reasoning has none.
	bare any
	gone bool // The turn does not hold it.
}

// addTurn sends a turn back. Its text and calls say what happened, as they may
// have been corrected since it came. Its items add their order, ids and reasoning.
func (in *input) addTurn(turn model.Turn, stored output, withReasoning bool) {
	steps := stepsOf(turn, stored)
	repeats := slices.ContainsFunc(steps, func(s step) bool { return s.ID != "" && in.ids[s.ID] })
	whole := withReasoning && !repeats
	for i, next := range steps {
		if next.Type == reasoningItem {
			whole = withReasoning && !repeats && next.Ciphertext != "" && hasSuccessor(steps[i:])
		}
		switch {
		case next.gone:
		case whole && next.ID != "" && !in.ids[next.ID]:
			in.items, in.ids[next.ID] = append(in.items, next.raw), true
			in.hasReasoning = in.hasReasoning || next.Type == reasoningItem
		case next.bare != nil:
			in.items = append(in.items, next.bare)
		}
	}
}

// hasSuccessor reports whether the reasoning that begins steps leads to an item that goes back with its id.
func hasSuccessor(steps []step) bool {
	for _, next := range steps {
		if next.Type != reasoningItem {
			return !next.gone && next.ID != ""
		}
		if next.Ciphertext == "" {
			return false
		}
	}
	return false
}

// stepsOf lays a turn's text and calls over its items. What has no item is added bare.
func stepsOf(turn model.Turn, stored output) []step {
	items := stored.Items
	steps := make([]step, len(items))
	textIsAsItCame := turn.Text == said(items, stored.FinalOnly)
	for i, next := range items {
		steps[i] = step{item: next, gone: next.Type == callItem}
		if next.Type == messageItem {
			steps[i].bare = message{Type: messageItem, Role: "assistant", Content: next.text(), Phase: next.Phase}
			steps[i].gone = !textIsAsItCame || next.text() == ""
		}
	}
	for _, call := range turn.ToolCalls {
		bare := functionCall{Type: callItem, CallID: call.ID, Name: call.Name, Arguments: string(content.Arguments(call))}
		at := placeOf(call, items)
		if at < 0 || !steps[at].gone {
			steps = append(steps, step{bare: bare})
			continue
		}
		steps[at] = step{item: items[at].correctedTo(bare), bare: bare}
	}
	if !textIsAsItCame && turn.Text != "" {
		steps = slices.Insert(steps, 0, step{bare: message{Type: messageItem, Role: "assistant", Content: turn.Text, Phase: lastPhase(items)}})
	}
	return steps
}

// placeOf is the index of a call's item, or -1.
func placeOf(call model.ToolCall, items []item) int {
	var at place
	if json.Unmarshal(call.Opaque, &at) != nil || at.Item < 0 || at.Item >= len(items) || items[at.Item].Type != callItem {
		return -1
	}
	return at.Item
}

// correctedTo returns a call's item with the id, name and arguments that the call has in its turn.
func (i item) correctedTo(call functionCall) item {
	var fields jsontext.Object
	_ = json.Unmarshal(i.raw, &fields) // It has a type, so it is an object.
	// The model's own spelling of the same arguments keeps the prompt cached.
	if written := i.writtenArguments(); jsontext.Equal([]byte(written), []byte(call.Arguments)) {
		call.Arguments = written
	}
	fields = fields.With("call_id", jsontext.Of(call.CallID)).With("name", jsontext.Of(call.Name))
	i.raw = jsontext.Of(fields.With("arguments", jsontext.Of(call.Arguments)))
	return i
}

func lastPhase(items []item) string {
	for _, last := range slices.Backward(items) {
		if last.Type == messageItem {
			return last.Phase
		}
	}
	return ""
}
