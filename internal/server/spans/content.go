package spans

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/otlp"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner/saved"
)

const (
	longestText = 16 << 10
	// mostParts keeps a turn with very many calls from making a span that no collector takes.
	mostParts = 32
)

// content adds what was said to spans, masked. A nil one adds nothing.
type content struct {
	run    saved.Run
	masker *redact.Masker
	unread []message // What the model has been given since its last turn.
}

// message and part are as the conventions' JSON schemas have them.
type message struct {
	Role         string `json:"role"`
	Parts        []part `json:"parts"`
	FinishReason string `json:"finish_reason,omitempty"`
}

type part struct {
	Type      string          `json:"type"`
	Content   *string         `json:"content,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Response  *string         `json:"response,omitempty"`
}

// text masks before it cuts, as half a secret would not be recognised.
func (c *content) text(text string) string { return cut(c.masker.Document(text), longestText) }

func cut(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

func (c *content) textParts(text string) []part {
	if text == "" {
		return []part{}
	}
	return []part{{Type: "text", Content: new(c.text(text))}}
}

func (c *content) prompt() message {
	return message{Role: "user", Parts: c.textParts(c.run.ShownPrompt())}
}

func (c *content) note(entry engine.Entry) {
	switch {
	case c == nil:
	case entry.Turn != nil:
		c.unread = nil
	case len(c.unread) == mostParts:
	case entry.Prompt != nil:
		c.unread = append(c.unread, c.prompt())
	case entry.Repair != nil:
		c.unread = append(c.unread, message{Role: "user", Parts: c.textParts(entry.Repair.Problem)})
	case entry.Result != nil:
		response := part{Type: "tool_call_response", ID: c.text(entry.Result.CallID), Response: new(c.text(entry.Result.Text))}
		c.unread = append(c.unread, message{Role: "tool", Parts: []part{response}})
	}
}

func (c *content) addToTurn(span *otlp.Span, turn model.Turn) {
	if c == nil {
		return
	}
	parts := c.textParts(turn.Text)
	for _, call := range turn.ToolCalls[:min(len(turn.ToolCalls), mostParts)] {
		arguments := c.masker.JSON(call.Arguments)
		if len(arguments) > longestText {
			arguments = jsontext.Of(cut(string(arguments), longestText))
		}
		parts = append(parts, part{Type: "tool_call", ID: c.text(call.ID), Name: c.text(call.Name), Arguments: arguments})
	}
	addMessages(span, "gen_ai.input.messages", c.unread...)
	addMessages(span, "gen_ai.output.messages", message{Role: "assistant", Parts: parts, FinishReason: finishReason(turn)})
}

func (c *content) addToRun(span *otlp.Span, status api.RunStatus, reply string) {
	if c == nil {
		return
	}
	// The journal's own may hold a secret that is too short for the masker.
	if system := prompt.Render(c.run.Body, c.run.ShownParameters(), "").System; system != "" {
		span.Text("gen_ai.system_instructions", string(jsontext.Of(c.textParts(system))))
	}
	addMessages(span, "gen_ai.input.messages", c.prompt())
	if status == api.Completed {
		addMessages(span, "gen_ai.output.messages", message{Role: "assistant", Parts: c.textParts(reply), FinishReason: "stop"})
	}
}

func (c *content) addArguments(span *otlp.Span, arguments json.RawMessage) {
	if c != nil {
		span.Text("gen_ai.tool.call.arguments", cut(string(c.masker.JSON(arguments)), longestText))
	}
}

func (c *content) addResult(span *otlp.Span, output engine.Output) {
	if c != nil {
		span.Text("gen_ai.tool.call.result", c.text(cmp.Or(output.Text, string(output.Structured))))
	}
}

func addMessages(span *otlp.Span, key string, messages ...message) {
	if len(messages) > 0 {
		span.Text(key, string(jsontext.Of(messages)))
	}
}
