package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/wire"
)

// assembler adds the events of a response up to a turn.
type assembler struct {
	service wire.Service
	onText  func(string)

	stopped    bool
	stopReason string
	usage      usage
	size       int
	blocks     []*partialBlock
	byIndex    map[int]*partialBlock
	event      event // Serves every event, which spares a long stream most of its garbage.
}

func (a *assembler) Event(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return true, nil // Gateways add OpenAI's ending.
	}
	a.event = event{}
	next := &a.event
	err := json.Unmarshal(data, next)
	switch {
	case next.Type == "error", wire.Present(next.Error):
		return false, a.service.Reported(data)
	case err != nil:
		return false, a.service.Unreadable(err)
	}
	switch next.Type {
	case "message_start":
		if len(a.blocks) > 0 {
			return false, a.service.Failed("began a second answer in the middle of the first")
		}
		if next.Message != nil {
			a.addMessage(next.Message)
		}
	case "content_block_start":
		a.open(next.Index, next.ContentBlock)
	case "content_block_delta":
		block := a.byIndex[next.Index]
		if block == nil {
			return false, a.service.Failed("sent part of a block that it had not begun")
		}
		a.size += block.add(&next.Delta)
		a.say(block, next.Delta.Text)
	case "message_delta":
		a.stopReason = cmp.Or(next.Delta.StopReason, a.stopReason)
		a.usage.update(next.Usage)
	case "message_stop":
		a.stopped = true
	}
	return a.stopped, nil
}

func (a *assembler) Whole(data []byte) error {
	var whole wholeMessage
	err := json.Unmarshal(data, &whole)
	switch {
	case wire.Present(whole.Error):
		return a.service.Reported(data)
	case err != nil:
		return a.service.Unreadable(err)
	}
	a.addMessage(&whole)
	a.stopReason = whole.StopReason
	return nil
}

func (a *assembler) Complete() bool { return a.stopped || a.stopReason != "" }

func (a *assembler) Size() int { return a.size }

func (a *assembler) addMessage(whole *wholeMessage) {
	a.usage.update(whole.Usage)
	for index, fields := range whole.Content {
		a.open(index, fields)
	}
}

func (a *assembler) open(index int, fields jsontext.Object) {
	if a.byIndex == nil {
		a.byIndex = map[int]*partialBlock{}
	}
	a.size += wire.PartSize
	for _, field := range fields {
		a.size += len(field.Key) + len(field.Value)
	}
	block := openBlock(fields)
	a.blocks, a.byIndex[index] = append(a.blocks, block), block
	a.say(block, block.text.String())
}

func (a *assembler) say(block *partialBlock, text string) {
	if block.kind == "text" && text != "" {
		a.onText(text)
	}
}

// enforcementFailed is the stop reason of an answer that broke its schema. Nothing in it can be trusted.
const enforcementFailed = "schema_enforcement_failed"

func (a *assembler) turn() (model.Turn, error) {
	switch {
	case len(a.blocks) == 0 && a.stopReason == "":
		return model.Turn{}, a.service.Failed("ended its response without an answer")
	case a.stopReason == enforcementFailed:
		return model.Turn{}, a.service.Failed("could not keep its answer to a schema, so the answer was discarded")
	}
	stop, known := stopOf(a.stopReason)
	turn := model.Turn{Provider: a.service.ID, Stop: stop, Usage: a.usage.tokens()}
	if !known {
		turn.Flaw = model.UnknownFinish
		warning := fmt.Sprintf("The model stopped for an unknown reason, %.60q, so its answer may not be whole.", a.stopReason)
		turn.Warnings = []string{warning}
	}
	var text strings.Builder
	var thoughts []string
	for _, block := range a.blocks {
		switch {
		case block.kind == "text":
			text.WriteString(block.text.String())
		case block.kind == "thinking" && block.thinking.Len() > 0:
			thoughts = append(thoughts, block.thinking.String())
		case block.kind == "tool_use" && !a.halfWritten(block):
			call := block.call()
			if call.Name == "" {
				return model.Turn{}, a.service.Failed("sent a tool call without a name")
			}
			turn.ToolCalls = append(turn.ToolCalls, call)
		}
		if code := block.searchFailure(); code != "" {
			turn.Warnings = append(turn.Warnings, "A web search failed: "+code+".")
		}
	}
	turn.Text, turn.Thinking = text.String(), strings.Join(thoughts, "\n\n")
	return turn, nil
}

// kept is the blocks that go back in later requests.
func (a *assembler) kept() []jsontext.Object {
	kept := []jsontext.Object{}
	for _, block := range a.blocks {
		if !a.halfWritten(block) {
			kept = append(kept, block.whole())
		}
	}
	return kept
}

// halfWritten reports whether a block of an answer that was cut short may lack its end.
func (a *assembler) halfWritten(block *partialBlock) bool {
	stop, _ := stopOf(a.stopReason)
	cutShort := stop == model.StopLength || stop == model.StopRefused
	return cutShort && (block.kind == "tool_use" || block.kind == "thinking" && block.signature.Len() == 0)
}

// stopOf knows OpenAI's reasons too, which gateways pass on.
func stopOf(reason string) (stop model.Stop, known bool) {
	switch reason {
	case "", "end_turn", "tool_use", "stop_sequence", "stop", "tool_calls":
		return "", true
	case "max_tokens", "model_context_window_exceeded", "length":
		return model.StopLength, true
	case "pause_turn":
		return model.StopPaused, true
	case "refusal", "content_filter":
		return model.StopRefused, true
	}
	return "", false
}
