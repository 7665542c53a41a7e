// Package scripted is a model whose turns are written down in advance, so that
// an agent and its tools can run with no key, no network and no cost.
package scripted

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// deltasPerReply is enough to show a reader of the stream that text comes in pieces.
const deltasPerReply = 3

// Model plays Script. It keeps no state: the conversation says how far the
// script has got, so a run can resume in another process.
type Model struct {
	Script []model.ScriptedTurn
}

// Next plays the turn that is due. With no script it echoes the user.
func (m Model) Next(ctx context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	if err := ctx.Err(); err != nil {
		return model.Turn{}, err
	}
	due := model.ScriptedTurn{Text: lastUserText(request.Messages)}
	if len(m.Script) > 0 {
		position := m.position(request)
		if position >= len(m.Script) {
			return model.Turn{}, exitcode.New(exitcode.Validation, "script_exhausted",
				"The run needs another model turn, but provider.script has only %d.", len(m.Script)).
				WithHint(`End provider.script with a turn that calls no tool, such as {"text": "Done."}.`)
		}
		due = m.Script[position]
	}
	turn := model.Turn{Text: due.Text}
	for _, call := range due.ToolCalls {
		turn.ToolCalls = append(turn.ToolCalls, toolCall(call, request.Tools))
	}
	stream(turn.Text, onText)
	return turn, nil
}

// position counts the model's turns since the script last began.
func (m Model) position(request model.Request) int {
	position := request.DroppedTurns % len(m.Script)
	for _, message := range request.Messages {
		switch {
		case message.Turn != nil:
			position++
		case message.FromUser() && position >= len(m.Script):
			position = 0
		}
	}
	return position
}

func lastUserText(messages []model.Message) string {
	for i := len(messages) - 1; i >= 0; i-- {
		// What the user typed comes after anything that the agent remembers.
		for _, part := range slices.Backward(messages[i].Parts) {
			if part.Kind == model.TextPart {
				return part.Text
			}
		}
	}
	return ""
}

func toolCall(scripted model.ScriptedCall, offered []model.Tool) model.ToolCall {
	call := model.ToolCall{Name: offeredName(scripted.Name, offered), Arguments: json.RawMessage("{}")}
	switch arguments := bytes.TrimSpace(scripted.Arguments); {
	case len(arguments) == 0, string(arguments) == "null":
	case arguments[0] == '{':
		call.Arguments = arguments
	default:
		call.Malformed = string(arguments)
	}
	return call
}

// offeredName completes a bare function name. Any other name passes through,
// so that a script can play a model that calls what it was not offered.
func offeredName(name string, offered []model.Tool) string {
	var matches []string
	for _, tool := range offered {
		if tool.Name == name {
			return name
		}
		if strings.HasSuffix(tool.Name, "__"+name) {
			matches = append(matches, tool.Name)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return name
}

func stream(text string, onText func(string)) {
	words := strings.SplitAfter(text, " ")
	for left := deltasPerReply; left > 0; left-- {
		count := (len(words) + left - 1) / left
		if delta := strings.Join(words[:count], ""); delta != "" {
			onText(delta)
		}
		words = words[count:]
	}
}
