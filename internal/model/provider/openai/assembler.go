package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/wire"
)

// assembler adds the chunks of a response up to a turn.
type assembler struct {
	service wire.Service
	preset  Preset
	onText  func(string)

	started bool // A choice has arrived.
	done    bool
	finish  string
	refused bool
	usage   usage

	text      strings.Builder
	reasoning reasoning
	calls     callList
	extra     json.RawMessage
	gathered  int // Bytes of calls and of reasoning details.

	// One chunk and one choice serve every event, which spares a long stream most of its garbage.
	chunk   chunk
	choices [1]choice
}

func (a *assembler) Event(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		a.done = true
		return true, nil
	}
	return false, a.add(data)
}

func (a *assembler) Whole(data []byte) error {
	a.done = true
	return a.add(data)
}

func (a *assembler) Complete() bool { return a.done || a.finish != "" }

func (a *assembler) Size() int {
	thinking := a.reasoning.content.Len() + a.reasoning.plain.Len() + a.reasoning.parts.Len()
	return a.text.Len() + thinking + a.gathered + wire.PartSize*(len(a.calls.calls)+len(a.reasoning.details))
}

func (a *assembler) add(data []byte) error {
	a.choices[0] = choice{}
	a.chunk = chunk{Choices: a.choices[:0]}
	err := json.Unmarshal(data, &a.chunk)
	switch {
	case wire.Present(a.chunk.Error), bool(a.chunk.Object), data[0] == '[' && json.Valid(data):
		return a.service.Reported(data)
	case err != nil:
		return a.service.Unreadable(err)
	}
	// Usage may come after the finish, or grow with each chunk: the last count holds.
	if counted := a.chunk.Usage; counted != nil && (counted.tokens() != model.Usage{} || wire.Present(counted.Cost)) {
		a.usage = *counted
	}
	if len(a.chunk.Choices) == 0 {
		return nil
	}
	first := &a.chunk.Choices[0]
	if wire.Present(first.Error) {
		return a.service.Reported(first.Error)
	}
	// Some servers repeat the whole message beside their last delta.
	if first.Message != nil && !a.started && first.Delta.Content.text == "" && len(first.Delta.ToolCalls) == 0 {
		for i := range first.Message.ToolCalls {
			first.Message.ToolCalls[i].Index = &i
		}
		a.addDelta(first.Message)
	} else {
		a.addDelta(&first.Delta)
	}
	a.started, a.finish = true, cmp.Or(first.FinishReason, a.finish)
	return nil
}

func (a *assembler) addDelta(next *delta) {
	a.reasoning.add(next)
	if wire.Present(next.ExtraContent) {
		a.extra = next.ExtraContent
	}
	for _, call := range next.ToolCalls {
		a.calls.add(call)
		a.gathered += len(call.ID) + len(call.Function.Name) + len(call.Function.Arguments) + len(call.ExtraContent)
	}
	for _, fragment := range next.ReasoningDetails {
		a.gathered += len(fragment)
	}
	a.refused = a.refused || next.Refusal != ""
	if text := next.Content.text + next.Refusal; text != "" {
		a.text.WriteString(text)
		a.onText(text)
	}
}

func (a *assembler) turn() (model.Turn, error) {
	if !a.started {
		return model.Turn{}, a.service.Failed("ended its response without an answer")
	}
	turn := model.Turn{Provider: a.service.ID, Text: a.text.String(), Thinking: a.reasoning.readable(), Usage: a.usage.tokens()}
	if a.preset.router {
		turn.ReportedCost = a.usage.routerCost()
	}
	switch ending := endingOf(a.finish); {
	case ending == gaveUp:
		return model.Turn{}, a.service.Failed("gave up on its answer: " + a.finish)
	case ending == cutShort:
		turn.Stop = model.StopLength
	case ending == filtered, a.refused:
		turn.Stop = model.StopRefused
	default:
		// The reason is no guide to calls: Gemini and Ollama say "stop" after them.
		turn.ToolCalls = a.calls.finished()
		if ending == unknownEnding {
			turn.Flaw = model.UnknownFinish
			turn.Warnings = []string{fmt.Sprintf("The model's turn ended for an unknown reason, %.60q, so it may not be whole.", a.finish)}
		}
	}
	for _, call := range turn.ToolCalls {
		if call.Name == "" {
			return model.Turn{}, a.service.Failed("sent a tool call without a name")
		}
	}
	fields := a.reasoning.opaque(len(turn.ToolCalls) > 0)
	fields.ExtraContent = a.extra
	if opaque := jsontext.Of(fields); string(opaque) != "{}" {
		turn.Opaque = opaque
	}
	return turn, nil
}
