package responses

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
	"fruxon/internal/model/provider/openai"
)

// turn reads a complete response. afresh says that it was asked for without the reasoning of earlier turns.
func (a *assembler) turn(afresh bool) (model.Turn, error) {
	if rest, found := strings.CutPrefix(said(a.items, a.finalOnly), a.text.String()); found && rest != "" {
		a.say(rest) // It came in no delta.
	}
	usage, cost := openai.ReadUsage(a.ending.Usage)
	turn := model.Turn{
		Provider: a.service.ID,
		API:      model.ResponsesAPI,
		Text:     a.text.String(),
		Thinking: cmp.Or(a.thoughts(), a.thinking.String()),
		Usage:    usage,
		Opaque:   jsontext.Of(output{Items: a.items, FinalOnly: a.finalOnly, Afresh: afresh}),
	}
	if a.router {
		turn.ReportedCost = cost
	}
	switch status, reason := a.ending.Status, a.ending.IncompleteDetails.Reason; {
	case reason == "content_filter", a.refused, slices.ContainsFunc(a.items, isRefusal):
		turn.Stop = model.StopRefused
	case reason == "max_output_tokens", reason == "max_tokens":
		turn.Stop = model.StopLength
	case status != "completed" && status != "":
		turn.Flaw = model.UnknownFinish
		const warning = "The model's turn ended with %.60q, so it may not be whole. None of its tool calls was made."
		turn.Warnings = append(turn.Warnings, fmt.Sprintf(warning, cmp.Or(reason, status)))
	case slices.ContainsFunc(a.items, isCutOff):
		turn.Stop = model.StopLength
	default:
		calls, err := a.calls()
		if err != nil {
			return model.Turn{}, err
		}
		turn.ToolCalls = calls
	}
	if turn.Usage == (model.Usage{}) {
		turn.Warnings = append(turn.Warnings, "The server reported no token counts, so usage and cost leave this turn out.")
	}
	return turn, nil
}

func isRefusal(next item) bool {
	return slices.ContainsFunc(next.Content, func(part itemPart) bool { return part.Refusal != "" })
}

func isCutOff(next item) bool { return next.Status == "incomplete" }

func (a *assembler) calls() ([]model.ToolCall, error) {
	var calls []model.ToolCall
	for at, next := range a.items {
		if next.Type != callItem {
			continue
		}
		if next.Name == "" {
			return nil, a.service.Failed("sent a tool call without a name")
		}
		call := content.Call(next.CallID, next.Name, next.writtenArguments())
		call.Opaque = jsontext.Of(place{at})
		calls = append(calls, call)
	}
	if len(calls) < a.callsBegun {
		return nil, a.service.Truncated()
	}
	return calls, nil
}

// thoughts is the readable part of the reasoning, with any commentary that was kept out of the reply.
func (a *assembler) thoughts() string {
	var thoughts []string
	for _, next := range a.items {
		if next.Type == reasoningItem && next.text() == "" {
			for _, part := range next.Summary {
				thoughts = append(thoughts, part.Text)
			}
		} else if next.Type == reasoningItem || a.finalOnly && next.Phase == commentary {
			thoughts = append(thoughts, next.text())
		}
	}
	return strings.Join(thoughts, paragraph)
}
