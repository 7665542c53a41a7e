package responses

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/model/provider/wire"
)

// assembler gathers the events of a response.
type assembler struct {
	service wire.Service
	onText  func(string)
	router  bool // It reports each turn's cost.
	// finalOnly keeps commentary out of a reply that has to satisfy a schema.
	finalOnly bool

	text       strings.Builder
	thinking   strings.Builder // From deltas, for a server whose items hold none.
	spoken     bool            // A message has ended since the last text.
	hidden     bool            // The message under way is commentary that is kept out.
	refused    bool
	callsBegun int
	items      []item
	itemBytes  int
	passed     int // Bytes of deltas that are not kept.
	ending     *response
}

func (a *assembler) Event(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var next event
	err := json.Unmarshal(data, &next)
	kind := strings.TrimPrefix(next.Type, "response.")
	switch {
	case kind == "error", wire.Present(next.Error):
		return false, a.service.Reported(data)
	case kind == "" && err != nil:
		return false, a.service.Unreadable(err)
	}
	switch kind {
	case "output_text.delta", "refusal.delta":
		a.refused = a.refused || kind == "refusal.delta"
		a.addText(next)
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		a.thinking.WriteString(next.Delta)
	case "function_call_arguments.delta":
		a.passed += len(next.Delta)
	case "output_item.added":
		a.begin(next.Item)
	case "output_item.done":
		// Only this copy of an item is sure to hold all of its ciphertext.
		if next.Item != nil {
			a.items, a.itemBytes = append(a.items, *next.Item), a.itemBytes+len(next.Item.raw)
			a.spoken = a.spoken || next.Item.Type == messageItem
		}
	case "completed", "incomplete", "failed", "cancelled":
		return true, a.end(next.Response, kind)
	default:
		return false, nil // An event that we do not know may have fields of any type.
	}
	if err != nil {
		return false, a.service.Unreadable(err)
	}
	return false, nil
}

func (a *assembler) Whole(data []byte) error { return a.end(data, "") }

func (a *assembler) Complete() bool { return a.ending != nil }

func (a *assembler) Size() int {
	// The items repeat the deltas.
	return max(a.text.Len()+a.thinking.Len()+a.passed, a.itemBytes) + wire.PartSize*(len(a.items)+a.callsBegun)
}

func (a *assembler) begin(added *item) {
	if added == nil {
		return
	}
	a.hidden = a.finalOnly && added.Phase == commentary
	if added.Type == callItem {
		a.callsBegun++
	}
}

func (a *assembler) addText(next event) {
	if a.hidden || next.Delta == "" {
		a.passed += len(next.Delta)
		return
	}
	if a.spoken && a.text.Len() > 0 {
		a.say(paragraph)
	}
	a.spoken = false
	a.say(next.Delta)
}

func (a *assembler) say(text string) {
	a.text.WriteString(text)
	a.onText(text)
}

// end takes the whole response. kind is the event that brought it, if one did.
func (a *assembler) end(data []byte, kind string) error {
	var ending response
	err := json.Unmarshal(data, &ending)
	if kind != "" && (kind != "completed" || ending.Status == "") {
		ending.Status = kind
	}
	switch {
	case wire.Present(ending.Error):
		return a.service.Reported(ending.Error)
	case err != nil:
		return a.service.Unreadable(err)
	case slices.Contains([]string{"failed", "cancelled", "queued", "in_progress"}, ending.Status):
		return a.service.Failed("gave up on its answer, with the status " + ending.Status)
	case ending.Status == "" && ending.Output == nil:
		return a.service.Failed("sent JSON that is not an answer of the Responses API")
	}
	// Some servers announce only some of their items, and others leave them all out here.
	if len(ending.Output) > len(a.items) {
		a.items = ending.Output
	}
	a.ending = &ending
	return nil
}
