package anthropic

import (
	"cmp"
	"encoding/json"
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

func (a *assembler) turn() (model.Turn, error) {
	if len(a.blocks) == 0 && a.stopReason == "" {
		return model.Turn{}, a.service.Failed("ended its response without an answer")
	}
	turn := model.Turn{Provider: a.service.ID, Stop: stopOf(a.stopReason), Usage: a.usage.tokens()}
	cutShort := turn.Stop == model.StopLength || turn.Stop == model.StopRefused
	var text strings.Builder
	var thoughts []string
	kept := []jsontext.Object{}
	for _, block := range a.blocks {
		switch block.kind {
		case "text":
			text.WriteString(block.text.String())
		case "thinking":
			if block.thinking.Len() > 0 {
				thoughts = append(thoughts, block.thinking.String())
			}
			if cutShort && block.signature.Len() == 0 {
				continue // The API would not take it back.
			}
		case "tool_use":
			if cutShort {
				continue // Its arguments may be only half written.
			}
			call := block.call()
			if call.Name == "" {
				return model.Turn{}, a.service.Failed("sent a tool call without a name")
			}
			turn.ToolCalls = append(turn.ToolCalls, call)
		}
		if code := block.searchFailure(); code != "" {
			turn.Warnings = append(turn.Warnings, "A web search failed: "+code+".")
		}
		kept = append(kept, block.whole())
	}
	turn.Text, turn.Thinking, turn.Opaque = text.String(), strings.Join(thoughts, "\n\n"), jsontext.Of(kept)
	if turn.Text == "" && len(turn.ToolCalls) == 0 && turn.Stop == "" {
		turn.Warnings = append(turn.Warnings, "The model ended its turn with no text and no tool call.")
	}
	return turn, nil
}

func stopOf(reason string) model.Stop {
	switch reason {
	case "max_tokens", "model_context_window_exceeded":
		return model.StopLength
	case "pause_turn":
		return model.StopPaused
	case "refusal":
		return model.StopRefused
	}
	return ""
}
